target_sources(tessera_core PRIVATE
    benchmark.cpp
    compare.cpp
    plain_series.cpp
    report.cpp
    self_check.cpp
    taylor_benchmark.cpp)
