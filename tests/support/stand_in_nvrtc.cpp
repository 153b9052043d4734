// A stand-in for libnvrtc, whose "machine code" is the source itself. The stand-in driver compiles that.

#include <cuda.h>
#include <nvrtc.h>

#include <string>

namespace {

std::string& sourceOf(nvrtcProgram program)
{
    return *reinterpret_cast<std::string*>(program);
}

nvrtcResult give(std::size_t* place, std::size_t size)
{
    *place = size;
    return NVRTC_SUCCESS;
}

} // namespace

const char* nvrtcGetErrorString(nvrtcResult)
{
    return "stand-in error";
}

nvrtcResult nvrtcVersion(int* major, int* minor)
{
    *major = CUDA_VERSION / 1000;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count)
{
    *count = 2;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures)
{
    architectures[0] = 75;
    architectures[1] = 90;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int,
                               const char* const*, const char* const*)
{
    *program = reinterpret_cast<nvrtcProgram>(new std::string(source));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program)
{
    delete &sourceOf(*program);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram, int count, const char* const* options)
{
    return count > 0 && std::string(options[0]) == "--gpu-architecture=sm_90" ? NVRTC_SUCCESS
                                                                              : NVRTC_ERROR_INVALID_OPTION;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size)
{
    return give(size, sourceOf(program).size());
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code)
{
    sourceOf(program).copy(code, std::string::npos);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, std::size_t* size)
{
    return give(size, 1);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char* log)
{
    *log = '\0';
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram, std::size_t*)
{
    return NVRTC_ERROR_INVALID_PROGRAM;
}
nvrtcResult nvrtcGetPTX(nvrtcProgram, char*)
{
    return NVRTC_ERROR_INVALID_PROGRAM;
}
