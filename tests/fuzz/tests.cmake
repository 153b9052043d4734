tessera_add_test(fuzz/parsers tessera_models ZLIB::ZLIB)
target_sources(parsers_test PRIVATE fuzz/targets.cpp)

# Only tests/fuzz/run links this. It is compiled here so that warnings and the linter cover it.
add_library(fuzz_entry OBJECT fuzz/entry.cpp)
target_link_libraries(fuzz_entry PRIVATE tessera_core)
