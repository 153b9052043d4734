#include "core/io/array/matlab/matlab.h"

#include "core/base/files.h"
#include "core/io/array/matlab/screening.h"
#include "core/io/data_formats.h"

#include <unistd.h>

#include <cstdlib>

namespace tessera::io {
namespace {

// matio and HDF5 open files by name, and ours may have come from an archive or a pipe.
class TemporaryCopy {
public:
    explicit TemporaryCopy(const std::filesystem::path& path)
    {
        std::error_code absent;
        const std::filesystem::path folder = std::filesystem::temp_directory_path(absent);
        name_ = folder / "tessera-XXXXXX";
        descriptor_ = absent ? -1 : ::mkstemp(name_.data());
        if (descriptor_ < 0)
            throw FileError(path, "a MATLAB file is read through a temporary copy, and none can be made",
                            "Set TMPDIR to a folder that you may write in.");
    }

    TemporaryCopy(const TemporaryCopy&) = delete;
    TemporaryCopy& operator=(const TemporaryCopy&) = delete;

    ~TemporaryCopy()
    {
        ::close(descriptor_);
        ::unlink(name_.c_str());
    }

    void write(std::string_view bytes) { DescriptorOutput(descriptor_, name_).write(bytes); }
    const std::string& name() const { return name_; }

private:
    std::string name_;
    int descriptor_ = -1;
};

} // namespace

bool looksLikeMatlab(const std::filesystem::path& path, std::string_view bytes)
{
    using namespace std::string_view_literals;
    if (matlabVersionOf(bytes) != MatlabVersion::Four)
        return true;
    if (bytes.starts_with("MATLAB ") && bytes.substr(0, 20).find("MAT-file") != std::string_view::npos)
        return true; // cut short within its header
    // The first four bytes are a small number, in either byte order. Text is also saved as .mat.
    return extensionOf(path) == ".mat" && bytes.size() >= 4 &&
           (bytes.starts_with("\0\0"sv) || bytes.substr(2, 2) == "\0\0"sv);
}

std::vector<Variable> listMatlab(const std::filesystem::path& path, std::string_view bytes,
                                 const Progress& progress)
{
    const MatlabModule& module = matlabModule(path);
    TemporaryCopy copy(path);
    std::vector<std::string> others;
    const MatlabVersion version = matlabVersionOf(bytes);
    if (version == MatlabVersion::Four)
        screenVersion4(path, bytes);
    if (version == MatlabVersion::Five)
        others = screenVersion5(
            path, bytes, [&](std::string_view piece) { copy.write(piece); }, progress);
    else
        copy.write(bytes);
    std::vector<Variable> variables = module.list(path, copy.name());
    for (std::string& name : others)
        variables.push_back({std::move(name)});
    return variables;
}

namespace {

// MATLAB gives even a number two axes. Only a matrix has use for those of length 1.
LoadedNumbers readMatlabFile(const Reading& in)
{
    const Wanted::Kind kind = in.file.wanted.kind;
    LoadedNumbers numbers = readWanted(in.file, listMatlab(in.path, in.bytes, in.progress));
    auto* dense = std::get_if<LoadedArray>(&numbers);
    if (dense && kind != Wanted::Kind::Matrix && dense->array.rank() == 2) {
        Shape shape = dense->array.shape();
        std::erase(shape, 1);
        if (shape.empty() && kind == Wanted::Kind::Sides)
            shape = {1};
        dense->array = HostArray(dense->array.dtype(), shape, dense->array.memory());
    }
    return numbers;
}

} // namespace

extern const DataFormat matlabFormat{.extensions = ".mat",
                                     .uses = AsAnything,
                                     .holds = DataFormat::Holds::Variables,
                                     .recognises = looksLikeMatlab,
                                     .read = readMatlabFile};

} // namespace tessera::io
