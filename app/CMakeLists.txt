find_package(CLI11 REQUIRED)

add_executable(tessera
    bench_command.cpp
    check_command.cpp
    console.cpp
    devices_command.cpp
    eval_command.cpp
    moments_command.cpp
    report_command.cpp
    sanitizer.cpp
    solve_command.cpp
    taylor_command.cpp
    terminal_main.cpp)
target_link_libraries(tessera PRIVATE tessera_core CLI11::CLI11)
# The older kind of search path serves the libraries of FLINT too, which a bundle needs. The library keeps the
# newer kind, so LD_LIBRARY_PATH still chooses the driver that it loads.
target_link_options(tessera PRIVATE LINKER:--disable-new-dtags)
add_dependencies(tessera tessera_backends)
tessera_unify(tessera)
# The program finds its examples in a build tree where it does when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tessera)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources/examples ${PROJECT_BINARY_DIR}/share/tessera/examples SYMBOLIC)

add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/tessera-bundle.tar.gz
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSTRIP=${CMAKE_STRIP} -DCC=${CMAKE_C_COMPILER}
        -DLIBRARY=$<TARGET_FILE:tessera_core>
        -DSYSTEM=/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
    DEPENDS bundle.cmake tessera tessera_core tessera_cpu tessera_suitesparse ${lapack_library}
        $<TARGET_NAME_IF_EXISTS:tessera_cuda> $<TARGET_NAME_IF_EXISTS:tessera_cuda_thrust>
        $<TARGET_NAME_IF_EXISTS:tessera_thrust> $<TARGET_NAME_IF_EXISTS:tessera_opencl>
    COMMENT "Packing tessera-bundle")
add_custom_target(bundle DEPENDS ${PROJECT_BINARY_DIR}/tessera-bundle.tar.gz)

if(TESSERA_GUI)
    add_executable(tessera-gui gui_main.cpp gui_measure.cpp)
    target_link_libraries(tessera-gui PRIVATE tessera_ui)
    add_dependencies(tessera-gui tessera_backends)
endif()
