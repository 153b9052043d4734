#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tessera::test {

/// CUDA source compiled by the host's compiler. A block's threads take turns between barriers.
class HostKernel {
public:
    struct Parameter {
        std::size_t size;
        bool pointer;
    };

    /// Throws std::runtime_error if it does not compile.
    explicit HostKernel(const std::string& source);

    const std::vector<Parameter>& parameters() const { return parameters_; }

    /// One launch at a time, in the whole process.
    void launch(unsigned blocks, unsigned threads, void** arguments) const;

private:
    void* library_;
    std::vector<Parameter> parameters_;
};

} // namespace tessera::test
