# What the dev-asan and dev-tsan presets need beyond their compiler flags.

# These check the sizes and files of a release, or run only NVIDIA's compiler.
get_directory_property(tests TESTS)
list(FILTER tests INCLUDE REGEX "^(bundle|nvrtc|includes)$")
set_tests_properties(${tests} PROPERTIES LABELS unsanitized)

# These are targets in every build, so that clang-tidy finds them.
add_library(asan_bridge OBJECT EXCLUDE_FROM_ALL support/asan_bridge.cpp)
add_library(tsan_clone OBJECT EXCLUDE_FROM_ALL support/tsan_clone.cpp)
add_library(tsan_bridge OBJECT EXCLUDE_FROM_ALL support/tsan_bridge.cpp)
target_link_libraries(tsan_bridge PRIVATE Qt6::Core)
target_compile_options(tsan_bridge PRIVATE -fno-sanitize=thread)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    foreach(library tessera_test_support tessera_models)
        if(TARGET ${library})
            target_link_libraries(${library} INTERFACE $<TARGET_OBJECTS:asan_bridge>)
            add_dependencies(${library} asan_bridge)
        endif()
    endforeach()
endif()

# A sanitizer calls dlopen in the library's place, so the program's own search path would come before the stand-ins.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    target_link_options(tessera PRIVATE LINKER:--enable-new-dtags)
endif()

# Thrust's headers bind references to null pointers, as tags that are never read.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*undefined" AND TARGET tessera_thrust)
    target_compile_options(tessera_thrust PRIVATE -fno-sanitize=null)
    target_compile_options(tessera_thrust_on_host PRIVATE -fno-sanitize=null)
endif()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    target_link_libraries(tessera_test_support INTERFACE $<TARGET_OBJECTS:tsan_clone>)
    add_dependencies(tessera_test_support tsan_clone)
    if(TESSERA_GUI)
        target_link_libraries(tessera_models INTERFACE $<TARGET_OBJECTS:tsan_bridge> $<TARGET_OBJECTS:tsan_clone>)
        add_dependencies(tessera_models tsan_bridge tsan_clone)
    endif()
    if(TARGET tessera_thrust) # its threads are oneTBB's, whose order the sanitizer cannot see either
        target_compile_options(tessera_thrust PRIVATE -fno-sanitize=thread)
        target_compile_options(tessera_thrust_on_host PRIVATE -fno-sanitize=thread)
    endif()
endif()
