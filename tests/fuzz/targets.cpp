#include "tests/fuzz/targets.h"

#include "core/base/finite.h"
#include "core/bench/run.h"
#include "core/io/array/npz.h"
#include "core/io/matrix/harwell_boeing.h"
#include "core/io/matrix/matrix_market.h"
#include "core/io/mesh/formats.h"
#include "core/io/simplices.h"
#include "core/lang/loop_names.h"
#include "core/lang/parser.h"
#include "core/taylor/settings_text.h"
#include "ui/common/file_content.h"
#include "ui/common/workspace.h"
#include "ui/pages/lessons/lesson.h"

#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace tessera::fuzz {
namespace {

void require(bool holds, std::string_view promise)
{
    if (!holds)
        throw std::logic_error("broken promise: " + std::string(promise));
}

// A file must not be able to steer the terminal that shows a message about it.
void checkMessage(const std::string& message)
{
    require(!message.empty() && std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
            "a message is one line of text, unlike " + message);
}

template <class Parse>
void attempt(Verdict& verdict, Parse parse)
{
    try {
        parse();
        verdict.accepted = true;
    } catch (const Error& error) {
        checkMessage(error.what());
        verdict.refusals.append(error.what()).push_back('\n');
    }
}

void check(const io::LoadedArray& loaded)
{
    std::ranges::for_each(loaded.notes, checkMessage);
    const HostArray& array = loaded.array;
    if (array.size() > 0) { // the sanitizers see whether the memory is there
        array.at(0);
        array.at(array.size() - 1);
    }
    if (array.dtype() == DType::Bool)
        require(std::ranges::all_of(std::span(static_cast<const char*>(array.memory().get()), array.bytes()),
                                    [](unsigned char byte) { return byte <= 1; }),
                "a bool is 0 or 1");
}

void check(const io::LoadedMatrix& loaded)
{
    std::ranges::for_each(loaded.notes, checkMessage);
    const HostArray& values = loaded.matrix.values();
    require(allFinite({static_cast<const double*>(values.memory().get()), values.bytes() / sizeof(double)}),
            "every value is finite");
}

void check(const io::LoadedSimplices& loaded)
{
    std::ranges::for_each(loaded.notes, checkMessage);
    try {
        loaded.simplices.validate();
    } catch (const Error& error) {
        require(false, error.what());
    }
    require(allFinite(loaded.simplices.coordinates), "every coordinate is finite");
}

void check(const io::LoadedMesh& loaded)
{
    std::ranges::for_each(loaded.notes, checkMessage);
    const mesh::Mesh& mesh = loaded.mesh;
    require(mesh.size() > 0 && mesh.cells.size() % mesh.shape.vertices == 0, "there are whole simplices");
    require(mesh.shape.vertices <= mesh.shape.dimension + 1, "the simplices fit in their space");
    require(std::ranges::max(mesh.cells) < mesh.pointCount(), "every corner is a point");
    require(allFinite(mesh.points), "every coordinate is finite");
    for (const io::CellColumn& column : loaded.pointData)
        require(column.values.size() <= mesh.pointCount(), "every value belongs to a point");
}

std::filesystem::path saved(const Input& input, const char* name, std::string_view bytes)
{
    std::filesystem::path path = input.scratch / name;
    std::filesystem::remove(path); // truncating a file makes ext4 write it out
    require(std::ofstream(path, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush().good(),
            "the scratch folder takes files");
    return path;
}

// Removes the text up to the first `mark`, and the mark, and returns that text.
std::string_view takeUpTo(std::string_view& text, std::string_view mark)
{
    const std::string_view taken = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), taken.size() + mark.size()));
    return taken;
}

