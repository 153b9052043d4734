target_sources(tessera_array PRIVATE
    collector.cpp
    direction.cpp
    formula.cpp
    formula_environment.cpp
    function_list.cpp
    graphs.cpp
    job.cpp
    preview.cpp
    settings_text.cpp
    summary.cpp)
