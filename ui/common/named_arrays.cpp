#include "ui/common/named_arrays.h"

#include "core/base/files.h"
#include "core/io/array/matlab/matlab.h"
#include "core/io/array/npz.h"

namespace tessera::ui {
namespace {

QStringList namesOfNumbers(const std::vector<io::Variable>& variables)
{
    QStringList names;
    for (const io::Variable& variable : variables)
        if (variable.read)
            names.append(QString::fromStdString(variable.name));
    return names.size() > 1 ? names : QStringList();
}

} // namespace

QStringList namesOfArraysIn(const QString& file, const Progress& progress)
{
    const std::filesystem::path path = file.toStdString();
    const std::string extension = extensionOf(io::withoutCompression(path));
    if ((extension != ".npz" && extension != ".mat") || !io::looksLikePackedFile(path))
        return {};
    try {
        const io::PlainFile plain = io::readPlainFile(path, {}, progress);
        if (!io::holdsVariables(plain))
            return {};
        if (!io::looksLikeZip(plain.bytes))
            return namesOfNumbers(io::listMatlab(plain.path, plain.bytes, progress));
        const std::vector<io::ArchiveMember> members = io::listArchive(plain.path, plain.bytes);
        return io::holdsSparseNpz(members) ? QStringList()
                                           : namesOfNumbers(io::listNpz(plain.path, members, progress));
    } catch (const std::exception&) {
        progress.check();
        return {};
    }
}

} // namespace tessera::ui
