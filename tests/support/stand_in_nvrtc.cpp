// A stand-in for libnvrtc, whose machine code is the host's. The stand-in driver runs that.

#include "tests/support/host_kernel.h"

#include <cuda.h>
#include <nvrtc.h>

#include <string>

namespace {

struct Program {
    std::string source;
    tessera::test::HostCompilation compiled{};
};

Program& programOf(nvrtcProgram program)
{
    return *reinterpret_cast<Program*>(program);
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
    *program = reinterpret_cast<nvrtcProgram>(new Program{source});
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program)
{
    delete &programOf(*program);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char* const* options)
{
    if (count == 0 || std::string(options[0]) != "--gpu-architecture=sm_90")
        return NVRTC_ERROR_INVALID_OPTION;
    Program& program = programOf(handle);
    program.compiled = tessera::test::compileForHost(program.source);
    return program.compiled.image.empty() ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size)
{
    return give(size, programOf(program).compiled.image.size());
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code)
{
    programOf(program).compiled.image.copy(code, std::string::npos);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size)
{
    return give(size, programOf(program).compiled.log.size() + 1);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log)
{
    log[programOf(program).compiled.log.copy(log, std::string::npos)] = '\0';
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
