tessera_add_tests(core/routines gpu/handwritten gpu/oclgrind)


if(CUDA_FOUND)
    # These take the names of NVIDIA's libraries, in a folder that only the tests below put on the path.
    set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/stand-ins)
    add_library(stand_in_kernels STATIC support/host_kernel.cpp)
    add_library(stand_in_driver SHARED support/stand_in_driver.cpp)
    add_library(stand_in_driver_12 SHARED support/stand_in_driver.cpp)
    add_library(stand_in_nvrtc SHARED support/stand_in_nvrtc.cpp)
    add_library(stand_in_libraries SHARED support/stand_in_dense.cpp support/stand_in_fft.cpp support/stand_in_thrust.cpp)
    add_library(stand_in_empty SHARED support/stand_in_empty.cpp)
    set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
    set_target_properties(stand_in_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION ${CUDA_MAJOR_VERSION})
    foreach(library stand_in_kernels stand_in_driver stand_in_driver_12 stand_in_nvrtc stand_in_libraries stand_in_empty)
        set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
        target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
        target_include_directories(${library} SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
        target_compile_options(${library} PRIVATE -O0)
    endforeach()
    target_compile_definitions(stand_in_kernels PRIVATE TESSERA_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
    target_link_libraries(stand_in_driver PRIVATE stand_in_kernels)
    target_link_libraries(stand_in_nvrtc PRIVATE stand_in_kernels)
    target_link_libraries(stand_in_libraries PRIVATE stand_in_driver tessera_thrust_on_host tessera_core)

    # A driver for CUDA 12.0 has an older name for one function, and only that toolkit's libraries beside it.
    target_compile_definitions(stand_in_driver_12 PRIVATE cuEventElapsedTime_v2=cuEventElapsedTime)
    target_link_libraries(stand_in_driver_12 PRIVATE stand_in_kernels)
    set_target_properties(stand_in_driver_12 PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_ins}/cuda12)
    file(MAKE_DIRECTORY ${stand_ins}/cuda12)
    file(CREATE_LINK ../libnvrtc.so ${stand_ins}/cuda12/libnvrtc.so.12 SYMBOLIC)
    foreach(name cublas.so.12 cufft.so.11 cusolver.so.11 cusparse.so.12)
        file(CREATE_LINK ../libstand_in_libraries.so ${stand_ins}/cuda12/lib${name} SYMBOLIC)
    endforeach()
    add_custom_target(stand_ins DEPENDS stand_in_driver stand_in_driver_12 stand_in_nvrtc stand_in_libraries stand_in_empty)

    add_library(stand_in_nvml SHARED support/stand_in_nvml.cpp)
    set_target_properties(stand_in_nvml PROPERTIES
        OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
    add_dependencies(stand_ins stand_in_nvml)

    file(MAKE_DIRECTORY ${stand_ins}/empty)
    foreach(name cublas.so.${CUBLAS_VER_MAJOR} cufft.so.${CUFFT_VER_MAJOR} cusolver.so.${CUSOLVER_VER_MAJOR}
            tessera_cuda_thrust.so)
        file(CREATE_LINK libstand_in_libraries.so ${stand_ins}/lib${name} SYMBOLIC)
        file(CREATE_LINK ../libstand_in_empty.so ${stand_ins}/empty/lib${name} SYMBOLIC)
    endforeach()

    tessera_add_tests(gpu/cuda_module gpu/cuda_routines gpu/cuda_auto gpu/cuda_work)
    set_property(TEST cuda_module cuda_routines cuda_auto cuda_work APPEND PROPERTY ENVIRONMENT
        LD_LIBRARY_PATH=${stand_ins} TESSERA_CACHE_DIR=)
    foreach(name kernel reference series accuracy job routines handwritten array array_functions array_script own_kernels
            sparse)
        tessera_register_test(${name}_on_cuda_stand_in "core_tests;${name}"
            LD_LIBRARY_PATH=${stand_ins} TESSERA_TEST_DEVICES=cuda TESSERA_CACHE_DIR=)
    endforeach()
    tessera_register_test(transforms_on_cuda_stand_in "core_tests;transforms;closedForms"
        LD_LIBRARY_PATH=${stand_ins} TESSERA_TEST_DEVICES=cuda TESSERA_CACHE_DIR=)
    tessera_register_test(routines_without_cuda_libraries "core_tests;routines" LD_LIBRARY_PATH=${stand_ins}/empty:${stand_ins}
        TESSERA_TEST_DEVICES=cuda TESSERA_TEST_NO_LIBRARIES=1 TESSERA_CACHE_DIR=)
    set_tests_properties(reference_on_cuda_stand_in PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")

    if(CUSOLVER_SPARSE_FOUND)
        target_sources(stand_in_libraries PRIVATE support/stand_in_sparse.cpp)
        file(CREATE_LINK libstand_in_libraries.so ${stand_ins}/libcusparse.so.${CUSPARSE_VER_MAJOR} SYMBOLIC)
        file(MAKE_DIRECTORY ${stand_ins}/no-cusparse)
        file(CREATE_LINK ../libstand_in_empty.so ${stand_ins}/no-cusparse/libcusparse.so.${CUSPARSE_VER_MAJOR} SYMBOLIC)
        tessera_add_test_program(cuda_sparse_test gpu/cuda_sparse_test.cpp stand_in_libraries stand_in_driver)
        tessera_register_test(cuda_sparse cuda_sparse_test)
        target_include_directories(cuda_sparse_test SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
        add_dependencies(cuda_sparse_test stand_ins)
        set_property(TEST cuda_sparse APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${stand_ins} TESSERA_CACHE_DIR=)
    endif()

    tessera_add_tests(gpu/nvrtc)
    target_link_libraries(core_tests PRIVATE tessera_toolkit)
    set_tests_properties(nvrtc PROPERTIES FIXTURES_REQUIRED "" FIXTURES_CLEANUP work)
else()
    add_test(NAME cuda COMMAND ${CMAKE_COMMAND} -E echo "SKIP: there is no CUDA Toolkit")
    set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION SKIP)
endif()
