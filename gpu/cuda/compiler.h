#pragma once

#include <nvrtc.h>

#include <string>
#include <vector>

namespace tessera::cuda {

/// NVRTC, loaded at run time. It needs no GPU. An architecture is a number such as 90 for sm_90.
class Compiler {
public:
    /// The emitter writes out its fused multiply-adds. A user's source gets NVRTC's default, which fuses.
    enum class Author { Emitter, User };

    /// Throws DeviceError if the library is absent.
    Compiler();

    /// Such as 13000 for 13.0, as the driver counts.
    int version() const { return version_; }
    int oldestArchitecture() const { return architectures_.front(); }

    /// Machine code, or PTX for the driver to finish if the architecture is newer than this compiler.
    std::string compile(const std::string& source, int architecture, Author author = Author::Emitter,
                        std::vector<const char*> options = {}) const;

private:
    void check(nvrtcResult status) const;

    decltype(&nvrtcGetErrorString) errorString_;
    decltype(&nvrtcCreateProgram) create_;
    decltype(&nvrtcDestroyProgram) destroy_;
    decltype(&nvrtcCompileProgram) compile_;

    // A result of compiling, which is fetched in two calls.
    struct Product {
        decltype(&nvrtcGetPTXSize) size;
        decltype(&nvrtcGetPTX) contents;
    };
    std::string fetch(const Product& product, nvrtcProgram program) const;

    Product log_;
    Product cubin_;
    Product ptx_;
    int version_;
    std::vector<int> architectures_;
};

} // namespace tessera::cuda
