tessera_add_test(ui/models tessera_models)
foreach(name plot window workspace all_pages taylor_page body_page sparse_page arrays_page fractal_page
        machine_pages lessons_page undo)
    tessera_add_test(ui/${name} tessera_ui)
    target_compile_definitions(${name}_test PRIVATE TESSERA_GUI_PROGRAM="$<TARGET_FILE:tessera-gui>")
    add_dependencies(${name}_test tessera-gui)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
endforeach()

if(CUDA_FOUND)
    add_dependencies(window_test stand_ins)
    tessera_register_test(devices_page_on_cuda_stand_in "machine_pages_test;aStandInGpuIsWatchedThroughNvml"
        LD_LIBRARY_PATH=${stand_ins} TESSERA_TEST_STAND_IN=1)
    set_tests_properties(devices_page_on_cuda_stand_in PROPERTIES RESOURCE_LOCK display)
endif()
