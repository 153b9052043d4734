#pragma once

#include "core/base/progress.h"

#include <memory>
#include <vector>

/// The way from a file's name to its plain bytes, through compression and archives.
namespace tessera::io {

/// What to take from a file that holds several things.
struct Wanted {
    enum class Kind { Array, Matrix, Sides };

    Kind kind = Kind::Array;
    std::string name{}; // as in FILE:NAME, which must be there
    std::string hint{}; // a name to prefer, if it is there
};

/// A file without its packing. An .npz or .mat file stays whole.
struct PlainFile {
    std::filesystem::path path; // for messages, with the extension of the contents: a.csv.gz/a.csv
    std::string_view bytes;
    std::shared_ptr<void> owner{}; // of the bytes, unless the caller is
    Wanted wanted{};
    std::vector<std::string> notes{}; // what was left out
};

/// Those of the files that unpack() opens, with blanks between.
constexpr std::string_view packedExtensions = ".gz .bz2 .xz .zip .tar .tgz";

/// Takes off gzip, bzip2, xz, tar and zip. Throws ParseError or LimitError.
PlainFile unpack(PlainFile file, const Progress& progress);

/// Reads a file and unpacks it. The path may end in :NAME, unless a file has that whole name.
PlainFile readPlainFile(const std::filesystem::path& path, Wanted wanted, const Progress& progress);

/// The name without a final .gz, .bz2 or .xz.
std::filesystem::path withoutCompression(const std::filesystem::path& name);

/// Some names in quotes, for a message.
std::string listOfNames(const std::vector<std::string>& names);

} // namespace tessera::io
