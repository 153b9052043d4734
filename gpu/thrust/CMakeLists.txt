add_library(tessera_thrust_on_host STATIC algorithms.cu)
set_source_files_properties(algorithms.cu PROPERTIES LANGUAGE CXX)
target_compile_definitions(tessera_thrust_on_host PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
target_include_directories(tessera_thrust_on_host PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(tessera_thrust_on_host SYSTEM PRIVATE ${THRUST_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
find_package(TBB REQUIRED GLOBAL)
target_link_libraries(tessera_thrust_on_host PUBLIC TBB::tbb)

tessera_add_backend(thrust host_library.cpp host_module.cpp)
target_compile_definitions(tessera_thrust PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
target_include_directories(tessera_thrust SYSTEM PRIVATE ${THRUST_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
target_link_libraries(tessera_thrust PRIVATE tessera_thrust_on_host)

if(NOT NVCC_COMMAND)
    message(STATUS "No working nvcc: the cuda back end will sort and scan with kernels of its own")
    return()
endif()

# The driver finishes the PTX for a later GPU. Code for 8.0 also runs on 8.6 and 8.9, if a little slower.
set(cards -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80
    -gencode=arch=compute_90,code=[sm_90,compute_90])
if(CMAKE_BUILD_TYPE STREQUAL Release)
    list(APPEND cards -gencode=arch=compute_80,code=[sm_86,sm_89])
endif()
if(CUDA_VERSION GREATER_EQUAL 12080)
    list(APPEND cards --compress-mode=size)
endif()
add_custom_command(OUTPUT algorithms.o
    COMMAND ${NVCC_COMMAND} -O2 -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR} -MD -MF algorithms.d
        ${cards} -c ${CMAKE_CURRENT_SOURCE_DIR}/algorithms.cu -o algorithms.o
    DEPENDS algorithms.cu
    DEPFILE algorithms.d
    COMMENT "Building Thrust's algorithms with nvcc"
    VERBATIM)
add_library(tessera_cuda_thrust MODULE ${CMAKE_CURRENT_BINARY_DIR}/algorithms.o)
set_target_properties(tessera_cuda_thrust PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(tessera_cuda_thrust PRIVATE ${CUDA_RUNTIME_LIBRARY} ${CMAKE_DL_LIBS} pthread rt)
target_link_options(tessera_cuda_thrust PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/gpu/exports.map LINKER:--no-undefined)
add_dependencies(tessera_backends tessera_cuda_thrust)
