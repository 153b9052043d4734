find_package(CLI11 REQUIRED)

add_executable(tessera
    bench_command.cpp
    check_command.cpp
    console.cpp
    devices_command.cpp
    taylor_command.cpp
    terminal_main.cpp)
target_link_libraries(tessera PRIVATE tessera_core CLI11::CLI11)
add_dependencies(tessera tessera_backends)

add_custom_target(bundle
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSTRIP=${CMAKE_STRIP} -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
    DEPENDS tessera
    COMMENT "Packing tessera-bundle")
