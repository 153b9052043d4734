find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_library(tessera_test_support STATIC support/support.cpp)
target_link_libraries(tessera_test_support PUBLIC tessera_core Qt6::Test nlohmann_json::nlohmann_json)
target_compile_options(tessera_test_support PUBLIC -O0) # the tests spend their time in the library
target_compile_definitions(tessera_test_support PUBLIC
    TESSERA_PROGRAM="$<TARGET_FILE:tessera>"
    TESSERA_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    TESSERA_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(tessera_test_support tessera)

# Each run starts with empty caches, and collects its kernels for NVRTC.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
set(environment TESSERA_CACHE_DIR=${work}/cache POCL_CACHE_DIR=${work}/pocl TESSERA_DUMP_KERNELS=${work}/kernels
    XDG_CONFIG_HOME=${work}/config QTEST_FUNCTION_TIMEOUT=900000)
add_test(NAME prepare COMMAND sh -c "rm -rf \"$0\" && mkdir -p \"$0/kernels\"" ${work})
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP work)

function(tessera_register_test name program)
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}" FIXTURES_REQUIRED work TIMEOUT 1500)
endfunction()

# tessera_add_test(core/io) builds core/io_test.cpp. Further arguments are libraries.
function(tessera_add_test path)
    cmake_path(GET path FILENAME name)
    add_executable(${name}_test ${path}_test.cpp)
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name}_test PRIVATE tessera_test_support ${ARGN})
    tessera_register_test(${name} ${name}_test)
endfunction()

foreach(path core/property core/series core/reference core/kernel core/language core/plan core/device core/job core/io
        gpu/oclgrind app/terminal app/bundle)
    tessera_add_test(${path})
endforeach()
set_tests_properties(reference PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")
add_dependencies(bundle_test bundle)

if(TESSERA_GUI)
    tessera_add_test(ui/models tessera_models)
    tessera_add_test(ui/plot tessera_ui)
    tessera_add_test(ui/window tessera_ui)
    target_compile_definitions(window_test PRIVATE TESSERA_GUI_PROGRAM="$<TARGET_FILE:tessera-gui>")
    add_dependencies(window_test tessera-gui)
    set_tests_properties(plot window PROPERTIES RESOURCE_LOCK display)
endif()

if(CUDA_FOUND)
    # These take the names of NVIDIA's libraries, in a folder that only the tests below put on the path.
    set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/stand-ins)
    add_library(stand_in_driver SHARED support/stand_in_driver.cpp support/host_kernel.cpp)
    add_library(stand_in_nvrtc SHARED support/stand_in_nvrtc.cpp)
    set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
    set_target_properties(stand_in_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION ${CUDA_MAJOR_VERSION})
    foreach(library stand_in_driver stand_in_nvrtc)
        set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
        target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
        target_include_directories(${library} SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    endforeach()
    target_compile_definitions(stand_in_driver PRIVATE TESSERA_HOST_COMPILER="${CMAKE_CXX_COMPILER}")

    tessera_add_test(gpu/cuda_module)
    set_property(TEST cuda_module APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${stand_ins} TESSERA_CACHE_DIR=)
    foreach(name kernel reference series job)
        tessera_register_test(${name}_on_cuda_stand_in ${name}_test
            LD_LIBRARY_PATH=${stand_ins} TESSERA_TEST_DEVICES=cuda TESSERA_CACHE_DIR=)
    endforeach()
    set_tests_properties(reference_on_cuda_stand_in PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")

    tessera_add_test(gpu/nvrtc tessera_nvrtc)
    set_tests_properties(nvrtc PROPERTIES FIXTURES_REQUIRED "" FIXTURES_CLEANUP work)
else()
    add_test(NAME cuda COMMAND ${CMAKE_COMMAND} -E echo "SKIP: there is no CUDA Toolkit")
    set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION SKIP)
endif()
