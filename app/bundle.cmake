# Packs the terminal program, its modules but for matlab, and the libraries that they need, for a
# server that has nothing but the C and C++ runtimes and perhaps CUDA. Takes BUILD, the build tree, LIBRARY, its
# libtessera, the programs CC and STRIP, and SYSTEM, the folder of the system's libraries.

cmake_minimum_required(VERSION 3.25)
set(bundle ${BUILD}/tessera-bundle)
file(GLOB modules ${BUILD}/lib/tessera/*.so)
list(FILTER modules EXCLUDE REGEX "/matlab\\.so$") # matio brings in HDF5, curl and GnuTLS
file(GLOB own_libraries ${LIBRARY} ${BUILD}/lib/libtessera_cuda_thrust.so)

file(REMOVE_RECURSE ${bundle})
file(COPY ${BUILD}/bin/tessera DESTINATION ${bundle}/bin)
file(COPY ${own_libraries} DESTINATION ${bundle}/lib)
file(COPY ${modules} DESTINATION ${bundle}/lib/tessera)
file(GLOB_RECURSE own ${bundle}/*)
list(FILTER own EXCLUDE REGEX "/lapack\\.so$") # stripping can spoil a library from a wheel
execute_process(COMMAND ${STRIP} ${own} COMMAND_ERROR_IS_FATAL ANY)

# SuiteSparse asks for the system's LAPACK, which takes 10 MB with its Fortran runtime. It calls only these routines.
if(EXISTS ${SYSTEM}/liblapack_pic.a AND EXISTS ${SYSTEM}/blas/libblas.so.3)
    file(COPY_FILE ${SYSTEM}/blas/libblas.so.3 ${bundle}/lib/libblas.so.3)
    foreach(name larf larfb larfg larft potrf)
        list(APPEND routines -Wl,-u,d${name}_,-u,z${name}_)
    endforeach()
    execute_process(COMMAND ${CC} -shared -o liblapack.so.3 -Wl,-soname,liblapack.so.3,--no-undefined ${routines}
        -Wl,--no-as-needed libblas.so.3 ${SYSTEM}/liblapack_pic.a -lm
        WORKING_DIRECTORY ${bundle}/lib COMMAND_ERROR_IS_FATAL ANY)
    set(present "^lib(blas|lapack)\\.so")
endif()

file(GET_RUNTIME_DEPENDENCIES
    MODULES ${own} ${bundle}/lib/tessera/lapack.so
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s|tessera)\\.so" ${present}
    RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${bundle}/lib/${name})
endforeach()

execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf tessera-bundle.tar.gz tessera-bundle
    WORKING_DIRECTORY ${BUILD} COMMAND_ERROR_IS_FATAL ANY)
