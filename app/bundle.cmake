# Packs the terminal program, its modules but for opencl, and the libraries that they need, for a server
# that has nothing but the C and C++ runtimes and perhaps CUDA. Takes BUILD, the build tree, and STRIP.

cmake_minimum_required(VERSION 3.25)
set(bundle ${BUILD}/tessera-bundle)
file(GLOB modules ${BUILD}/lib/tessera/*.so)
list(FILTER modules EXCLUDE REGEX "/opencl\\.so$")
file(GLOB own_libraries ${BUILD}/lib/libtessera.so ${BUILD}/lib/libtessera_cuda_thrust.so)

file(REMOVE_RECURSE ${bundle})
file(COPY ${BUILD}/bin/tessera DESTINATION ${bundle}/bin)
file(COPY ${own_libraries} DESTINATION ${bundle}/lib)
file(COPY ${modules} DESTINATION ${bundle}/lib/tessera)
file(GLOB_RECURSE own ${bundle}/*)
execute_process(COMMAND ${STRIP} ${own} COMMAND_ERROR_IS_FATAL ANY)

file(GET_RUNTIME_DEPENDENCIES
    MODULES ${own}
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s|tessera)\\.so"
    RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${bundle}/lib/${name})
endforeach()

execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf tessera-bundle.tar.gz tessera-bundle
    WORKING_DIRECTORY ${BUILD} COMMAND_ERROR_IS_FATAL ANY)
