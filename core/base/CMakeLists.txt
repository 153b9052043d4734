target_sources(tessera_core PRIVATE
    error.cpp
    files.cpp
    finite.cpp
    host.cpp
    host_array.cpp
    rows.cpp
    simplex_set.cpp
    text.cpp)
