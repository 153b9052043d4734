#include "ui/common/file_content.h"

#include "core/base/text.h"
#include "core/base/timings.h"
#include "core/bench/run.h"
#include "core/io/array/arrays.h"
#include "core/io/array/json.h"
#include "core/io/array/npy.h"
#include "core/io/array/variables.h"
#include "core/io/inputs.h"
#include "core/io/matrix/harwell_boeing.h"
#include "core/io/matrix/matrices.h"
#include "core/io/matrix/matrix_market.h"
#include "core/io/mesh/meshes.h"
#include "core/io/table/simplex_table.h"
#include "core/io/text/text_input.h"
#include "core/lang/parser.h"
#include "ui/common/named_arrays.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tessera::ui {
namespace {

constexpr int sniffedBytes = 32 << 10;

struct Content {
    QStringList pages;
    bool script = false;
};

Content simplexContent()
{
    return {{"taylor", "body", "arrays", "sparse"}};
}

Content numberContent()
{
    return {{"arrays", "sparse"}};
}

Content matrixContent()
{
    return {{"sparse", "arrays"}};
}

bool readsWell(const std::function<void()>& read)
{
    try {
        read();
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

// The last two axes of simplices are the vertices and the dimension.
Content contentOfShape(qsizetype rank, qint64 vertices, qint64 dimension)
{
    const bool simplices = (rank == 3 || (rank == 2 && dimension <= 3)) && dimension <= 32 && vertices >= 1 &&
                           vertices <= dimension + 1;
    return simplices ? simplexContent() : numberContent();
}

Content contentOfNpy(const QString& head)
{
    static const QRegularExpression shape(R"(shape['"]\s*:\s*\(([\d\s,]*)\))");
    const QStringList lengths = shape.match(head).captured(1).remove(u' ').split(u',', Qt::SkipEmptyParts);
    const qsizetype rank = lengths.size();
    return contentOfShape(rank, lengths.value(rank - 2).toLongLong(), lengths.value(rank - 1).toLongLong());
}

Content contentOfJson(const QString& head)
{
    const QString json = head.simplified().remove(u' ');
    if (json.startsWith(u'{'))
        return numberContent();
    const qsizetype rank = std::ranges::find_if(json, [](QChar c) { return c != u'['; }) - json.begin();
    return contentOfShape(rank, json.section("]]", 0, 0).count(u']') + 1,
                          json.section(u']', 0, 0).count(u',') + 1);
}

Content contentOfScript(const QString& script)
{
    static const QRegularExpression given(R"((?m)^[^#\n]*\b(julia|iterations)\b)");
    static const QRegularExpression assigned(R"((?m)^\s*(julia|iterations|x|y)\s*=[^=])");
    static const QRegularExpression axes(R"((?s)\A(?=.*\bx\b)(?=.*\by\b))");
    if (script.contains(assigned) || !script.contains(axes))
        return {{"arrays"}, true};
    return {script.contains(given) ? QStringList{"fractal"} : QStringList{"arrays", "fractal"}, true};
}

// `text` is whole lines.
Content contentOfText(const std::string& text, const std::string& extension)
{
    static const QRegularExpression simplexHeader(
        R"((?im)^[^#\n]*(\b(x_?[01]|v[01]_[01])\W+[xyv]_?\d|\bsimplex\b.*\bx\b))");
    static const QRegularExpression tripletHeader(
        R"((?im)^\W*(row|i|r|row_index)\W+(col|column|j|c|col_index)\W+\w)");
    static const QRegularExpression markdownHeading(R"((?m)\A\s*(---\s*$|#{1,3} \S))");
    const QString head = QString::fromStdString(text);
    if (extension == ".md" || extension == ".markdown")
        return {{"lessons"}};
    if (extension == ".tsr")
        return contentOfScript(head);
    if (io::looksLikeJson(text) && (head.trimmed().startsWith(u'{') || !head.contains(u'(')))
        return contentOfJson(head);
    if (readsWell([&] { io::parseSimplexTable({}, text, 0, {}); }))
        return simplexContent();
    const bool table = extension == ".csv" || extension == ".tsv";
    const bool numbers = readsWell([&] { io::parseArray({}, text); });
    if (!table && !numbers && readsWell([&] { lang::parse({text, "script"}); }))
        return contentOfScript(head);
    if (head.contains(simplexHeader)) // a faulty table of simplices gets its message from their reader
        return simplexContent();
    if (numbers)
        return head.contains(tripletHeader) ? matrixContent() : numberContent();
    return !table && head.contains(markdownHeading) ? Content{{"lessons"}} : Content();
}

// `whole` says whether the bytes are all that the file holds.
Content contentOfStart(const std::filesystem::path& path, std::string_view bytes, bool whole)
{
    if (bytes.starts_with("\x89PNG"))
        return {{"arrays"}};
    if (io::looksLikeNpy(bytes))
        return contentOfNpy(QString::fromLatin1(bytes.data(), std::ssize(bytes)));
    std::string storage;
    std::string_view text;
    if (!readsWell([&] { text = io::decodeText(path, bytes, storage); }) || trim(text).empty())
        return {};
    if (!whole)
        text = text.substr(0, text.find_last_of("\r\n"));
    return contentOfText(std::string(text), extensionOf(path));
}

// Of an .npz or .mat file. `names` are those of its arrays, if it has several.
Content contentOfVariables(io::PlainFile file, const QStringList& names, const Progress& progress)
{
    for (const QString& name : names) {
        file.wanted.name = name.toStdString();
        if (std::holds_alternative<io::LoadedMatrix>(io::parseVariable(file, progress)))
            return matrixContent();
    }
    if (!names.isEmpty())
        return numberContent();
    const io::LoadedNumbers numbers = io::parseVariable(file, progress);
    const auto* dense = std::get_if<io::LoadedArray>(&numbers);
    if (!dense)
        return matrixContent();
    const Shape& shape = dense->array.shape();
    return shape.size() < 2 || isComplex(dense->array.dtype())
               ? numberContent()
               : contentOfShape(std::ssize(shape), shape.rbegin()[1], shape.back());
}

// The window waits for this, so a file that is slow to unpack goes by its name.
Content contentOfPacked(const QString& input, const std::filesystem::path& file)
{
    constexpr std::uintmax_t mostBytes = 2 << 20;
    constexpr double mostSeconds = 1;
    const std::filesystem::path inner = io::withoutCompression(file);
    if (io::looksLikeMeshFile(inner))
        return {{"body"}};
    const bool variables = extensionOf(inner) == ".npz" || extensionOf(inner) == ".mat";
    Content content = variables ? numberContent() : Content{{"arrays", "sparse", "taylor", "body"}};
    if (io::looksLikeMatrixFile(file))
        content = {{"sparse"}};
    if (std::error_code gone; std::filesystem::file_size(file, gone) > mostBytes)
        return content;
    const Stopwatch watch;
    const Progress patience{[&] { return watch.seconds() > mostSeconds; }, {}};
    readsWell([&] {
        const io::PlainFile plain = io::readPlainFile(input.toStdString(), {}, patience);
        const std::string_view start = plain.bytes.substr(0, sniffedBytes);
        if (io::holdsVariables(plain))
            content = contentOfVariables(plain, namesOfArraysIn(input, patience), patience);
        else if (io::looksLikeMatrixMarket(start) || io::looksLikeHarwellBoeing(start))
            content = {{"sparse"}};
        else if (io::looksLikeMeshFile(plain.path))
            content = {{"body"}};
        else
            content = contentOfStart(plain.path, start, start.size() == plain.bytes.size());
    });
    return content;
}

Content contentOf(const QString& input)
{
    const std::filesystem::path path = io::fileOfInput(input.toStdString());
    if (io::looksLikePackedFile(path))
        return contentOfPacked(input, path);
    if (io::looksLikeMatrixFile(path))
        return {{"sparse"}};
    if (bench::looksLikeRunFile(path))
        return {{"benchmarks"}};
    if (io::looksLikeMeshFile(path))
        return {{"body"}};
    QFile start(input);
    if (!QFileInfo(input).isFile() || !start.open(QIODevice::ReadOnly))
        return {};
    const std::string bytes = start.read(sniffedBytes).toStdString();
    return contentOfStart(path, bytes, start.atEnd());
}

} // namespace

QStringList pagesSuiting(const QString& file)
{
    return contentOf(file).pages;
}

bool looksLikeScript(const QString& file)
{
    return extensionOf(file.toStdString()) == ".tsr" || contentOf(file).script;
}

} // namespace tessera::ui
