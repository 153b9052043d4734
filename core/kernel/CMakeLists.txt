target_sources(tessera_core PRIVATE
    arithmetic.cpp
    builder.cpp
    interpreter.cpp
    ir.cpp
    simplify.cpp
    source_emitter.cpp)
