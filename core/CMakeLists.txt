find_package(TBB REQUIRED)
find_package(FastFloat REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# Shared, so that the programs and the back-end modules have one copy of its types.
add_library(tessera_core SHARED)

# Arrays, scripts and formulas build kernels and do no arithmetic of their own, so they are optimised for a short build.
add_library(tessera_array OBJECT)
target_compile_options(tessera_array PRIVATE $<$<CONFIG:Release>:-O1> -fno-semantic-interposition)
target_include_directories(tessera_array PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_array PRIVATE fmt::fmt)
find_library(GMP_LIBRARY gmp REQUIRED)
target_link_libraries(tessera_core PRIVATE ${GMP_LIBRARY})
target_sources(tessera_core PRIVATE $<TARGET_OBJECTS:tessera_array>)

foreach(folder base lang kernel device routines mesh series array array/nests script script/loops taylor moments sparse io embed bench)
    add_subdirectory(${folder})
endforeach()
tessera_unify(tessera_core)
tessera_unify(tessera_array)
set_target_properties(tessera_core PROPERTIES OUTPUT_NAME tessera BUILD_RPATH $ORIGIN)
target_include_directories(tessera_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_options(tessera_core PRIVATE -fno-semantic-interposition)
set_source_files_properties(base/host.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
target_link_libraries(tessera_core
    PUBLIC $<BUILD_INTERFACE:fmt::fmt>
    PRIVATE TBB::tbb FastFloat::fast_float nlohmann_json::nlohmann_json ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
