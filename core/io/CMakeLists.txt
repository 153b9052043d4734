find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/libarchive.cmake)

target_sources(tessera_core PRIVATE
    archive/archives.cpp
    archive/compression.cpp
    archive/unpacking.cpp
    array/array_text.cpp
    array/arrays.cpp
    array/json.cpp
    array/matlab/loader.cpp
    array/matlab/matlab.cpp
    array/matlab/screening.cpp
    array/npy.cpp
    array/npz.cpp
    array/png.cpp
    array/variables.cpp
    data_formats.cpp
    inputs.cpp
    matrix/harwell_boeing.cpp
    matrix/matrices.cpp
    matrix/matrix_entries.cpp
    matrix/matrix_market.cpp
    row_file.cpp
    simplices.cpp
    table/array_table.cpp
    table/csv_writer.cpp
    table/row_splitter.cpp
    table/simplex_table.cpp
    table/table_cells.cpp
    table/table_format.cpp
    table/table_layout.cpp
    table/table_reader.cpp
    table/table_sample.cpp
    table/triplet_table.cpp
    text/fortran_format.cpp
    text/text_input.cpp)
target_link_libraries(tessera_core PRIVATE ${archive_libraries} PNG::PNG BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB)
target_link_options(tessera_core PRIVATE LINKER:--exclude-libs,libarchive.a)
add_subdirectory(mesh)
