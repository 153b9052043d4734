target_sources(tessera_core PRIVATE
    body.cpp
    box_tree.cpp
    examples.cpp
    incidence.cpp
    measures.cpp
    nesting.cpp
    seams.cpp
    shells.cpp
    weld.cpp)

# Warped and second-order cells.
target_sources(tessera_core PRIVATE
    bend_quadrature.cpp
    bends.cpp
    curved_map.cpp)