std::uint32_t checksumOf(std::string_view bytes)
{
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Few mutations would get past a checksum, so these two repair them.
std::string withPngChecksums(std::string_view bytes)
{
    std::string png(bytes);
    for (std::size_t at = 8, length = 0; at + 12 <= png.size(); at += length + 12) {
        length = 0;
        for (const unsigned char byte : bytes.substr(at, 4))
            length = length << 8 | byte;
        if (length > png.size() - at - 12)
            break;
        const std::uint32_t checksum = checksumOf(bytes.substr(at + 4, length + 4));
        for (int k = 0; k < 4; ++k)
            png[at + 8 + length + k] = static_cast<char>(checksum >> (24 - 8 * k));
    }
    return png;
}

std::string withTarChecksums(std::string_view bytes)
{
    std::string tar(bytes);
    for (std::size_t at = 0; at + 512 <= tar.size(); at += 512) {
        if (bytes.substr(at + 257, 5) != "ustar")
            continue;
        tar.replace(at + 148, 8, 8, ' ');
        unsigned sum = 0;
        for (const unsigned char byte : std::string_view(tar).substr(at, 512))
            sum += byte;
        std::snprintf(&tar[at + 148], 8, "%06o", sum);
    }
    return tar;
}

void fuzzScript(const Input& in, Verdict& verdict)
{
    const lang::Source source{std::string(in.bytes)};
    attempt(verdict, [&] {
        for (const lang::Statement& statement : lang::parse(source))
            if (statement.kind == lang::Statement::Kind::For)
                lang::namesIn(statement);
    });
    std::map<std::string, double> parameters;
    std::vector<std::string> columns;
    if (in.dimension == 1)
        attempt(verdict, [&] { require(allFinite(taylor::parsePoint(in.bytes)), "a point is finite"); });
    else if (in.dimension == 2)
        attempt(verdict, [&] { taylor::parseParameters(in.bytes, parameters); });
    else if (in.dimension == 3)
        attempt(verdict, [&] { taylor::parseColumns(in.bytes, columns); });
    else if (in.dimension == 4)
        attempt(verdict, [&] { taylor::parseShard(in.bytes); });
}

void readAsSimplices(const char* name, const Input& in, Verdict& verdict)
{
    attempt(verdict, [&] { check(io::parseSimplices(name, in.bytes, in.dimension, {}, in.options)); });
}

void readAsArray(const char* name, const Input& in, Verdict& verdict)
{
    attempt(verdict, [&] { check(io::parseArray(name, in.bytes, {}, in.options)); });
}

void readAsMatrix(const char* name, const Input& in, Verdict& verdict)
{
    attempt(verdict, [&] { check(io::parseMatrix(name, in.bytes, {}, in.options)); });
}

void readAsMesh(const char* name, const Input& in, Verdict& verdict)
{
    const auto pointData = in.dimension % 2 == 0 ? io::PointData::Keep : io::PointData::Skip;
    attempt(verdict, [&] { check(*io::meshfile::parse(name, in.bytes, in.dimension, {}, pointData)); });
}

void fuzzTable(const Input& in, Verdict& verdict)
{
    readAsSimplices("a.csv", in, verdict);
    readAsArray("a.csv", in, verdict);
    readAsMatrix("a.csv", in, verdict);
    if (in.bytes.find_first_of("[{;") != std::string_view::npos)
        attempt(verdict, [&] { check(io::parseTypedMatrix(in.bytes)); });
}

void fuzzJson(const Input& in, Verdict& verdict)
{
    if (in.bytes.find("\"results\"") != std::string_view::npos)
        return attempt(verdict, [&] { bench::readRun(saved(in, "run.json", in.bytes)); });
    if (in.bytes.find("\"pages\"") != std::string_view::npos)
        return attempt(verdict, [&] { ui::readWorkspace(saved(in, "a.tessera", in.bytes).c_str()); });
    readAsSimplices("a.json", in, verdict);
    readAsArray("a.json", in, verdict);
}

void fuzzBinaryArray(const Input& in, Verdict& verdict)
{
    if (in.bytes.starts_with("\x89PNG"))
        return attempt(verdict, [&] { check(io::parseArray("a.png", withPngChecksums(in.bytes))); });
    readAsSimplices("a.npy", in, verdict);
    readAsArray("a.npy", in, verdict);
}

void fuzzHarwellBoeing(const Input& in, Verdict& verdict)
{
    readAsMatrix("a.rb", in, verdict);
    attempt(verdict, [&] { check(io::parseHarwellBoeing("a.rb", in.bytes, true, {})); });
}

// "@@NAME@@BYTES@@NAME@@BYTES" stands for the members of an .npz file, so that mutations reach inside them.
void fuzzArchive(const Input& in, Verdict& verdict)
{
    if (!in.bytes.starts_with("@@")) {
        const std::string bytes = withTarChecksums(in.bytes);
        if (in.dimension != 0)
            return attempt(verdict, [&] { check(io::readRightHandSide(saved(in, "b", bytes))); });
        attempt(verdict, [&] { check(io::parseArray("a", bytes)); });
        return attempt(verdict, [&] { check(io::parseMatrix("a", bytes)); });
    }
    std::vector<io::ArchiveMember> members;
    for (std::string_view rest = in.bytes.substr(2); !rest.empty();) {
        const std::string name(takeUpTo(rest, "@@"));
        const std::string_view stored = takeUpTo(rest, "@@");
        members.push_back({name, [stored](const Progress&) { return std::string(stored); }});
    }
    attempt(verdict, [&] { check(io::parseSparseNpz("a.npz", members, {})); });
}

// Every reader takes a compressed file, and one of named arrays.
void readAsAnything(const char* name, const Input& in, Verdict& verdict)
{
    if (in.dimension != 0)
        return attempt(verdict, [&] { check(io::readRightHandSide(saved(in, name, in.bytes))); });
    readAsSimplices(name, in, verdict);
    readAsArray(name, in, verdict);
    readAsMatrix(name, in, verdict);
}

// A large polygon is hard to reach as text. With a dimension of 7, every two bytes are a
// corner of one.
void fuzzObj(const Input& in, Verdict& verdict)
{
    if (in.dimension != 7)
        return readAsMesh("a.obj", in, verdict);
    std::string text;
    std::string face = "f";
    for (std::size_t k = 1; 2 * k <= in.bytes.size(); ++k) {
        text += "v " + std::to_string(in.bytes[2 * k - 2]) + ' ' + std::to_string(in.bytes[2 * k - 1]) + '\n';
        face += ' ' + std::to_string(k);
    }
    readAsMesh("a.obj", {text + face, in.scratch}, verdict);
}

// A form feed parts the .node file from the .ele file.
void fuzzTetgen(const Input& in, Verdict& verdict)
{
    std::string_view cells = in.bytes;
    const std::string_view nodes = takeUpTo(cells, "\f");
    saved(in, "a.ele", cells);
    attempt(verdict, [&] { check(*io::meshfile::parse(in.scratch / "a.node", nodes, in.dimension, {})); });
}

// The window also looks into a dropped file to choose its page, which must never throw.
void fuzzLesson(const Input& in, Verdict& verdict)
{
    const QString file = saved(in, "dropped", in.bytes).c_str();
    attempt(verdict, [&] { ui::parseLesson(file, ui::readLessonText(file)); });
    if (in.dimension != 0)
        ui::pagesSuiting(file);
}

constexpr Target table[] = {
    {"script", fuzzScript},
    {"table", fuzzTable},
    {"json", fuzzJson},
    {"npy_png", fuzzBinaryArray},
    {"matrix_market", [](const Input& in, Verdict& verdict) { readAsMatrix("a.mtx", in, verdict); }},
    {"harwell_boeing", fuzzHarwellBoeing},
    {"archive", fuzzArchive},
    {"compressed", [](const Input& in, Verdict& verdict) { readAsAnything("a.xz", in, verdict); }},
    {"npz", [](const Input& in, Verdict& verdict) { readAsAnything("a.npz", in, verdict); }},
    {"matlab", [](const Input& in, Verdict& verdict) { readAsAnything("a.mat", in, verdict); }},
    {"lesson", fuzzLesson},
    {"gmsh", [](const Input& in, Verdict& verdict) { readAsMesh("a.msh", in, verdict); }},
    {"medit", [](const Input& in, Verdict& verdict) { readAsMesh("a.mesh", in, verdict); }},
    {"obj", fuzzObj},
    {"off", [](const Input& in, Verdict& verdict) { readAsMesh("a.off", in, verdict); }},
    {"ply", [](const Input& in, Verdict& verdict) { readAsMesh("a.ply", in, verdict); }},
    {"stl", [](const Input& in, Verdict& verdict) { readAsMesh("a.stl", in, verdict); }},
    {"tetgen", fuzzTetgen},
    {"vtk", [](const Input& in, Verdict& verdict) { readAsMesh("a.vtk", in, verdict); }},
    {"vtk_xml", [](const Input& in, Verdict& verdict) { readAsMesh("a.vtu", in, verdict); }}};

} // namespace

std::span<const Target> targets()
{
    return table;
}

const Target* findTarget(std::string_view name)
{
    const Target* found = std::ranges::find(table, name, &Target::name);
    return found == std::end(table) ? nullptr : found;
}

Verdict feed(const Target& target, std::string_view bytes, const std::filesystem::path& scratch)
{
    Input input{bytes, scratch};
    if (bytes.size() >= 3 && bytes[0] == 1) {
        constexpr std::optional<bool> answers[] = {std::nullopt, true, false, std::nullopt};
        const unsigned first = static_cast<unsigned char>(bytes[1]);
        const unsigned second = static_cast<unsigned char>(bytes[2]);
        input.bytes.remove_prefix(3);
        input.dimension = static_cast<int>(first & 7);
        input.options = {.separator = "\0,;\t |:/"[first >> 3 & 7],
                         .decimal = "\0.,"[first >> 6],
                         .header = answers[second & 3],
                         .indexColumn = answers[second >> 2 & 3],
                         .skipLines = second >> 4 & 3};
    }
    Verdict verdict;
    target.parse(input, verdict);
    return verdict;
}

} // namespace tessera::fuzz
