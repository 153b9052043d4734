find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

target_sources(tessera_core PRIVATE
    array_table.cpp
    array_text.cpp
    arrays.cpp
    column_choice.cpp
    csv_writer.cpp
    json.cpp
    npy.cpp
    png.cpp
    row_file.cpp
    row_splitter.cpp
    simplex_table.cpp
    simplices.cpp
    table_cells.cpp
    table_layout.cpp
    table_reader.cpp
    table_sample.cpp
    vtk_writer.cpp)
target_link_libraries(tessera_core PRIVATE PNG::PNG)
add_subdirectory(mesh)

# Sparse matrices, archives, and files of named arrays.
target_sources(tessera_core PRIVATE
    fortran_format.cpp
    compression.cpp
    harwell_boeing.cpp
    matrices.cpp
    matrix_entries.cpp
    matrix_market.cpp
    npz.cpp
    tar.cpp
    text_input.cpp
    triplet_table.cpp
    zip.cpp
    unpacking.cpp
    variables.cpp
    matlab/loader.cpp
    matlab/matlab.cpp
    matlab/screening.cpp
    inputs.cpp)
target_link_libraries(tessera_core PRIVATE BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB)
