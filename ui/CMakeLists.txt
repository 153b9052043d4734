set(CMAKE_AUTOMOC ON)

# The models know no widgets, so tests can link them alone.
add_library(tessera_models STATIC
    models/coefficient_table.cpp
    models/job_runner.cpp
    models/plot_data.cpp
    models/taylor_model.cpp
    models/taylor_result.cpp)
target_link_libraries(tessera_models PUBLIC tessera_core Qt6::Core)
qt_add_resources(tessera_models resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES
    ${PROJECT_SOURCE_DIR}/resources/examples/tetrahedra.csv
    ${PROJECT_SOURCE_DIR}/resources/examples/triangles.csv
    ${PROJECT_SOURCE_DIR}/resources/icons/tessera.svg)

add_library(tessera_ui STATIC
    main_window.cpp
    pages/taylor_controls.cpp
    pages/taylor_page.cpp
    plots/chart.cpp
    plots/plot_export.cpp
    plots/plot_widget.cpp
    widgets/banner.cpp
    widgets/dialogs.cpp
    widgets/job_bar.cpp
    widgets/script_editor.cpp)
target_link_libraries(tessera_ui PUBLIC tessera_models Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)
