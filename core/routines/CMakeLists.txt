find_library(HIGHWAY_LIBRARY hwy REQUIRED)
find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)
find_library(FFTW_LIBRARY fftw3 REQUIRED)
find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)

target_sources(tessera_core PRIVATE
    dense.cpp
    fft.cpp
    lapack.cpp
    passes.cpp
    products.cpp
    sort.cpp
    spread_sort.cpp)
target_link_libraries(tessera_core PRIVATE
    ${HIGHWAY_SORT_LIBRARY} ${HIGHWAY_LIBRARY} ${FFTW_LIBRARY} ${FFTW_FLOAT_LIBRARY})
# The loader looks beside a bundled libtessera only for the libraries that it names itself.
target_link_options(tessera_core PRIVATE LINKER:--no-as-needed)
