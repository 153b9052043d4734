target_sources(tessera_core PRIVATE
    analysis.cpp
    array_benchmarks.cpp
    array_checks.cpp
    bandwidth.cpp
    benchmark.cpp
    compare.cpp
    experiments.cpp
    map_benchmarks.cpp
    plain_series.cpp
    report.cpp
    run.cpp
    self_check.cpp
    sparse_benchmark.cpp
    sparse_checks.cpp
    taylor_benchmark.cpp)
