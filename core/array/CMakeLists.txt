add_library(tessera_array OBJECT
    algorithm_builtins.cpp
    algorithms.cpp
    arithmetic.cpp
    array.cpp
    assembly.cpp
    buffer_pool.cpp
    builtins.cpp
    comparisons.cpp
    complex_functions.cpp
    creation.cpp
    element.cpp
    element_builtins.cpp
    element_functions.cpp
    elementwise.cpp
    emitter.cpp
    engine.cpp
    exact_arithmetic.cpp
    family_builtins.cpp
    fusion.cpp
    image.cpp
    indexing.cpp
    least_squares.cpp
    library.cpp
    linalg.cpp
    linear_systems.cpp
    loops.cpp
    matrix_workspace.cpp
    measures.cpp
    neural.cpp
    node.cpp
    operation.cpp
    own_kernels.cpp
    own_reduction.cpp
    plain_integers.cpp
    products.cpp
    promotion.cpp
    random.cpp
    reductions.cpp
    refined_solutions.cpp
    script.cpp
    script_domain.cpp
    script_value.cpp
    shape_builtins.cpp
    signal.cpp
    small_matrices.cpp
    statistics.cpp
    trace.cpp
    views.cpp
    warps.cpp)

# These files build kernels and do no arithmetic of their own, so they are optimised for a short build.
target_compile_options(tessera_array PRIVATE $<$<CONFIG:Release>:-O1> -fno-semantic-interposition)
target_include_directories(tessera_array PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_array PRIVATE fmt::fmt)
find_library(GMP_LIBRARY gmp REQUIRED)
target_link_libraries(tessera_core PRIVATE ${GMP_LIBRARY})
target_sources(tessera_core PRIVATE $<TARGET_OBJECTS:tessera_array>)
tessera_unify(tessera_array)
