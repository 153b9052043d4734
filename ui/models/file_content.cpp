#include "ui/models/file_content.h"

#include "core/base/text.h"
#include "core/bench/run.h"
#include "core/io/arrays.h"
#include "core/io/json.h"
#include "core/io/matrices.h"
#include "core/io/meshes.h"
#include "core/io/npy.h"
#include "core/io/simplex_table.h"
#include "core/io/text_input.h"
#include "core/lang/parser.h"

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
        return head.contains(tripletHeader) ? Content{{"sparse", "arrays"}} : numberContent();
    return !table && head.contains(markdownHeading) ? Content{{"lessons"}} : Content();
}

Content contentOf(const QString& file)
{
    const std::filesystem::path path = file.toStdString();
    if (io::looksLikeMatrixFile(path))
        return {{"sparse"}};
    if (bench::looksLikeRunFile(path))
        return {{"benchmarks"}};
    if (io::looksLikeMeshFile(path))
        return {{"body"}};
    QFile start(file);
    if (!QFileInfo(file).isFile() || !start.open(QIODevice::ReadOnly))
        return {};
    const std::string bytes = start.read(sniffedBytes).toStdString();
    if (bytes.starts_with("\x89PNG"))
        return {{"arrays"}};
    if (io::looksLikeNpy(bytes))
        return contentOfNpy(QString::fromLatin1(bytes.data(), std::ssize(bytes)));
    std::string storage;
    std::string_view text;
    if (!readsWell([&] { text = io::decodeText(path, bytes, storage); }) || trim(text).empty())
        return {};
    if (!start.atEnd())
        text = text.substr(0, text.find_last_of("\r\n"));
    return contentOfText(std::string(text), extensionOf(path));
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
