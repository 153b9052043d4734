target_sources(tessera_core PRIVATE
    buffer_pool.cpp
    device.cpp
    disk_cache.cpp
    facts.cpp
    handover.cpp
    host_device.cpp
    host_routines.cpp
    line_kernels.cpp
    monitor.cpp
    nvml.cpp
    offload.cpp
    pace.cpp
    registry.cpp
    relay.cpp
    shared_library.cpp)
