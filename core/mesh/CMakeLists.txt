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
    weld.cpp
    solid.cpp
    arrangement.cpp
    cell_pairs.cpp
    cell_search.cpp
    cell_union.cpp
    cones.cpp
    cuts.cpp
    exact.cpp
    figure.cpp
    near_pairs.cpp
    sheets.cpp
    winding_tour.cpp)
