target_sources(tessera_core PRIVATE
    array_benchmarks.cpp
    array_checks.cpp
    benchmark.cpp
    compare.cpp
    experiments.cpp
    plain_series.cpp
    report.cpp
    self_check.cpp
    sparse_benchmark.cpp
    sparse_checks.cpp
    taylor_benchmark.cpp)
