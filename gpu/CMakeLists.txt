add_custom_target(tessera_backends)

# A back end is lib/tessera/NAME.so, and exports only its entry point.
function(tessera_add_backend name)
    add_library(tessera_${name} MODULE ${ARGN})
    set_target_properties(tessera_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tessera)
    target_link_libraries(tessera_${name} PRIVATE tessera_core)
    target_link_options(tessera_${name} PRIVATE
        LINKER:--version-script=${PROJECT_SOURCE_DIR}/gpu/exports.map LINKER:--gc-sections LINKER:--as-needed
        LINKER:-z,now) # a missing function is then an error when loading, and does not end the process later
    add_dependencies(tessera_backends tessera_${name})
    tessera_unify(tessera_${name})
endfunction()

# LLVM is linked statically and hidden, because PoCL, Mesa and Oclgrind each bring their own.
find_program(LLVM_CONFIG NAMES llvm-config-15 REQUIRED)
function(llvm_config result)
    execute_process(COMMAND ${LLVM_CONFIG} --link-static ${ARGN}
        OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(text UNIX_COMMAND "${text}")
    set(${result} ${text} PARENT_SCOPE)
endfunction()
llvm_config(llvm_includes --includedir)
llvm_config(llvm_libraries --libfiles orcjit native)
find_package(ZLIB REQUIRED)
find_library(TINFO_LIBRARY tinfo REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

tessera_add_backend(cpu
    cpu_jit/cpu_device.cpp
    cpu_jit/item_step.cpp
    cpu_jit/kernel_lowering.cpp
    cpu_jit/loads_and_stores.cpp
    cpu_jit/serial_lowering.cpp
    cpu_jit/staged_calls.cpp
    cpu_jit/stretch.cpp
    cpu_jit/vector_arithmetic.cpp
    cpu_jit/vector_unit.cpp)
target_include_directories(tessera_cpu SYSTEM PRIVATE ${llvm_includes})
target_link_libraries(tessera_cpu PRIVATE ${llvm_libraries} ZLIB::ZLIB ${TINFO_LIBRARY} ${SLEEF_LIBRARY})
# Some linkers take this option, and then make a file that glibc refuses.
include(CheckSourceRuns)
set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:--fatal-warnings,-z,pack-relative-relocs)
check_source_runs(C "int x, *p = &x; int main(void) { return *p; }" PACKED_RELOCATIONS_LOAD)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(PACKED_RELOCATIONS_LOAD)
    target_link_options(tessera_cpu PRIVATE LINKER:-z,pack-relative-relocs) # 2 MB less to load and to bundle
endif()

set(frontal ${PROJECT_SOURCE_DIR}/core/sparse/suitesparse)
tessera_add_backend(suitesparse ${frontal}/module.cpp ${frontal}/spqr.cpp ${frontal}/umfpack.cpp)
target_include_directories(tessera_suitesparse SYSTEM PRIVATE ${SUITESPARSE_INCLUDE_DIR})
foreach(name spqr umfpack cholmod)
    find_library(SUITESPARSE_${name} ${name} REQUIRED)
    target_link_libraries(tessera_suitesparse PRIVATE ${SUITESPARSE_${name}})
endforeach()
# The older kind of search path serves the libraries of these libraries too, which a bundle needs.
target_link_options(tessera_suitesparse PRIVATE LINKER:--disable-new-dtags)

find_path(MATIO_INCLUDE_DIR matio.h)
find_library(MATIO_LIBRARY matio)
if(MATIO_INCLUDE_DIR AND MATIO_LIBRARY AND NOT SKBUILD) # a wheel would need HDF5, curl and GnuTLS with it
    tessera_add_backend(matlab ${PROJECT_SOURCE_DIR}/core/io/array/matlab/module.cpp)
    target_include_directories(tessera_matlab SYSTEM PRIVATE ${MATIO_INCLUDE_DIR})
    target_link_libraries(tessera_matlab PRIVATE ${MATIO_LIBRARY})
else()
    message(STATUS "No matio: MATLAB files will not be read")
endif()

find_package(OpenCL)
find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute/core.hpp)
if(OpenCL_FOUND AND BOOST_COMPUTE_INCLUDE_DIR)
    tessera_add_backend(opencl opencl/boost_compute.cpp opencl/facts.cpp opencl/handles.cpp
        opencl/opencl_device.cpp opencl/pocl_cache.cpp opencl/routines.cpp opencl/signature.cpp)
    set_source_files_properties(opencl/boost_compute.cpp PROPERTIES COMPILE_OPTIONS -O1) # it only queues work
    target_include_directories(tessera_opencl SYSTEM PRIVATE ${BOOST_COMPUTE_INCLUDE_DIR})
    target_link_libraries(tessera_opencl PRIVATE OpenCL::OpenCL)
else()
    message(STATUS "No OpenCL headers or no Boost.Compute: the opencl back end is left out")
endif()

# The driver and the toolkit's libraries are loaded at run time.
if(CUDA_FOUND)
    add_library(tessera_toolkit STATIC cuda/compiler.cpp cuda/libraries.cpp cuda/toolkit.cpp)
    target_include_directories(tessera_toolkit SYSTEM PUBLIC ${CUDA_INCLUDE_DIR})
    target_compile_definitions(tessera_toolkit PRIVATE TESSERA_CUDA_LIBRARY_DIR="${CUDA_LIBRARY_DIR}")
    target_link_libraries(tessera_toolkit PUBLIC tessera_core)

    tessera_add_backend(cuda cuda/cuda_device.cpp cuda/dense.cpp cuda/driver.cpp cuda/facts.cpp cuda/fourier.cpp
        cuda/graphs.cpp cuda/matrix_kernels.cpp cuda/queue.cpp cuda/routines.cpp cuda/session.cpp cuda/signature.cpp
        $<IF:$<BOOL:${CUSOLVER_SPARSE_FOUND}>,cuda/sparse.cpp,cuda/sparse_absent.cpp>)
    target_link_libraries(tessera_cuda PRIVATE tessera_toolkit)
    add_subdirectory(thrust)
else()
    message(STATUS "No CUDA Toolkit: the cuda back end is left out")
endif()
