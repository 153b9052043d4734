target_sources(tessera_core PRIVATE
    lexer.cpp
    liveness.cpp
    loop_names.cpp
    parser.cpp
    ranges.cpp
    source.cpp)
