find_path(SUITESPARSE_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(KLU_LIBRARY klu REQUIRED)

target_sources(tessera_core PRIVATE
    batch.cpp
    batch_kernel.cpp
    batch_launcher.cpp
    batch_levels.cpp
    batch_plan.cpp
    dense_rows.cpp
    elimination.cpp
    examples.cpp
    factorization.cpp
    factors.cpp
    host_factors.cpp
    klu.cpp
    markowitz.cpp
    matrix.cpp
    operator.cpp
    ordering.cpp
    refinement.cpp
    regularity.cpp
    right_hand_side.cpp
    solver.cpp
    rectangular.cpp
    residual.cpp
    trapezoid.cpp)
target_include_directories(tessera_core SYSTEM PRIVATE ${SUITESPARSE_INCLUDE_DIR})

# The loader looks beside a bundled libtessera only for the libraries that it names itself.
foreach(name amd btf colamd suitesparseconfig)
    find_library(SUITESPARSE_${name} ${name} REQUIRED)
    target_link_libraries(tessera_core PRIVATE ${SUITESPARSE_${name}})
endforeach()
target_link_libraries(tessera_core PRIVATE ${KLU_LIBRARY})
