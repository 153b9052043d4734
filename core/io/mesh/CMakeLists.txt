target_sources(tessera_core PRIVATE
    builder.cpp
    formats.cpp
    gmsh.cpp
    medit.cpp
    obj.cpp
    off.cpp
    ply.cpp
    polygon_sweep.cpp
    polygons.cpp
    scanner.cpp
    solids.cpp
    stl.cpp
    tetgen.cpp
    vtk.cpp)
