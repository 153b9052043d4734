target_sources(tessera_core PRIVATE
    csv_writer.cpp
    json.cpp
    npy.cpp
    row_file.cpp
    simplex_table.cpp
    simplices.cpp
    table_reader.cpp)
