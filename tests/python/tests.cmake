function(tessera_register_python_test name file)
    set(window $<$<BOOL:${TESSERA_GUI}>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tessera-gui>)
    tessera_register_test(python_${name} "${python};${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file}_test.py"
        PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/python-cache
        TESSERA_PROGRAM=$<TARGET_FILE:tessera> TESSERA_GUI_PROGRAM=${window} TESSERA_DUMP_KERNELS= ${ARGN})
endfunction()

get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/python DEFINITION Python_EXECUTABLE)
foreach(name standard transforms memory jobs process libraries dask manual)
    tessera_register_python_test(${name} ${name})
endforeach()
if(CUDA_FOUND)
    tessera_register_python_test(on_cuda_stand_in cuda LD_LIBRARY_PATH=${stand_ins} TESSERA_CACHE_DIR=)
endif()
