# Puts lib/tessera/lapack.so into the build: the OpenBLAS that SciPy builds, since Debian's knows no recent processor.
# Sets `lapack_library` to that file.
set(TESSERA_LAPACK "" CACHE FILEPATH "A shared library with BLAS and LAPACK, to take in place of SciPy's OpenBLAS")
set(openblas_release 0.3.34.481.8)

set(source ${TESSERA_LAPACK})
if(NOT source)
    set(folder ${PROJECT_BINARY_DIR}/openblas-${openblas_release})
    set(source ${folder}/scipy_openblas32/lib/libscipy_openblas.so)
    if(NOT EXISTS ${source})
        find_program(TESSERA_PIP NAMES pip3 pip)
        execute_process(COMMAND ${TESSERA_PIP} download --quiet --disable-pip-version-check --no-deps
            --only-binary :all: --dest ${folder} scipy-openblas32==${openblas_release} RESULT_VARIABLE failed)
        if(failed)
            message(FATAL_ERROR "pip could not download OpenBLAS. Install python3-pip, or name a library of your own, "
                "as in -DTESSERA_LAPACK=/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/liblapack.so.3")
        endif()
        file(GLOB wheel ${folder}/*.whl)
        file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder})
    endif()
endif()

set(lapack_library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tessera/lapack.so)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tessera)
file(COPY_FILE ${source} ${lapack_library} ONLY_IF_DIFFERENT)
