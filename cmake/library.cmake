# Tessera::tessera, which other projects link. It shows them the same headers from a build as when installed:
# the public ones, in include/tessera, and `supporting_headers`, which those include.

set(pending array.h eigen.h io.h sparse.h taylor.h tessera.h)
list(TRANSFORM pending PREPEND include/tessera/)
set(supporting_headers)
while(pending)
    list(POP_FRONT pending header)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${PROJECT_SOURCE_DIR}/${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(REMOVE_ITEM included ${supporting_headers})
    list(APPEND supporting_headers ${included})
    list(APPEND pending ${included})
endwhile()

file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/detail)
foreach(header IN LISTS supporting_headers)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/detail/${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/detail/${header} SYMBOLIC)
endforeach()

add_library(tessera_library INTERFACE)
add_library(Tessera::tessera ALIAS tessera_library)
target_compile_features(tessera_library INTERFACE cxx_std_20)
target_include_directories(tessera_library INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/detail>)
target_link_libraries(tessera_library INTERFACE $<LINK_ONLY:tessera_core>)
add_dependencies(tessera_library tessera_backends)
set_target_properties(tessera_library PROPERTIES EXPORT_NAME tessera)

# Source stays compatible for good, but the layout of a class may change with the minor version.
set_target_properties(tessera_core PROPERTIES
    EXPORT_NAME shared_library SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
