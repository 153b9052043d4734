find_package(TBB REQUIRED)
find_package(FastFloat REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# Shared, so that the programs and the back-end modules have one copy of its types.
add_library(tessera_core SHARED
    base/error.cpp
    base/files.cpp
    base/host.cpp
    base/rows.cpp
    base/simplex_set.cpp
    base/text.cpp
    lang/domain.cpp
    lang/lexer.cpp
    lang/parser.cpp
    lang/source.cpp
    kernel/arithmetic.cpp
    kernel/builder.cpp
    kernel/interpreter.cpp
    kernel/ir.cpp
    kernel/simplify.cpp
    kernel/source_emitter.cpp
    device/device.cpp
    device/disk_cache.cpp
    device/host_device.cpp
    device/registry.cpp
    device/shared_library.cpp
    taylor/builtins.cpp
    taylor/collector.cpp
    taylor/formula.cpp
    taylor/functions.cpp
    taylor/geometry.cpp
    taylor/graph.cpp
    taylor/job.cpp
    taylor/mgf.cpp
    taylor/monomials.cpp
    taylor/parts.cpp
    taylor/pipeline.cpp
    taylor/plan.cpp
    taylor/quantity.cpp
    taylor/routines.cpp
    taylor/scalars.cpp
    taylor/series.cpp
    taylor/settings_text.cpp
    taylor/summary.cpp
    taylor/tape.cpp
    taylor/tensor.cpp
    io/csv_writer.cpp
    io/json.cpp
    io/npy.cpp
    io/row_file.cpp
    io/simplex_table.cpp
    io/simplices.cpp
    io/table_reader.cpp
    bench/benchmark.cpp
    bench/compare.cpp
    bench/plain_series.cpp
    bench/report.cpp
    bench/self_check.cpp
    bench/taylor_benchmark.cpp)
set_target_properties(tessera_core PROPERTIES OUTPUT_NAME tessera BUILD_RPATH $ORIGIN)
target_include_directories(tessera_core PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_options(tessera_core PRIVATE -fno-semantic-interposition)
set_source_files_properties(base/host.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
target_link_libraries(tessera_core
    PUBLIC fmt::fmt
    PRIVATE TBB::tbb FastFloat::fast_float nlohmann_json::nlohmann_json ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
