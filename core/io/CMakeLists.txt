find_package(PNG REQUIRED)

target_sources(tessera_core PRIVATE
    array_table.cpp
    array_text.cpp
    arrays.cpp
    csv_writer.cpp
    json.cpp
    npy.cpp
    png.cpp
    row_file.cpp
    simplex_table.cpp
    simplices.cpp
    table_reader.cpp)
target_link_libraries(tessera_core PRIVATE PNG::PNG)
