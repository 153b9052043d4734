target_sources(model_tests PRIVATE fuzz/parsers_test.cpp fuzz/targets.cpp)
tessera_register_test(parsers "model_tests;parsers")

# Only tests/fuzz/run links this. It is compiled here so that warnings and the linter cover it.
add_library(fuzz_entry OBJECT fuzz/entry.cpp)
target_link_libraries(fuzz_entry PRIVATE tessera_core)
