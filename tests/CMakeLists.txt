find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(tessera_test_support STATIC support/arrays.cpp support/registry.cpp support/support.cpp)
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
    POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel twice
    XDG_CONFIG_HOME=${work}/config XDG_DATA_HOME=${work}/data QTEST_FUNCTION_TIMEOUT=900000)
add_test(NAME prepare COMMAND sh -c "rm -rf \"$0\" && mkdir -p \"$0/kernels\"" ${work})
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP work)

function(tessera_register_test name program)
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}" FIXTURES_REQUIRED work TIMEOUT 1500)
endfunction()

# Further arguments are libraries.
function(tessera_add_test_program name source)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE tessera_test_support ${ARGN})
endfunction()

# tessera_add_tests(core/io) compiles core/io_test.cpp into core_tests, and runs it as `core_tests io`.
function(tessera_add_tests)
    foreach(path IN LISTS ARGN)
        cmake_path(GET path FILENAME name)
        target_sources(core_tests PRIVATE ${path}_test.cpp)
        tessera_register_test(${name} "core_tests;${name}")
    endforeach()
endfunction()

find_package(ZLIB REQUIRED)
tessera_add_test_program(core_tests core/main.cpp Eigen3::Eigen ZLIB::ZLIB)
add_dependencies(core_tests bundle)
target_compile_definitions(core_tests PRIVATE QT_NO_EMIT) # the graph has a function of that name
# The longest come first, so that the cores finish together.
tessera_add_tests(core/array_functions app/terminal core/linear_systems core/property core/array core/outline core/series
    core/transforms core/explore core/array_script core/reference core/kernel core/language core/plan core/device
    core/job core/io core/array_files core/own_kernels core/accuracy core/bench core/matrix_files core/tables
    core/mesh_files core/curved_cells core/body core/body_overlap core/body_reference core/fast_paths core/sparse
    core/sparse_reference app/eval app/formula_options core/mesh_columns app/bundle app/solve core/drawing
    core/pivot_order core/least_squares core/cell_splitting core/vtk_writer)
if(TARGET tessera_matlab)
    tessera_add_tests(core/matlab_files)
    target_link_libraries(core_tests PRIVATE ${MATIO_LIBRARY})
endif()
set_tests_properties(reference body_reference sparse_reference PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP  ")

include(release/tests.cmake)
include(gpu/tests.cmake)
foreach(path core/random_formulas app/reports)
    cmake_path(GET path FILENAME name)
    tessera_register_test(${name} "${TESSERA_PYTHON};-B;${CMAKE_CURRENT_LIST_DIR}/${path}_test.py"
        TESSERA_PROGRAM=$<TARGET_FILE:tessera>)
endforeach()
set_tests_properties(reports PROPERTIES SKIP_REGULAR_EXPRESSION "skipped=")
tessera_register_test(numpy "${TESSERA_PYTHON};-B;${CMAKE_CURRENT_LIST_DIR}/numpy/compare.py;$<TARGET_FILE:tessera>")
# These make thousands of kernels from the same parts as the others do, too many for NVRTC.
set_property(TEST numpy random_formulas reports transforms APPEND PROPERTY ENVIRONMENT TESSERA_DUMP_KERNELS=)

add_library(stand_in_faults MODULE support/stand_in_kill.cpp)
target_link_libraries(stand_in_faults PRIVATE ${CMAKE_DL_LIBS})
tessera_add_tests(app/faults)
target_compile_definitions(core_tests PRIVATE TESSERA_FAULTS_LIBRARY="$<TARGET_FILE:stand_in_faults>")
add_dependencies(core_tests stand_in_faults)
if(TARGET tessera_opencl)
    find_package(OpenCL)
    target_sources(stand_in_faults PRIVATE support/stand_in_opencl.cpp)
    target_include_directories(stand_in_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endif()
if(TARGET stand_ins)
    add_dependencies(core_tests stand_ins)
endif()

add_executable(c_interface_test c/interface_test.c)
set_target_properties(c_interface_test PROPERTIES C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(c_interface_test PRIVATE Tessera::tessera m)
tessera_register_test(c_interface c_interface_test)
if(TESSERA_PYTHON_PACKAGE)
    include(python/tests.cmake)
endif()

if(TESSERA_GUI)
    include(ui/tests.cmake)
    include(fuzz/tests.cmake)
endif()
tessera_unify(core_tests)
include(sanitizers.cmake)
