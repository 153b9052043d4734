#include "core/io/array/npz.h"

#include "core/io/array/npy.h"
#include "core/io/data_formats.h"
#include "core/io/matrix/matrix_entries.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io {
namespace {

const ArchiveMember* npzMember(const std::vector<ArchiveMember>& members, const std::string& key)
{
    const auto found = std::ranges::find(members, key + ".npy", &ArchiveMember::name);
    return found == members.end() ? nullptr : &*found;
}

class NpzReader {
public:
    NpzReader(const std::filesystem::path& path, const std::vector<ArchiveMember>& members,
              const Progress& progress)
        : path_(path), members_(members), progress_(progress)
    {
    }

    LoadedMatrix read()
    {
        const std::string format = formatName();
        if (format != "csr" && format != "csc" && format != "bsr" && format != "coo" && format != "dia")
            fail("the sparse format " + quote(format) + " is none of csr, csc, coo, dia and bsr");
        const std::vector<std::int64_t> shape = integers("shape");
        if (shape.empty() || shape.size() > 2 || std::ranges::min(shape) < 0)
            fail(fmt::format("an array of shape {} is not a matrix", describe(shape)));
        vector_ = shape.size() == 1;
        rows_ = shape[0];
        columns_ = vector_ ? 1 : shape[1];
        MatrixEntries entries(path_, 0, rows_, columns_, 0);
        data_ = array("data");
        if (data_.rank() != (format == "bsr" ? 3 : format == "dia" ? 2 : 1))
            fail(fmt::format("'data' of shape {} does not fit the format {}", describe(data_.shape()),
                             format));
        sparse::requireRoom(rows_, columns_, data_.size());
        entries.reserve(data_.size(), isComplex(data_.dtype()));
        if (format == "coo")
            readCoordinates(entries);
        else if (format == "dia")
            readDiagonals(entries);
        else
            readCompressed(entries, format == "csc" || vector_);
        return entries.finish();
    }

private:
    [[noreturn]] void fail(std::string cause) const
    {
        throw ParseError(path_, 0, std::move(cause), "Save the matrix again with scipy.sparse.save_npz.");
    }

    std::string bytes(const std::string& key) const
    {
        const ArchiveMember* member = npzMember(members_, key);
        if (!member)
            fail("the file has no array " + quote(key));
        return member->read(progress_);
    }

    HostArray array(const std::string& key) const
    {
        return parseTypedNpy(path_ / (key + ".npy"), bytes(key), nullptr, {progress_.cancelled, {}});
    }

    std::vector<std::int64_t> integers(const std::string& key) const
    {
        const HostArray stored = array(key);
        if (isInexact(stored.dtype()) && stored.size() > 0)
            fail(quote(key) + " does not hold integers");
        return withDType(stored.dtype(), [&]<class T>(T) {
            if constexpr (std::is_integral_v<T>)
                return std::vector<std::int64_t>(stored.elements<T>().begin(), stored.elements<T>().end());
            else
                return std::vector<std::int64_t>();
        });
    }

    // A string of bytes or of UTF-32 follows the header, which ends in a line feed. Files that people put
    // together with numpy.savez often lack it.
    std::string formatName() const
    {
        if (!npzMember(members_, "format") && !npzMember(members_, "indptr"))
            return "coo";
        if (!npzMember(members_, "format"))
            fail("the file has no array 'format' to say whether it is csr or csc");
        std::string text = bytes("format");
        text.erase(0, text.rfind('\n') + 1);
        std::erase(text, '\0');
        return text;
    }

    void requireLength(std::string_view key, std::int64_t found, std::int64_t expected) const
    {
        if (found != expected)
            fail(fmt::format("too {} entries in '{}': {} are needed, and it has {}",
                             found < expected ? "few" : "many", key, expected, found));
    }

    void add(MatrixEntries& entries, int i, int j, std::int64_t position) const
    {
        constexpr std::int64_t entriesBetweenReports = 1 << 18;
        if (position % entriesBetweenReports == 0)
            progress_.report(static_cast<double>(position) / data_.size());
        entries.add(i, j, data_.at(position), 0);
    }

    void readCoordinates(MatrixEntries& entries) const
    {
        const std::int64_t count = data_.size();
        const bool together = npzMember(members_, "coords") != nullptr;
        std::vector<std::int64_t> indices = integers(together ? "coords" : "row");
        requireLength(together ? "coords" : "row", std::ssize(indices),
                      together && !vector_ ? 2 * count : count);
        if (!together) {
            const std::vector<std::int64_t> columns = integers("col");
            requireLength("col", std::ssize(columns), count);
            indices.insert(vector_ ? indices.begin() : indices.end(), columns.begin(), columns.end());
        }
        for (std::int64_t k = 0; k < count; ++k)
            add(entries, entries.row(indices[k], 0, 0),
                vector_ ? 0 : entries.column(indices[count + k], 0, 0), k);
    }

