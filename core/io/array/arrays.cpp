#include "core/io/array/arrays.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/io/array/variables.h"
#include "core/io/data_formats.h"
#include "core/io/matrix/matrix_entries.h"

namespace tessera::io {
namespace {

// With more entries than that, dense arithmetic is as fast.
bool isWorthKeepingSparse(const sparse::Matrix& a)
{
    return a.rows() > 1 && a.columns() > 1 && 4.0 * a.entries() < 1.0 * a.rows() * a.columns();
}

LoadedNumbers parseAnyFormat(const PlainFile& file, const Progress& progress, const TableOptions& options,
                             bool dense)
{
    if (trim(file.bytes).empty())
        throw ParseError(file.path, 0, "the file is empty", "Give it at least one number.");
    try {
        LoadedNumbers loaded = Reading(file, AsArray, progress, options).numbers();
        if (const auto* listed = std::get_if<LoadedMatrix>(&loaded);
            listed && (dense || !isWorthKeepingSparse(listed->matrix)))
            return arrayOfMatrix(*listed);
        return loaded;
    } catch (const LimitError& error) {
        throw LimitError(error.cause(), error.remedy(), file.path.string());
    }
}

bool writesAnyArray(const DataFormat& format)
{
    return format.writeArray && format.holds != DataFormat::Holds::Matrix;
}

} // namespace

LoadedArray readArray(const std::filesystem::path& path, const Progress& progress,
                      const TableOptions& options, const std::string& name)
{
    return std::get<LoadedArray>(
        parseAnyFormat(readPlainFile(path, {.hint = name}, progress), progress, options, true));
}

LoadedNumbers readNumbers(const std::filesystem::path& path, const Progress& progress,
                          const TableOptions& options, const std::string& name)
{
    return parseAnyFormat(readPlainFile(path, {.hint = name}, progress), progress, options, false);
}

LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes, const Progress& progress,
                       const TableOptions& options)
{
    return std::get<LoadedArray>(parseAnyFormat(unpack({path, bytes}, progress), progress, options, true));
}

void checkArrayExtension(const std::filesystem::path& path)
{
    outputFormat(path, writesAnyArray);
}

std::vector<std::string> writeArray(const std::filesystem::path& path, const HostArray& array,
                                    const Progress& progress)
{
    const DataFormat& format = outputFormat(path, writesAnyArray);
    AtomicFile file(path);
    std::vector<std::string> notes = format.writeArray({path, file, progress}, array);
    file.commit();
    return notes;
}

} // namespace tessera::io
