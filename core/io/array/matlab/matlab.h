#pragma once

#include "core/io/array/variables.h"

/// MATLAB's .mat files, which matio reads. Each `path` is for messages.
namespace tessera::io {

/// Version 4 has no signature, so it also needs the extension.
bool looksLikeMatlab(const std::filesystem::path& path, std::string_view bytes);

/// The variables of a file, and the fields of its structures, as in Problem.A.
std::vector<Variable> listMatlab(const std::filesystem::path& path, std::string_view bytes,
                                 const Progress& progress);

/// What the matlab module offers. It is a module because matio brings in HDF5 and some thirty more libraries.
struct MatlabModule {
    /// As listMatlab(), from a file on disk that may be removed as soon as this returns.
    std::vector<Variable> (*list)(const std::filesystem::path& path, const std::filesystem::path& file);
};

/// Loads the module when it is first needed. Throws FileError if this copy of Tessera lacks it.
const MatlabModule& matlabModule(const std::filesystem::path& path);

} // namespace tessera::io

/// The module's entry point.
extern "C" const tessera::io::MatlabModule* tesseraMatlab();
