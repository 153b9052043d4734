#include "core/io/archive/unpacking.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/base/limits.h"
#include "core/io/archive/archives.h"
#include "core/io/archive/compression.h"
#include "core/io/array/npz.h"
#include "core/io/array/variables.h"
#include "core/io/data_formats.h"
#include "core/io/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

void takeOver(PlainFile& file, std::string bytes)
{
    const auto owner = std::make_shared<std::string>(std::move(bytes));
    file.bytes = *owner;
    file.owner = owner;
}

// Reads a regular file into memory that an array can take over. Fails if it is not as its size promised.
bool readAligned(PlainFile& file, const Progress& progress)
{
    constexpr std::size_t bytesInAPiece = 16 << 20;
    std::error_code irregular;
    const std::size_t size = fs::file_size(file.path, irregular);
    if (irregular)
        return false;
    if (size > bytesInAPiece && size > availableMemory())
        throw LimitError(
            fmt::format("the file is too large for memory: it takes {:.1f} GB, and {:.1f} GB are free",
                        1e-9 * size, 1e-9 * availableMemory()),
            "Split it into parts.", file.path.string());
    file.owner = allocateHostMemory(size);
    char* memory = static_cast<char*>(file.owner.get());
    file.bytes = {memory, size};
    std::ifstream stream(file.path, std::ios::binary);
    for (std::size_t done = 0; stream && done < size; done += bytesInAPiece) {
        progress.check();
        stream.read(memory + done, std::min(bytesInAPiece, size - done));
    }
    return stream && stream.peek() == std::ifstream::traits_type::eof() && !stream.bad();
}

void refuseForeignPacking(const PlainFile& file)
{
    for (const auto& [start, name] : {std::pair{"\x28\xB5\x2F\xFD", "zstd"}, {"7z\xBC\xAF", "7-Zip"}})
        if (file.bytes.starts_with(start))
            throw ParseError(file.path, 0, fmt::format("the file is packed with {}", name),
                             "Unpack it first, or pack it with gzip, bzip2 or xz.");
}

bool hasSparseExtension(const fs::path& name)
{
    return formatOfExtension(name, [](const DataFormat& format) {
               return format.holds != DataFormat::Holds::Array;
           }) != nullptr;
}

std::string stemOf(const ArchiveMember& member)
{
    return withoutCompression(member.name).stem().string();
}

std::string listOfMembers(const std::vector<ArchiveMember>& members)
{
    std::vector<std::string> names;
    names.reserve(members.size());
    for (const ArchiveMember& member : members)
        names.push_back(fs::path(member.name).filename().string());
    return listOfNames(names);
}

// The member that has this path, name or stem, if it is the only one.
std::optional<std::size_t> memberNamed(const std::vector<ArchiveMember>& members, const std::string& name)
{
    const auto matches = [&](const ArchiveMember& member) {
        return member.name == name || fs::path(member.name).filename() == name || stemOf(member) == name;
    };
    if (name.empty() || std::ranges::count_if(members, matches) != 1)
        return std::nullopt;
    return std::ranges::find_if(members, matches) - members.begin();
}

// The SuiteSparse collection has NAME/NAME.mtx, with NAME_b.mtx, NAME_coord.mtx and the like beside it.
std::size_t mainMember(const PlainFile& file, const std::vector<ArchiveMember>& members)
{
    std::vector<std::size_t> candidates;
    for (std::size_t k = 0; k < members.size(); ++k)
        if (members.size() == 1 || hasSparseExtension(withoutCompression(members[k].name)))
            candidates.push_back(k);
    if (candidates.empty())
        throw ParseError(file.path, 0, "the archive holds several files: " + listOfMembers(members),
                         "Name one, as in FILE:NAME. Save a spreadsheet as CSV.");
    const std::size_t shortest =
        *std::ranges::min_element(candidates, {}, [&](std::size_t k) { return stemOf(members[k]).size(); });
    const std::string stem = stemOf(members[shortest]);
    for (const std::size_t k : candidates)
        if (k != shortest && !stemOf(members[k]).starts_with(stem + "_"))
            throw ParseError(file.path, 0, "the archive holds several matrices: " + listOfMembers(members),
                             "Name one, as in FILE:NAME.");
    for (const std::size_t k : candidates)
        if (file.wanted.kind == Wanted::Kind::Sides && stemOf(members[k]) == stem + "_b")
            return k;
    return shortest;
}

