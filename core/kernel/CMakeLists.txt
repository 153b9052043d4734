target_sources(tessera_core PRIVATE
    arithmetic.cpp
    builder.cpp
    interpreter.cpp
    ir.cpp
    number.cpp
    pair_functions.cpp
    pairs.cpp
    simplify.cpp
    source_emitter.cpp
    widen.cpp)
