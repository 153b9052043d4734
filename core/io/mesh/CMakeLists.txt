find_package(pugixml REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

target_sources(tessera_core PRIVATE
    builder.cpp
    cell_data.cpp
    cell_splitter.cpp
    curving.cpp
    formats.cpp
    gmsh.cpp
    gmsh_data.cpp
    grids.cpp
    medit.cpp
    obj.cpp
    off.cpp
    ply.cpp
    polygons.cpp
    scanner.cpp
    solids.cpp
    stl.cpp
    tetgen.cpp
    triangulation.cpp
    vtk.cpp
    vtk_arrays.cpp
    vtk_data.cpp
    vtk_cells.cpp
    vtk_writer.cpp
    vtk_xml.cpp)
target_link_libraries(tessera_core PRIVATE pugixml::pugixml LibLZMA::LibLZMA ZLIB::ZLIB ${LZ4_LIBRARY})

# CGAL is only headers here. Its predicates change the rounding mode, which the compiler must know.
find_path(CGAL_INCLUDE_DIR CGAL/version.h REQUIRED)
set_source_files_properties(triangulation.cpp TARGET_DIRECTORY tessera_core PROPERTIES
    COMPILE_OPTIONS "-frounding-math;$<$<CONFIG:Release>:-O1>" SKIP_UNITY_BUILD_INCLUSION ON)
