#pragma once

#include "core/base/files.h"
#include "core/base/rows.h"
#include "core/io/archive/unpacking.h"
#include "core/io/array/dense_array.h"
#include "core/io/array/variables.h"
#include "core/io/simplices.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

/// The one table of the formats of arrays, matrices and simplices. Meshes have their own.
namespace tessera::io {

/// What a file is read as. Several may be joined by `|`.
enum Uses { AsArray = 1, AsMatrix = 2, AsSimplices = 4, AsAnything = 7 };

constexpr Uses operator|(Uses a, Uses b)
{
    return static_cast<Uses>(int{a} | int{b});
}

struct Reading;

/// What a writer writes to. The path is for messages.
struct Writing {
    const std::filesystem::path& path;
    Output& output;
    const Progress& progress;
};

/// A format is one of these in a file of its own, and an entry in the table of data_formats.cpp.
struct DataFormat {
    enum class Holds {
        Array,     // its extension is enough to choose it, if no format knows the contents
        Matrix,    // likewise, but only where a matrix is wanted
        Variables, // named arrays and matrices. Its extension is never enough
    };

    /// With blanks between. The first is the one that is written, and others may be patterns, as in a shell.
    std::string_view extensions;
    Uses uses; // whatever gives an array gives a dense matrix too
    Holds holds = Holds::Array;
    bool text = false; // so its functions are given UTF-8
    bool (*recognises)(const std::filesystem::path& path, std::string_view bytes) = nullptr;
    LoadedNumbers (*read)(const Reading& in) = nullptr;

    // A format may leave out any of the rest.

    /// Without this, simplices are made of the array that read() gives.
    LoadedSimplices (*readSimplices)(const Reading& in, int dimension) = nullptr;
    /// Returns notes on what was assumed.
    std::vector<std::string> (*writeArray)(const Writing& out, const HostArray& array) = nullptr;
    void (*writeMatrix)(Output& output, const sparse::Matrix& matrix, const Progress& progress) = nullptr;
    std::unique_ptr<RowSink> (*writeRows)(Output& output, int threads) = nullptr;
};

/// Text that is in no other format.
extern const DataFormat tableFormat;

/// A file with its format. Binary formats are tried before text, and in each contents before extensions.
struct Reading {
    /// The arguments must outlive this. Throws ParseError for binary data in no known format.
    Reading(const PlainFile& plain, Uses wanted, const Progress& watcher, const TableOptions& settings);
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;

    /// What the format's reader gives, followed by the file's own notes.
    LoadedNumbers numbers() const;

    const PlainFile& file;
    const std::filesystem::path& path;
    Uses use;
    const Progress& progress;
    const TableOptions& options;
    std::string_view bytes; // decoded, if the format is text
    const DataFormat* format = nullptr;

private:
    std::string decoded_;
};

using FormatTest = std::function<bool(const DataFormat&)>;

/// The first format that passes the test and recognises the bytes, or null.
const DataFormat* formatOfContents(const std::filesystem::path& path, std::string_view bytes,
                                   const FormatTest& test);

/// The first format that passes the test and has the name's extension, or null.
const DataFormat* formatOfExtension(const std::filesystem::path& name, const FormatTest& test);

/// The format to write, of those that pass the test. Throws InputError, which lists their extensions and then
/// `another` that the caller writes itself.
const DataFormat& outputFormat(const std::filesystem::path& path, const FormatTest& test,
                               std::string_view another = {});

/// The extensions, each with its dot, of the formats that have all these uses, and of packed files.
std::vector<std::string> dataExtensions(Uses uses);

/// The simplices of an array of two or three axes. `dimension` is 0 unless the user gave one, and
/// messages number the simplices from `first`. Throws
/// ParseError.
SimplexSet simplicesOfArray(const std::filesystem::path& path, DenseArray array, std::size_t dimension,
                            std::size_t first = 0);

} // namespace tessera::io
