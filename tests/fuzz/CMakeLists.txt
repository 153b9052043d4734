# A project of its own, which `run` configures with Clang: the parsers and nothing else, under libFuzzer.
cmake_minimum_required(VERSION 3.25)
project(TesseraFuzz LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

foreach(package fmt nlohmann_json FastFloat TBB PNG ZLIB BZip2 LibLZMA pugixml)
    find_package(${package} REQUIRED)
endforeach()
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
include(${root}cmake/libarchive.cmake)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${root}core/base/*.cpp ${root}core/io/*.cpp ${root}core/lang/*.cpp)
list(FILTER parsers EXCLUDE REGEX "/matlab/loader\\.cpp$") # entry.cpp stands in for it
set(others core/bench/run.cpp core/sparse/matrix.cpp core/taylor/settings_text.cpp ui/common/file_content.cpp
    ui/common/named_arrays.cpp ui/common/workspace.cpp ui/pages/lessons/lesson.cpp)
list(TRANSFORM others PREPEND ${root})
add_executable(fuzz entry.cpp targets.cpp ${parsers} ${others})

set(TESSERA_UNITY ON)
include(${root}cmake/unity.cmake)
tessera_unify(fuzz)

# entry.cpp has an availableMemory() that describes a small machine.
set_source_files_properties(${root}core/base/host.cpp PROPERTIES
    COMPILE_DEFINITIONS "availableMemory=realAvailableMemory;TESSERA_VERSION=\"fuzz\"")

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_include_directories(fuzz PRIVATE ${root})
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only -ffp-contract=off -ffunction-sections)
# Functions that no target calls are dropped, and with them the need for the rest of the library.
target_link_options(fuzz PRIVATE ${sanitizers} LINKER:--gc-sections,-z,start-stop-gc)
target_link_libraries(fuzz PRIVATE ${archive_libraries} fmt::fmt nlohmann_json::nlohmann_json FastFloat::fast_float TBB::tbb PNG::PNG
    ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA pugixml::pugixml ${LZ4_LIBRARY} ${MATIO_LIBRARY} Qt6::Core)
