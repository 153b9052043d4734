# What `cmake --install` copies. Each file finds the others relative to itself, so the result can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# One search path serves the build tree and the installed one. To rewrite it on installing, CMake would pad
# it with empty entries, which the loader takes for the current folder.
function(tessera_install_binary target destination)
    set(search_path ${ARGN})
    list(REMOVE_DUPLICATES search_path)
    set_target_properties(${target} PROPERTIES
        INSTALL_RPATH "${search_path}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    if(target STREQUAL tessera_core)
        set(export EXPORT Tessera)
    endif()
    install(TARGETS ${target} ${export} DESTINATION ${destination})
endfunction()

function(tessera_install_program name)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    tessera_install_binary(${name} ${CMAKE_INSTALL_BINDIR} $ORIGIN/../lib $ORIGIN/${libraries})
    install(FILES resources/desktop/completion.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name})
    install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/manual.cmake]])
        install_manual([[$<TARGET_FILE:${name}>]] [[${PROJECT_SOURCE_DIR}/resources/desktop/${name}.1.in]]
            ${PROJECT_VERSION} [[${CMAKE_INSTALL_MANDIR}/man1]])")
endfunction()

tessera_install_program(tessera)
tessera_install_binary(tessera_core ${CMAKE_INSTALL_LIBDIR} $ORIGIN)
install(FILES ${lapack_library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tessera)
get_target_property(modules tessera_backends MANUALLY_ADDED_DEPENDENCIES)
foreach(module IN LISTS modules)
    if(module STREQUAL tessera_cuda_thrust) # not a back end: the cuda one loads it by its name
        tessera_install_binary(${module} ${CMAKE_INSTALL_LIBDIR})
    else()
        tessera_install_binary(${module} ${CMAKE_INSTALL_LIBDIR}/tessera $ORIGIN/..)
    endif()
endforeach()

if(TESSERA_GUI)
    tessera_install_program(tessera-gui)
    install(FILES resources/desktop/tessera-gui.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES resources/desktop/tessera.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
    install(FILES resources/icons/tessera.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

install(DIRECTORY resources/examples/ examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tessera/examples
    USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
install(DIRECTORY bindings/julia DESTINATION ${CMAKE_INSTALL_DATADIR}/tessera)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tessera)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tessera PATTERN make EXCLUDE)

set(detail_folder ${CMAKE_INSTALL_INCLUDEDIR}/tessera/detail)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(header IN LISTS supporting_headers)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${detail_folder}/${folder})
endforeach()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tessera)
install(TARGETS tessera_library EXPORT Tessera INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${detail_folder})
install(EXPORT Tessera NAMESPACE Tessera:: FILE TesseraTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(TesseraConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TesseraConfig.cmake ${PROJECT_BINARY_DIR}/TesseraConfigVersion.cmake
    DESTINATION ${package_folder})
