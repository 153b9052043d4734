# Compiles the target's sources in groups from one part, such as core/io. Most of the time of the compiler and of clang-tidy
# goes into headers, which a group reads once. So names in unnamed namespaces must differ within a part.
function(tessera_unify target)
    if(NOT TESSERA_UNITY)
        return()
    endif()
    set(files_in_a_group 14)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes each source of a group for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(REGEX MATCH "^(ui|core/array/nests|core/script/loops|[^/]*(/[^/]*)?)" folder "${folder}")
        string(MAKE_C_IDENTIFIER ${folder} folder)
        math(EXPR group "(0${seen_${folder}}) / ${files_in_a_group}")
        math(EXPR seen_${folder} "0${seen_${folder}} + 1")
        # Clang's analyser looks into included sources only from a file with this word in its name.
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder}_${group})
    endforeach()
endfunction()
