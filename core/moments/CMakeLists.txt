target_sources(tessera_core PRIVATE
    moment_series.cpp
    moments.cpp
    moments_text.cpp
    principal_axes.cpp)
