find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_library(tessera_test_support STATIC support/arrays.cpp support/support.cpp)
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
    XDG_CONFIG_HOME=${work}/config XDG_DATA_HOME=${work}/data QTEST_FUNCTION_TIMEOUT=900000)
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

foreach(path core/array_functions core/array core/property core/series core/reference core/kernel core/language
        core/plan core/device core/job core/io core/array_files core/array_script core/own_kernels app/eval
        app/terminal app/bundle)
    tessera_add_test(${path})
endforeach()
tessera_add_test(core/accuracy)
tessera_add_test(core/explore)
tessera_add_test(core/bench)
find_package(ZLIB REQUIRED)
tessera_add_test(core/matrix_files ZLIB::ZLIB)
if(TARGET tessera_matlab)
    tessera_add_test(core/matlab_files ${MATIO_LIBRARY})
endif()
tessera_add_test(core/tables)
tessera_add_test(core/mesh_files)
tessera_add_test(core/curved_cells)
tessera_add_test(core/body)
tessera_add_test(core/body_overlap)
tessera_add_test(core/body_reference)
set_tests_properties(body_reference PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")
set_tests_properties(reference PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")
add_dependencies(bundle_test bundle)

tessera_add_test(core/fast_paths)
tessera_add_test(core/linear_systems)
tessera_add_test(core/sparse Eigen3::Eigen)
tessera_add_test(core/sparse_reference)
tessera_add_test(app/solve)
set_tests_properties(sparse_reference PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")

include(release/tests.cmake)
include(gpu/tests.cmake)
foreach(path core/random_formulas app/reports)
    cmake_path(GET path FILENAME name)
    tessera_register_test(${name} "${TESSERA_PYTHON};-B;${CMAKE_CURRENT_LIST_DIR}/${path}_test.py"
        TESSERA_PROGRAM=$<TARGET_FILE:tessera>)
endforeach()
set_tests_properties(reports PROPERTIES SKIP_REGULAR_EXPRESSION "skipped=")
tessera_register_test(numpy "${TESSERA_PYTHON};-B;${CMAKE_CURRENT_LIST_DIR}/numpy/compare.py;$<TARGET_FILE:tessera>"
    TESSERA_DUMP_KERNELS=) # too many for NVRTC

add_library(stand_in_faults MODULE support/stand_in_kill.cpp)
target_link_libraries(stand_in_faults PRIVATE ${CMAKE_DL_LIBS})
tessera_add_test(app/faults)
target_compile_definitions(faults_test PRIVATE TESSERA_FAULTS_LIBRARY="$<TARGET_FILE:stand_in_faults>")
add_dependencies(faults_test stand_in_faults)
if(TARGET tessera_opencl)
    find_package(OpenCL)
    target_sources(stand_in_faults PRIVATE support/stand_in_opencl.cpp)
    target_include_directories(stand_in_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endif()
if(TARGET stand_ins)
    add_dependencies(faults_test stand_ins)
endif()

if(TESSERA_GUI)
    include(ui/tests.cmake)
    include(fuzz/tests.cmake)
endif()
include(sanitizers.cmake)
