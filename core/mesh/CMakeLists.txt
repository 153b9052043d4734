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
