target_sources(tessera_core PRIVATE
    device.cpp
    disk_cache.cpp
    facts.cpp
    handover.cpp
    host_device.cpp
    host_routines.cpp
    monitor.cpp
    nvml.cpp
    registry.cpp
    shared_library.cpp)
