target_sources(tessera_array PRIVATE
    calls.cpp
    compiled.cpp
    functions.cpp
    job_functions.cpp
    sparse_functions.cpp
    ${PROJECT_SOURCE_DIR}/bindings/c/tessera.cpp)
target_sources(tessera_core PRIVATE fixed_point_sum.cpp)
target_link_libraries(tessera_array PRIVATE nlohmann_json::nlohmann_json)
