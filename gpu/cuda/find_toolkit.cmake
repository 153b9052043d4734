# Sets CUDA_FOUND, CUDA_INCLUDE_DIR, CUDA_LIBRARY_DIR and CUDA_MAJOR_VERSION.
# CMake 3.25's own FindCUDAToolkit can fail on CUDA 12 and later, and only headers are needed here.

find_program(CUDA_NVCC nvcc)
get_filename_component(nvcc_root "${CUDA_NVCC}/../.." ABSOLUTE)
set(cuda_roots ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH ${nvcc_root} /usr/local/cuda /opt/cuda)
find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include)

set(CUDA_FOUND OFF)
if(TESSERA_CUDA AND EXISTS ${CUDA_INCLUDE_DIR}/cuda.h)
    set(CUDA_FOUND ON)
    get_filename_component(CUDA_LIBRARY_DIR ${CUDA_INCLUDE_DIR}/../lib64 ABSOLUTE)
    file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h version_line REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" cuda_version "${version_line}")
    math(EXPR CUDA_MAJOR_VERSION "${cuda_version} / 1000")
endif()
