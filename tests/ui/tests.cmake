tessera_add_test_program(ui_tests ui/main.cpp tessera_ui)
target_compile_definitions(ui_tests PRIVATE TESSERA_GUI_PROGRAM="$<TARGET_FILE:tessera-gui>")
add_dependencies(ui_tests tessera-gui)

# Each has a display of its own, since a window that opens takes the keyboard from the others.
set(display 200)
macro(tessera_register_window_test name arguments)
    math(EXPR display "${display} + 5")
    tessera_register_test(${name} "xvfb-run;-a;-n;${display};-s;-screen 0 1920x1200x24;$<TARGET_FILE:ui_tests>;${arguments}"
        ${ARGN})
endmacro()

foreach(name undo all_pages machine_pages plot window workspace taylor_page body_page sparse_page arrays_page
        fractal_page lessons_page functions_page figures animation ambiguous_table body_looks sparse_fill taylor_rows)
    target_sources(ui_tests PRIVATE ui/${name}_test.cpp)
    tessera_register_window_test(${name} ${name})
endforeach()
tessera_unify(ui_tests)

# This links no widgets, as the models must not.
tessera_add_test_program(model_tests core/main.cpp tessera_models ZLIB::ZLIB)
target_sources(model_tests PRIVATE ui/models_test.cpp)
tessera_register_test(models "model_tests;models")

if(CUDA_FOUND)
    add_dependencies(ui_tests stand_ins)
    tessera_register_window_test(devices_page_on_cuda_stand_in "machine_pages;aStandInGpuIsWatchedThroughNvml"
        LD_LIBRARY_PATH=${stand_ins} TESSERA_TEST_STAND_IN=1)
endif()
