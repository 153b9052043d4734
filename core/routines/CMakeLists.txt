find_package(Eigen3 3.4 REQUIRED NO_MODULE GLOBAL)
find_library(HIGHWAY_LIBRARY hwy REQUIRED)
find_library(HIGHWAY_SORT_LIBRARY hwy_contrib REQUIRED)
find_library(FFTW_LIBRARY fftw3 REQUIRED)
find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)

set(eigen_sources orthogonal.cpp product.cpp triangular.cpp)
set_source_files_properties(${eigen_sources} TARGET_DIRECTORY tessera_core PROPERTIES COMPILE_OPTIONS -O2)

target_sources(tessera_core PRIVATE
    bidiagonal.cpp
    fastest.cpp
    fft.cpp
    sort.cpp
    spread_sort.cpp
    ${eigen_sources})
target_link_libraries(tessera_core PRIVATE
    Eigen3::Eigen ${HIGHWAY_SORT_LIBRARY} ${HIGHWAY_LIBRARY} ${FFTW_LIBRARY} ${FFTW_FLOAT_LIBRARY})
# The loader looks beside a bundled libtessera only for the libraries that it names itself.
target_link_options(tessera_core PRIVATE LINKER:--no-as-needed)