    // data[d, j] is A[j - offsets[d], j]. As in SciPy, a zero is padding.
    void readDiagonals(MatrixEntries& entries) const
    {
        const std::vector<std::int64_t> offsets = integers("offsets");
        requireLength("offsets", std::ssize(offsets), data_.shape()[0]);
        const std::int64_t length = data_.shape()[1];
        for (std::int64_t d = 0; d < std::ssize(offsets); ++d) {
            const std::int64_t offset = std::clamp(offsets[d], -rows_, columns_);
            for (std::int64_t j = std::max<std::int64_t>(offset, 0);
                 j < std::min({length, columns_, rows_ + offset}); ++j)
                if (data_.at(d * length + j) != 0.0)
                    add(entries, static_cast<int>(j - offset), static_cast<int>(j), d * length + j);
        }
    }

    // csr and csc are bsr with blocks of one entry.
    void readCompressed(MatrixEntries& entries, bool byColumns) const
    {
        const std::int64_t height = data_.rank() == 3 ? data_.shape()[1] : 1;
        const std::int64_t width = data_.rank() == 3 ? data_.shape()[2] : 1;
        if (height == 0 || width == 0 || rows_ % height != 0 || columns_ % width != 0)
            fail(fmt::format("blocks of {} by {} do not tile a matrix of {} by {}", height, width, rows_,
                             columns_));
        const std::vector<std::int64_t> starts = integers("indptr");
        const std::vector<std::int64_t> indices = integers("indices");
        requireLength("indptr", std::ssize(starts), (byColumns ? columns_ : rows_ / height) + 1);
        requireLength("data", data_.shape()[0], std::ssize(indices));
        if (starts.front() != 0 || !std::ranges::is_sorted(starts))
            fail("'indptr' has an index out of order: it must rise from 0");
        if (starts.back() > std::ssize(indices))
            requireLength("indices", std::ssize(indices), starts.back());
        for (std::int64_t outer = 0; outer + 1 < std::ssize(starts); ++outer)
            for (std::int64_t k = starts[outer]; k < starts[outer + 1]; ++k) {
                const std::int64_t top = byColumns ? entries.row(indices[k], 0, 0) : outer * height;
                const std::int64_t left = byColumns ? outer : entries.column(indices[k], 0, 0) * width;
                for (std::int64_t e = 0; e < height * width; ++e)
                    add(entries, entries.row(top + e / width, 0, 0), entries.column(left + e % width, 0, 0),
                        k * height * width + e);
            }
    }

    const std::filesystem::path& path_;
    const std::vector<ArchiveMember>& members_;
    const Progress& progress_;
    bool vector_ = false;
    std::int64_t rows_ = 0;
    std::int64_t columns_ = 0;
    HostArray data_;
};

} // namespace

bool isNpz(const std::vector<ArchiveMember>& members)
{
    return !members.empty() && std::ranges::all_of(members, [](const ArchiveMember& member) {
        return member.name.ends_with(".npy");
    });
}

std::vector<Variable> listNpz(const std::filesystem::path& path, const std::vector<ArchiveMember>& members,
                              const Progress& progress)
{
    std::vector<Variable> variables;
    for (const ArchiveMember& member : members) {
        std::string name = member.name.substr(0, member.name.rfind('.'));
        std::ranges::replace_if(
            name, [](unsigned char c) { return c < ' '; }, ' ');
        const auto read = [&path, &member, &progress, name] {
            return LoadedArray{parseTypedNpy(path / std::filesystem::path(name + ".npy").relative_path(),
                                             member.read(progress), nullptr, progress)};
        };
        variables.push_back({name, read});
    }
    return variables;
}

bool holdsSparseNpz(const std::vector<ArchiveMember>& members)
{
    const auto has = [&](const char* key) { return npzMember(members, key) != nullptr; };
    return has("shape") && (has("format") || has("indptr") || has("row") || has("coords"));
}

LoadedMatrix parseSparseNpz(const std::filesystem::path& path, const std::vector<ArchiveMember>& members,
                            const Progress& progress)
{
    return NpzReader(path, members, progress).read();
}

namespace {

LoadedNumbers readNpzFile(const Reading& in)
{
    const std::vector<ArchiveMember> members = listArchive(in.path, in.bytes);
    if (in.file.wanted.name.empty() && holdsSparseNpz(members))
        return parseSparseNpz(in.path, members, in.progress);
    return readWanted(in.file, listNpz(in.path, members, in.progress));
}

} // namespace

// Any other zip file has been unpacked by now.
extern const DataFormat npzFormat{
    .extensions = ".npz",
    .uses = AsAnything,
    .holds = DataFormat::Holds::Variables,
    .recognises = [](const std::filesystem::path&, std::string_view bytes) { return looksLikeZip(bytes); },
    .read = readNpzFile};

} // namespace tessera::io
