target_sources(tessera_core PRIVATE
    arithmetic.cpp
    builder.cpp
    interpreter.cpp
    ir.cpp
    number.cpp
    pair_functions.cpp
    pairs.cpp
    rounds.cpp
    row_plan.cpp
    simplify.cpp
    source_emitter.cpp
    source_text.cpp
    widen.cpp)
