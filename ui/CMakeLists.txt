set(CMAKE_AUTOMOC ON)

# The models know no widgets, so tests can link them alone.
add_library(tessera_models STATIC
    models/array_files.cpp
    models/array_table.cpp
    models/arrays_model.cpp
    models/body_inputs.cpp
    models/body_model.cpp
    models/body_result.cpp
    models/body_scene.cpp
    models/body_state.cpp
    models/coefficient_table.cpp
    models/colour_map.cpp
    models/fractal.cpp
    models/fractal_model.cpp
    models/job_runner.cpp
    models/lesson.cpp
    models/lesson_run.cpp
    models/named_table.cpp
    models/plot_data.cpp
    models/presentation.cpp
    models/raster.cpp
    models/scripts.cpp
    models/sparse_model.cpp
    models/sparse_picture.cpp
    models/sparse_plots.cpp
    models/sparse_results.cpp
    models/taylor_inputs.cpp
    models/taylor_model.cpp
    models/taylor_pictures.cpp
    models/taylor_result.cpp
    models/ticks.cpp)
target_link_libraries(tessera_models PUBLIC tessera_core Qt6::Gui)
set(resources
    examples/central_limit.tsr
    examples/classifier.tsr
    examples/covariance.tsr
    examples/filters.tsr
    examples/heat.tsr
    examples/life.tsr
    examples/rmse.tsr
    examples/scaling.tsr
    examples/tetrahedra.csv
    examples/triangles.csv
    fractal/escape_time.tsr
    icons/tessera.svg
    lessons/fusion.md
    lessons/moments.md
    lessons/norm.md
    lessons/pivoting.md
    lessons/reductions.md
    lessons/transfers.md)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/resources/)
qt_add_resources(tessera_models resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

add_library(tessera_ui STATIC
    main_window.cpp
    pages/arrays_page.cpp
    pages/body_controls.cpp
    pages/body_page.cpp
    pages/data_panel.cpp
    pages/factor_numbers.cpp
    pages/fractal_page.cpp
    pages/kernel_panel.cpp
    pages/lessons_page.cpp
    pages/page.cpp
    pages/page_kinds.cpp
    pages/result_view.cpp
    pages/script_page.cpp
    pages/sparse_controls.cpp
    pages/sparse_page.cpp
    pages/sparse_views.cpp
    pages/taylor_controls.cpp
    pages/taylor_page.cpp
    pages/taylor_views.cpp
    plots/chart.cpp
    plots/colour_bar.cpp
    plots/labelled_axis.cpp
    plots/overlay.cpp
    plots/phase_chart.cpp
    plots/plot_export.cpp
    plots/plot_widget.cpp
    views/body_frame.cpp
    views/body_overlay.cpp
    views/body_renderer.cpp
    views/body_view.cpp
    views/fractal_view.cpp
    views/lesson_text.cpp
    views/simplex_view.cpp
    views/surface.cpp
    views/surface_renderer.cpp
    views/surface_view.cpp
    widgets/banner.cpp
    widgets/choosers.cpp
    widgets/dial_panel.cpp
    widgets/dialogs.cpp
    widgets/job_bar.cpp
    widgets/number_table.cpp
    widgets/script_completer.cpp
    widgets/script_editor.cpp
    widgets/script_highlighter.cpp
    widgets/script_panel.cpp
    widgets/slider_panel.cpp
    widgets/view_bar.cpp)
target_link_libraries(tessera_ui PUBLIC tessera_models Qt6::Widgets PRIVATE Qt6::Charts Qt6::OpenGL Qt6::Svg)

tessera_unify(tessera_models)
tessera_unify(tessera_ui)
