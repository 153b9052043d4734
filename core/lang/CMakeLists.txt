target_sources(tessera_core PRIVATE
    domain.cpp
    lexer.cpp
    parser.cpp
    source.cpp)
