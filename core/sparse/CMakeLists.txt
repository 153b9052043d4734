target_sources(tessera_core PRIVATE
    matrix.cpp)
