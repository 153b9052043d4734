# Puts the package together in the build's python/tessera, from which it runs and is installed.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/tessera)
nanobind_add_module(tessera_python NB_SUPPRESS_WARNINGS exchange.cpp module.cpp watching.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(tessera_python PRIVATE tessera_core)
set_target_properties(tessera_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(tessera_python tessera_backends)
tessera_unify(tessera_python)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tessera)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tessera tessera/*.py tessera/*.pyi tessera/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera/${source} ${package}/${source} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${package}/_table.pyi
    COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}
    DEPENDS tessera_python tessera_core write_stubs.py)
add_custom_target(python ALL DEPENDS ${package}/_table.pyi)

if(NOT SKBUILD)
    return()
endif()

# In a wheel, the library and its modules lie in tessera/lib.
function(tessera_install_in_wheel target destination search_path)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH ${search_path} BUILD_WITH_INSTALL_RPATH OFF)
    install(TARGETS ${target} LIBRARY DESTINATION ${destination} NAMELINK_SKIP)
endfunction()
tessera_install_in_wheel(tessera_python tessera $ORIGIN/lib)
tessera_install_in_wheel(tessera_core tessera/lib $ORIGIN)
get_target_property(modules tessera_backends MANUALLY_ADDED_DEPENDENCIES)
foreach(module IN LISTS modules)
    if(module STREQUAL tessera_cuda_thrust)
        tessera_install_in_wheel(${module} tessera/lib $ORIGIN)
    elseif(NOT module STREQUAL tessera_thrust) # which only the benchmarks use
        tessera_install_in_wheel(${module} tessera/lib/tessera $ORIGIN/..)
    endif()
endforeach()
install(FILES ${lapack_library} DESTINATION tessera/lib/tessera)
install(FILES ${package}/_table.pyi DESTINATION tessera)
