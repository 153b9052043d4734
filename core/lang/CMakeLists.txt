target_sources(tessera_core PRIVATE
    domain.cpp
    lexer.cpp
    loop_names.cpp
    parser.cpp
    source.cpp)
