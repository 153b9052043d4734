#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tessera {

/// A library loaded at run time, with its symbols kept private. It is never unloaded: drivers and
/// compilers leave threads and exit handlers behind.
class SharedLibrary {
public:
    /// Loads the first candidate that opens. Throws DeviceError with `remedy` if none does.
    SharedLibrary(const std::vector<std::string>& candidates, std::string remedy);

    /// Null if the library has no such symbol.
    void* find(const char* name) const;

    /// Throws DeviceError if the library has no such function.
    template <class Function>
    void bind(Function*& function, const char* name) const
    {
        function = reinterpret_cast<Function*>(require(name));
    }

    /// The file that holds the code or data at `address`.
    static std::filesystem::path fileOf(const void* address);

private:
    void* require(const char* name) const;

    void* handle_ = nullptr;
    std::string remedy_;
};

} // namespace tessera
