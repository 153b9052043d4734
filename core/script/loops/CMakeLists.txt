target_sources(tessera_array PRIVATE
    expressions.cpp
    functions.cpp
    items.cpp
    loop_compiler.cpp
    masks.cpp
    operand.cpp
    translator.cpp)
