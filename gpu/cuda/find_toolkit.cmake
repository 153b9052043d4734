# Sets CUDA_FOUND, CUDA_INCLUDE_DIR, CUDA_LIBRARY_DIR, the major versions CUDA_MAJOR_VERSION, CUBLAS_VER_MAJOR,
# CUFFT_VER_MAJOR and CUSOLVER_VER_MAJOR, and THRUST_INCLUDE_DIR. NVCC_COMMAND is set if nvcc works with the
# host's compiler. CUSOLVER_SPARSE_FOUND and CUSPARSE_VER_MAJOR are set if the deprecated sparse solvers are
# still declared. CMake 3.25's own FindCUDAToolkit and CUDA language can fail on CUDA 12 and later.

find_program(CUDA_NVCC nvcc)
get_filename_component(nvcc_root "${CUDA_NVCC}/../.." ABSOLUTE)
set(cuda_roots ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH ${nvcc_root} /usr/local/cuda /opt/cuda)
find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include)

set(CUDA_FOUND ${TESSERA_CUDA})
function(read_cuda_number header name)
    if(EXISTS ${CUDA_INCLUDE_DIR}/${header})
        file(STRINGS ${CUDA_INCLUDE_DIR}/${header} line REGEX "#define ${name} ")
        string(REGEX MATCH "[0-9]+" number "${line}")
        set(${name} ${number} PARENT_SCOPE)
    elseif(CUDA_FOUND)
        message(STATUS "No CUDA Toolkit with ${header}")
        set(CUDA_FOUND OFF PARENT_SCOPE)
    endif()
endfunction()
read_cuda_number(cuda.h CUDA_VERSION)
read_cuda_number(cublas_api.h CUBLAS_VER_MAJOR)
read_cuda_number(cufft.h CUFFT_VER_MAJOR)
read_cuda_number(cusolver_common.h CUSOLVER_VER_MAJOR)
if(NOT CUDA_FOUND)
    return()
endif()

try_compile(CUSOLVER_SPARSE_FOUND SOURCE_FROM_CONTENT declared.cpp [[
    #define DISABLE_CUSOLVER_DEPRECATED
    #include <cusolverRf.h>
    #include <cusolverSp.h>
    template <class... Functions> int declared = 0;
    int main()
    {
        return declared<decltype(cusolverRfSetupHost), decltype(cusolverRfRefactor), decltype(cusolverRfSolve),
                        decltype(cusolverSpDcsrlsvqr), decltype(cusparseCreateMatDescr)>;
    }]] NO_CACHE COMPILE_DEFINITIONS -isystem ${CUDA_INCLUDE_DIR})
if(CUSOLVER_SPARSE_FOUND)
    read_cuda_number(cusparse.h CUSPARSE_VER_MAJOR)
else()
    message(STATUS "No cusolverRf or cusolverSp: the cuda back end will solve single sparse systems on the host")
endif()

math(EXPR CUDA_MAJOR_VERSION "${CUDA_VERSION} / 1000")
get_filename_component(CUDA_LIBRARY_DIR ${CUDA_INCLUDE_DIR}/../lib64 ABSOLUTE)
if(NOT EXISTS ${CUDA_LIBRARY_DIR}) # as in conda's toolkit
    get_filename_component(CUDA_LIBRARY_DIR ${CUDA_INCLUDE_DIR}/../lib ABSOLUTE)
endif()
find_path(THRUST_INCLUDE_DIR thrust/sort.h HINTS ${CUDA_INCLUDE_DIR}/cccl ${CUDA_INCLUDE_DIR} REQUIRED)
find_program(CUDA_NVCC nvcc HINTS ${CUDA_INCLUDE_DIR}/../bin)
find_library(CUDA_RUNTIME_LIBRARY cudart_static HINTS ${CUDA_LIBRARY_DIR})
if(CUDA_NVCC AND CUDA_RUNTIME_LIBRARY)
    set(nvcc ${CUDA_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++17)
    execute_process(COMMAND ${nvcc} -arch=sm_90 -x cu -E /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
        set(NVCC_COMMAND ${nvcc})
    endif()
endif()
