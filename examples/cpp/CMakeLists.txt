# A project that uses Tessera's library: an installed one, or else one from -DTESSERA_GIT_URL=URL.
cmake_minimum_required(VERSION 3.25)
project(TesseraExample LANGUAGES CXX)

if(TESSERA_GIT_URL)
    set(TESSERA_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
    include(FetchContent)
    FetchContent_Declare(Tessera GIT_REPOSITORY ${TESSERA_GIT_URL} GIT_TAG ${TESSERA_GIT_TAG})
    FetchContent_MakeAvailable(Tessera)
else()
    find_package(Tessera 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE Tessera::tessera)
