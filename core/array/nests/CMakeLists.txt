target_sources(tessera_array PRIVATE
    elementwise.cpp
    functions.cpp
    nest.cpp
    strip.cpp
    subscripts.cpp
    sweeps.cpp
    variable.cpp)
