#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tessera::test {

struct HostCompilation {
    std::string image; // empty if the source does not compile
    std::string log;
};

/// Compiles CUDA source with the host's compiler.
HostCompilation compileForHost(const std::string& source);

/// An entry point in an image. A block's threads take turns between barriers.
class HostKernel {
public:
    struct Parameter {
        std::size_t size;
        bool pointer;
    };

    /// Throws std::runtime_error unless the image came from compileForHost().
    static std::shared_ptr<void> load(const void* image);

    /// Nothing if the library has no such function that is declared extern "C".
    static std::optional<HostKernel> find(const std::shared_ptr<void>& library, const std::string& name);

    const std::vector<Parameter>& parameters() const { return parameters_; }

    /// The size of its `extern __shared__` array, as the emitter's comment gives it.
    unsigned sharedBytes() const;

    /// One launch at a time, in the whole process.
    void launch(unsigned blocks, unsigned threads, void** arguments) const;

private:
    std::shared_ptr<void> library_;
    void (*enter_)(void**) = nullptr;
    std::vector<Parameter> parameters_;
};

} // namespace tessera::test
