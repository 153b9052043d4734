target_sources(tessera_core PRIVATE
    device.cpp
    disk_cache.cpp
    host_device.cpp
    registry.cpp
    shared_library.cpp)
