target_sources(tessera_array PRIVATE
    algorithm_builtins.cpp
    builtins.cpp
    drawing_builtins.cpp
    element_builtins.cpp
    evaluator.cpp
    family_builtins.cpp
    image_builtins.cpp
    leaves.cpp
    operators.cpp
    script.cpp
    script_environment.cpp
    sequence_builtins.cpp
    shape_builtins.cpp
    statements.cpp
    transform_builtins.cpp
    value.cpp)
