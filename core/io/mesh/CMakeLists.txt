find_package(pugixml REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

target_sources(tessera_core PRIVATE
    builder.cpp
    cell_splitter.cpp
    curving.cpp
    formats.cpp
    grids.cpp
    polygon_slices.cpp
    polygon_sweep.cpp
    polygons.cpp
    scanner.cpp
    solids.cpp
    stl.cpp
    gmsh.cpp
    medit.cpp
    obj.cpp
    off.cpp
    ply.cpp
    tetgen.cpp
    vtk.cpp
    vtk_arrays.cpp
    vtk_cells.cpp
    vtk_xml.cpp)
target_link_libraries(tessera_core PRIVATE pugixml::pugixml LibLZMA::LibLZMA ZLIB::ZLIB ${LZ4_LIBRARY})