// Removes the member to read from the list, and notes the others unless the user named it.
ArchiveMember takeMember(PlainFile& file, std::vector<ArchiveMember> members)
{
    std::erase_if(members, [](const ArchiveMember& member) { // macOS adds ._NAME and .DS_Store
        return fs::path(member.name).filename().string().starts_with('.');
    });
    if (members.empty())
        throw ParseError(file.path, 0, "the archive is empty", "Download or pack the file again.");
    if (const std::optional<std::size_t> named = memberNamed(members, file.wanted.name)) {
        file.wanted.name.clear();
        return members[*named];
    }
    if (!file.wanted.name.empty() && members.size() > 1)
        throw ParseError(file.path, 0, "no one file of the archive is named " + quote(file.wanted.name),
                         "It holds " + listOfMembers(members) + ".");
    const std::optional<std::size_t> hinted = memberNamed(members, file.wanted.hint);
    const auto place =
        members.begin() + static_cast<std::ptrdiff_t>(hinted ? *hinted : mainMember(file, members));
    ArchiveMember chosen = *place;
    members.erase(place);
    if (members.empty())
        return chosen;
    std::string note =
        fmt::format("{}: {} is read, and not {}.", file.path.string(),
                    quote(fs::path(chosen.name).lexically_normal().string()), listOfMembers(members));
    if (file.wanted.kind == Wanted::Kind::Matrix &&
        std::ranges::count(members, stemOf(chosen) + "_b", stemOf) > 0)
        note += " Give the archive with `rhs` too, to use its right-hand side.";
    file.notes.push_back(std::move(note));
    return chosen;
}

fs::path pathOfMember(const fs::path& archive, const ArchiveMember& member)
{
    std::string name = fs::path(member.name).relative_path().lexically_normal().string();
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' '; }, ' ');
    return archive / name;
}

// Returns whether there was a layer to take off.
bool unpackOnce(PlainFile& file, const Progress& progress)
{
    if (const std::optional<Compression> compression = compressionOf(file.bytes)) {
        takeOver(file,
                 decompress(file.path, file.bytes, *compression, unpackedLimit(file.bytes.size()), progress));
        if (const fs::path inner = withoutCompression(file.path);
            inner != file.path && !looksLikeTar(file.bytes))
            file.path /= inner.filename();
    } else if (looksLikeZip(file.bytes) || looksLikeTar(file.bytes)) {
        std::vector<ArchiveMember> members = listArchive(file.path, file.bytes);
        if (looksLikeZip(file.bytes) && isNpz(members))
            return false;
        const ArchiveMember member = takeMember(file, std::move(members));
        takeOver(file, member.read(progress));
        file.path = pathOfMember(file.path, member);
    } else {
        return false;
    }
    return true;
}

} // namespace

PlainFile unpack(PlainFile file, const Progress& progress)
{
    for (int layers = 0; unpackOnce(file, progress);)
        if (++layers > limits::archiveNesting)
            throw ParseError(file.path, 0, "archives are nested too deeply", "Unpack the file first.");
    refuseForeignPacking(file);
    if (!file.wanted.name.empty() && !holdsVariables(file))
        throw ParseError(file.path, 0, "the file has no part named " + quote(file.wanted.name),
                         "Only archives, .npz and .mat files have named parts.");
    return file;
}

PlainFile readPlainFile(const fs::path& path, Wanted wanted, const Progress& progress)
{
    PlainFile file{.path = fileOfInput(path), .bytes = {}, .wanted = std::move(wanted)};
    if (file.path != path)
        file.wanted.name = path.string().substr(file.path.string().size() + 1);
    // An array of NumPy's needs no second copy, so it may fill more of the memory.
    if (extensionOf(file.path) != ".npy" || !readAligned(file, progress))
        takeOver(file, readFile(file.path));
    return unpack(std::move(file), progress);
}

fs::path withoutCompression(const fs::path& name)
{
    const std::string extension = extensionOf(name);
    const bool compressed = extension == ".gz" || extension == ".bz2" || extension == ".xz";
    return compressed ? name.parent_path() / name.stem() : name;
}

std::string listOfNames(const std::vector<std::string>& names)
{
    constexpr std::size_t most = 6;
    std::string list;
    for (std::size_t k = 0; k < std::min(most, names.size()); ++k)
        list += (k > 0 ? ", " : "") + quote(names[k]);
    return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

} // namespace tessera::io
