# The slow tests of this folder are left to `./run test-release`.
find_program(TESSERA_PYTHON python3 HINTS /usr/bin) # Debian's own has Debian's NumPy
if(NOT TESSERA_PYTHON)
    set(TESSERA_PYTHON /usr/bin/python3) # `./run test` installs it, perhaps after this has run
endif()
set(names includes docs tools)
if(TESSERA_INSTALL)
    list(APPEND names install)
endif()
foreach(name IN LISTS names)
    tessera_register_test(${name} "${TESSERA_PYTHON};-B;${CMAKE_CURRENT_LIST_DIR}/${name}_test.py"
        TESSERA_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()

add_executable(version_0_1_test release/version_0_1_test.cpp)
set_target_properties(version_0_1_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(version_0_1_test PRIVATE Tessera::tessera Eigen3::Eigen)
target_compile_options(version_0_1_test PRIVATE -O0)
tessera_register_test(version_0_1 version_0_1_test)
set_tests_properties(version_0_1 PROPERTIES WORKING_DIRECTORY ${work})

# The tests build this as a project of its own. Here it is only for clang-tidy to find.
add_executable(library_example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/cpp/main.cpp)
target_link_libraries(library_example PRIVATE Tessera::tessera)
