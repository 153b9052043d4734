find_path(ARB_INCLUDE_DIR arb.h PATH_SUFFIXES flint REQUIRED)
find_library(ARB_LIBRARY NAMES flint-arb arb flint REQUIRED) # a part of FLINT from its version 3 on
find_library(FLINT_LIBRARY flint REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

target_sources(tessera_core PRIVATE
    bounds.cpp
    card_pipeline.cpp
    complex_mgf.cpp
    condenser.cpp
    estimates.cpp
    exact/ball.cpp
    exact/ball_maps.cpp
    exact/ball_mgf.cpp
    exact/ball_series.cpp
    exact/ball_special.cpp
    exact/domain.cpp
    exact/evaluation.cpp
    exact/host_arithmetic.cpp
    exact/solver.cpp
    expander.cpp
    flow.cpp
    flow_kernel.cpp
    functions.cpp
    geometry.cpp
    graph.cpp
    hazard.cpp
    map_kernel.cpp
    mgf.cpp
    monomials.cpp
    parts.cpp
    picked_rows.cpp
    pipeline.cpp
    plain_parts.cpp
    plan.cpp
    planner.cpp
    problem.cpp
    quantity.cpp
    reruns.cpp
    routines.cpp
    row_sum.cpp
    runner.cpp
    row_staging.cpp
    scalars.cpp
    schedule.cpp
    series.cpp
    special_coefficients.cpp
    staged_runner.cpp
    tape.cpp
    tape_rounds.cpp
    verdict.cpp)
target_include_directories(tessera_core SYSTEM PRIVATE ${ARB_INCLUDE_DIR})
target_link_libraries(tessera_core PRIVATE ${ARB_LIBRARY} ${FLINT_LIBRARY} ${GMP_LIBRARY})
