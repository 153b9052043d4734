// Tables as other programs write them, through each of the readers that share TableReader.

#include "tests/support/support.h"

#include "core/io/array/array_text.h"
#include "core/io/matrix/matrices.h"
#include "core/io/simplices.h"

#include <fmt/format.h>

namespace tables_test {

using namespace tessera;
using namespace std::string_literals;

namespace {

using Cells = std::vector<std::string>;

// How a program lays out a table.
struct Dialect {
    const char* name;
    std::string separator = ",";
    char decimal = '.';
    std::string above{};
    std::string headerStart{}; // stands before the first name
    std::string rowStart{};    // {0} is the row's number from 0, and {1} from 1
    std::string nameQuote{};
    std::string lineEnd = "\n";
    std::string belowHeader{};
    std::function<std::string(const std::string&)> finish = [](const std::string& text) { return text; };
};

std::string replaced(std::string text, const std::string& from, const std::string& to)
{
    for (std::size_t k = text.find(from); k != std::string::npos; k = text.find(from, k + to.size()))
        text.replace(k, from.size(), to);
    return text;
}

std::string utf16(const std::string& ascii, bool bigEndian, const std::string& mark)
{
    std::string wide = mark;
    for (const char c : ascii)
        wide += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    return wide;
}

std::vector<Dialect> dialects()
{
    using Text = const std::string&;
    return {
        {.name = "clean"},
        {.name = "pandas", .headerStart = ",", .rowStart = "{0},"},
        {.name = "pandas twice", .headerStart = ",Unnamed: 0,", .rowStart = "{0},{0},"},
        {.name = "pandas with tabs", .separator = "\t", .headerStart = "\t", .rowStart = "{0}\t"},
        {.name = "printed DataFrame", .separator = "   ", .headerStart = "   ", .rowStart = "{0}  "},
        {.name = "write.csv", .headerStart = "\"\",", .rowStart = "\"{1}\",", .nameQuote = "\""},
        {.name = "write.csv2",
         .separator = ";",
         .decimal = ',',
         .headerStart = "\"\";",
         .rowStart = "\"{1}\";",
         .nameQuote = "\""},
        {.name = "write.table", .separator = " ", .rowStart = "\"{1}\" ", .nameQuote = "\""},
        {.name = "write.table without quotes", .separator = "\t", .rowStart = "{1}\t"},
        {.name = "write.table with commas",
         .separator = " ",
         .decimal = ',',
         .rowStart = "\"{1}\" ",
         .nameQuote = "\""},
        {.name = "savetxt", .separator = " ", .above = "# run 7, of 9\n", .headerStart = "# "},
        {.name = "header behind a bare mark", .headerStart = "#"},
        {.name = "MATLAB comments", .separator = " ", .above = "% 3 runs\n", .headerStart = "% "},
        {.name = "Fortran",
         .separator = "     ",
         .above = " RESULTS OF RUN 12\n",
         .rowStart = "  ",
         .finish =
             [](Text text) { return replaced(replaced(text, "-0.25", "-0.25D+00"), "1.5", "0.15+001"); }},
        {.name = "sep line", .separator = ":", .above = "sep=:\r\n", .lineEnd = "\r\n"},
        {.name = "padded title",
         .separator = ";",
         .decimal = ',',
         .above = "\xEF\xBB\xBFMy data, May 2024;;;\n;;;\n",
         .lineEnd = ";\r\n"},
        {.name = "metadata", .above = "Exported,2024-01-31\nRows,3\n\n", .lineEnd = ",,\n"},
        {.name = "moved right", .headerStart = ",", .rowStart = ","},
        {.name = "row numbers", .headerStart = "#,", .rowStart = "{1},"},
        {.name = "units", .belowHeader = ",-,mm\n"},
        {.name = "remarks", .separator = ", ", .lineEnd = "\n\n#checked, twice\n// ok\n"},
        {.name = "tabs and decimal commas", .separator = "\t", .decimal = ',', .lineEnd = "\r"},
        {.name = "quoted decimal commas",
         .separator = "\",\"",
         .decimal = ',',
         .headerStart = "\"",
         .rowStart = "\"",
         .lineEnd = "\"\n"},
        {.name = "Markdown",
         .separator = " | ",
         .headerStart = "| ",
         .rowStart = "| ",
         .lineEnd = " |\n",
         .belowHeader = "|---|---|\n"},
        {.name = "Unicode minus", .finish = [](Text text) { return replaced(text, "-", "−"); }},
        {.name = "Windows-1252",
         .above = "Ma\xDF\x65\n",
         .finish = [](Text text) { return replaced(text, "-", "\x96"); }},
        {.name = "UTF-16",
         .separator = "\t",
         .lineEnd = "\r\n",
         .finish = [](Text text) { return utf16(text, false, "\xFF\xFE"); }},

        {.name = "big-endian UTF-16", .finish = [](Text text) { return utf16(text, true, "\xFE\xFF"); }},
    };
}

std::string written(const Dialect& dialect, const Cells& names, const std::vector<std::vector<double>>& rows)
{
    const std::string& quote = dialect.nameQuote;
    std::string text = fmt::format("{}{}{}{}{}{}{}", dialect.above, dialect.headerStart, quote,
                                   fmt::join(names, quote + dialect.separator + quote), quote,
                                   dialect.lineEnd, dialect.belowHeader);
    for (std::size_t k = 0; k < rows.size(); ++k)
        text += fmt::format(fmt::runtime(dialect.rowStart), k, k + 1) +
                replaced(fmt::format("{}", fmt::join(rows[k], dialect.separator)), ".", {dialect.decimal}) +
                dialect.lineEnd;
    return dialect.finish(text);
}

// The array, and then the notes; or the error.
std::string outcome(const std::string& text, const io::TableOptions& options = {})
{
    try {
        const io::LoadedArray loaded = io::parseArray("a", text, {}, options);
        Cells values;
        for (std::int64_t k = 0; k < loaded.array.size(); ++k)
            values.push_back(io::formatElement(loaded.array, k));
        return fmt::format("{} {}|{}", describe(loaded.array.shape()), fmt::join(values, " "),
                           fmt::join(loaded.notes, " "));
    } catch (const Error& error) {
        return error.what();
    }
}

std::string repeated(const std::string& text, int count)
{
    std::string all;
    while (count-- > 0)
        all += text;
    return all;
}

} // namespace

class TablesTest : public QObject {
    Q_OBJECT

private slots:
    void everyDialectGivesTheCleanResult_data()
    {
        QTest::addColumn<int>("which");
        int which = 0;
        for (const Dialect& dialect : dialects())
            QTest::newRow(dialect.name) << which++;
    }

    void everyDialectGivesTheCleanResult()
    {
        QFETCH(int, which);
        const Dialect dialect = dialects()[which];
        const std::vector<std::vector<double>> rows{{2, 0, 1.5}, {0, 1, -0.25}, {1, 1, 4000}};

        const SimplexSet set = io::parseSimplices("a", written(dialect, {"X1", "x0", "rho"}, rows)).simplices;
        QCOMPARE(set.coordinates, (std::vector<double>{0, 2, 1, 0, 1, 1}));
        QCOMPARE(set.parameters.at("rho"), (std::vector<double>{1.5, -0.25, 4000}));
        QVERIFY(set.labels.empty());

        VERIFY_CONTAINS(outcome(written(dialect, {"a", "b", "c"}, rows)),
                        "(3, 3) 2.0 0.0 1.5 0.0 1.0 -0.25 1.0 1.0 4000.0|");

        const sparse::Matrix matrix =
            io::parseMatrix("a", written(dialect, {"Col", "Row", "Value"}, rows)).matrix;
        QCOMPARE(matrix.pattern(), (sparse::Pattern{2, 3, {0, 1, 3}, {2, 0, 1}}));
        QVERIFY(std::ranges::equal(matrix.values().elements<double>(), std::vector{1.5, -0.25, 4000.0}));
    }

    void arraysSayWhatTheyAssume_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("expected");
        QTest::addColumn<QByteArray>("note");
        const auto add = [](const char* name, const char* text, const char* expected, const char* note = "") {
            QTest::newRow(name) << QByteArray(text) << QByteArray(expected) << QByteArray(note);
        };
        add("decimal commas", "1,5;2\n3,5;4", "(2, 2) 1.5 2.0 3.5 4.0|");
        add("decimal commas and spaces", "1,5 2,5\n3,5 4,5", "(2, 2) 1.5 2.5 3.5 4.5|");
        add("digits in labels", "run 12345\t1\t2\nrun 23456\t3\t4", "(2, 2) 1.0 2.0 3.0 4.0|", "holds text");
        add("mixed blanks", "1 2\t3\n4\t\t5 6", "(2, 3) 1.0 2.0 3.0 4.0 5.0 6.0|");
        add("title", "Run 7, final\n100 200\n300 400", "(2, 2) 100.0 200.0 300.0 400.0|",
            "a:1: 1 line above");
        add("thousands", "1.234,5;2.000\n1 000;0,5", "(2, 2) 1234.5 2000.0 1000.0 0.5|", "`decimal`");
        add("quoted thousands", "\"1,234\",0.5", "(2,) 1234.0 0.5|", "`decimal`");
        add("three decimals", "1,250;2,000", "(2,) 1.25 2.0|", "`decimal=point`");
        add("numbered by pandas", "0,1,2\n1.0,2.5,3.0\n", "(3,) 1.0 2.5 3.0|", "`header=no`");
        add("numbered and indexed", ",0,1\n0,5,6\n1,7,8", "(2, 2) 5.0 6.0 7.0 8.0|", "`index-column=no`");
        add("printed", "   0  1\n0  5  6\n1  7  8", "(2, 2) 5.0 6.0 7.0 8.0|", "one cell short");
        add("printed with a named index", "  a b\nk\n0 5 6\n1 7 8", "(2, 2) 5.0 6.0 7.0 8.0|",
            "one cell short");
        add("a range", "0,1,2\n3,4,5", "(2, 3) 0.0 1.0 2.0 3.0 4.0 5.0|");
        add("missing in R", "\"x\"\n1\nNA\n", "(2,) 1.0 nan|", "is NA");
        add("missing in pandas", "x\n1\n\"\"\n", "(2,) 1.0 nan|", "is empty");
        add("complex in R", "1+2i;0,5-1,5i;0,5", "(3,) 1.0+2.0j 0.5-1.5j 0.5+0.0j|");
        add("complex in Fortran", " (1.0,2.0) (3.0D0,-4.0)", "(2,) 1.0+2.0j 3.0-4.0j|");
        add("ratios in Julia", "1//2\t-3//4\n5//1\tnothing", "(2, 2) 0.5 -0.75 5.0 nan|", "is nothing");
        add("single precision in Julia", "NaN32\t-Inf32\t2.5f-1", "(3,) nan -inf 0.25|");
        add("quarters", "1Q24,5\n2Q24,6", "(2,) 5.0 6.0|", "holds text");
        add("title above one column", "Loads\n\nb\n1.5\n2.5", "(2,) 1.5 2.5|", "from 'Loads' on");
        add("full-width digits", "－１．５\n2", "(2,) -1.5 2.0|");
        add("Octave", "# Created by Octave 7\n# name: A\n# type: matrix\n 1 2\n", "(2,) 1.0 2.0|");
        add("Octave twice",
            "# Created by Octave 7\n# name: A\n# type: scalar\n1\n# name: B\n# type: scalar\n2\n", "-v7");
        add("two marks", "1,5;2,5\n3.5;4", "a:2: '3.5' in column 1 is not a number", "`decimal`");
        add("short first row", "1,2\n1,2,3\n1,2,3", "a:2: ragged row");
        add("a gap is no row of units", "x,y\n-,n/a\n1,2", "a:2: '-' in column 1");
    }

    void arraysSayWhatTheyAssume()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, expected);
        QFETCH(QByteArray, note);
        VERIFY_CONTAINS(outcome(text.toStdString()), expected.toStdString());
        VERIFY_CONTAINS(outcome(text.toStdString()), note.toStdString());
    }

    void optionsSettleWhatIsAmbiguous()
    {
        VERIFY_CONTAINS(outcome("x\n3,5\n2,5"), "`decimal=comma` or `separator=comma`");
        VERIFY_CONTAINS(outcome("x\n3,5\n2,5", {.decimal = ','}), "(2,) 3.5 2.5|");
        VERIFY_CONTAINS(outcome("x\n3,5\n2,5", {.separator = ','}), "(2, 2) 3.0 5.0 2.0 5.0|");
        VERIFY_CONTAINS(outcome("1\n2\n3,5"), "give `decimal=comma`");
        VERIFY_CONTAINS(outcome("1\n2\n3,5", {.decimal = ','}), "(3,) 1.0 2.0 3.5|");
        VERIFY_CONTAINS(outcome("1,234\t2"), "`decimal=comma` or `decimal=point`");
        VERIFY_CONTAINS(outcome("1,234\t2", {.decimal = ','}), "(2,) 1.234 2.0|");
        VERIFY_CONTAINS(outcome("1,234\t2", {.decimal = '.'}), "(2,) 1234.0 2.0|");
        VERIFY_CONTAINS(outcome("x\n1 0.5\n2 0.7"), "`index-column=yes` or `index-column=no`");
        VERIFY_CONTAINS(outcome("x\n1 0.5\n2 0.7", {.indexColumn = true}), "(2,) 0.5 0.7|");
        VERIFY_CONTAINS(outcome("x\n1 0.5\n2 0.7", {.indexColumn = false}), "(2, 2) 1.0 0.5 2.0 0.7|");
        VERIFY_CONTAINS(outcome("5,6\n1,2", {.header = true}), "(2,) 1.0 2.0|");
        VERIFY_CONTAINS(outcome("0,1,2\n.5,.5,.5", {.header = false}), "(2, 3)");
        VERIFY_CONTAINS(outcome("2\n1:2\n3:x", {.separator = ':', .skipLines = 1}), "a:3: 'x'");
    }

    void noRowOfAnArrayVanishesInSilence()
    {
        VERIFY_CONTAINS(outcome("a,b\n1.0,2.0\n,\n3.0,4.0\n"), "(3, 2) 1.0 2.0 nan nan 3.0 4.0|");
        VERIFY_CONTAINS(outcome("a\tb\n\t\n3\t4\n"), "(2, 2) nan nan 3.0 4.0|");
        VERIFY_CONTAINS(outcome("1;2\n\"\";\"\"\n3;4"), "(3, 2) 1.0 2.0 nan nan 3.0 4.0|");
        VERIFY_CONTAINS(outcome("\"\"\n1.5\n"), "(2,) nan 1.5|");
        VERIFY_CONTAINS(outcome(";\n1;2\n;\n;\n"),
                        "(2,) 1.0 2.0|a:1: line 1 has only empty cells, and is passed over with 2 more");
        VERIFY_CONTAINS(outcome("x\n\n1\n2\n"), "such as line 2");

        VERIFY_CONTAINS(outcome("name,x,y\na,1,2\n# 2,3,4\n"), "(2, 2) 1.0 2.0 3.0 4.0|");
        VERIFY_CONTAINS(outcome("# 1 | 1 | 2\n# 2 | 3 | 4\n"), "(2, 2) 1.0 2.0 3.0 4.0|");
        VERIFY_CONTAINS(outcome("a,1,2\n#b,NA,NA\n"), "(2, 2) 1.0 2.0 nan nan|");
        VERIFY_CONTAINS(outcome("a 1 2\n# 2 3 4\n"), "a:2: '# 2' could label a row, or start a comment");
        VERIFY_CONTAINS(outcome("a,1,2\n# 2b,3,4\n"), "a:2: '# 2b' could label a row");
        VERIFY_CONTAINS(outcome("1,2,3\n# 4,5,6\n"), "(3,) 1.0 2.0 3.0|a:2: line 2 looks like a row");
        VERIFY_CONTAINS(outcome("# b,3,4\na,1,2\n"), "(2,) 1.0 2.0|a:1: line 1 looks like a row");
        VERIFY_CONTAINS(outcome(repeated("a,1,2\n", 2000) + "# 2,3,4"), "(2001, 2)");
        QCOMPARE(outcome("# 2024, by Ann, at home\n1,2,3\n# one, two, three\n"), "(3,) 1.0 2.0 3.0|"s);
    }

    void noRowOfSimplicesOrEntriesVanishesInSilence()
    {
        const io::LoadedSimplices segments = io::parseSimplices("a", "name,x0,x1\n# 1,0,1\n,,\nb,1,2\n");
        QCOMPARE(segments.simplices.labels, (Cells{"# 1", "b"}));
        VERIFY_CONTAINS(segments.notes.at(0), "line 3 has only empty cells");
        VERIFY_CONTAINS(io::parseSimplices("a", "x0,x1\n# 0,1\n1,2\n").notes.at(0),
                        "line 2 looks like a row");

        const io::LoadedMatrix listed = io::parseMatrix("a", "tag,i,j,v\na,0,0,1\n,,,\n# 2,1,1,5\n");
        QCOMPARE(listed.matrix.at(1, 1), std::optional<std::complex<double>>(5));
        VERIFY_CONTAINS(listed.notes.at(0), "line 3 has only empty cells");
        VERIFY_CONTAINS(io::parseMatrix("a", "4,1\n,\n1,3\n").notes.at(0), "line 2 has only empty cells");
        const io::LoadedArray sides = io::readRightHandSide(test::Folder().write("b", "4;1\n;\n1;3\n"));
        QCOMPARE(sides.array.shape(), (Shape{2, 2}));
        VERIFY_CONTAINS(sides.notes.at(0), "line 2 has only empty cells");
    }

    void ambiguousTablesNameTheCause()
    {
        for (const char* text :
             {"1,5\n2,05\n", "\xEF\xBB\xBF-0,5\r\n2,25\r\n", "Loads 7\n\n1.200,05\n", "1,5",
              "1,5\n2,25\n3,1\n", "1,50\n2,75\n", "1,2E-03\n4,7E+01\n", "1,523029\n0,4967141\n"})
            VERIFY_CONTAINS(outcome(text), "`decimal=comma` or `separator=comma`");
        VERIFY_CONTAINS(outcome("1,5\n2,05\n", {.decimal = ','}), "(2,) 1.5 2.05|");
        VERIFY_CONTAINS(outcome("1,5\n2,05\n", {.separator = ','}), "(2, 2) 1.0 5.0 2.0 5.0|");
        VERIFY_CONTAINS(outcome("1,2\n3,4\n"), "give `decimal=comma`");
        QCOMPARE(io::parseMatrix("a", "1,5\n2,25\n").matrix.columns(), 2);
        for (const char* text : {"1,5\n2,20\n", "1,5\n2,-5\n", "1, 5\n2, 5\n", "0\n1\n2\n"})
            QVERIFY2(outcome(text).ends_with('|'), text);

        for (const char* text : {"0\n1.5\n2.5\n", "0,1\n1.5,2.0\n", "0,1,2\n5,6,1.5\n7,8,2.0\n"})
            VERIFY_CONTAINS(outcome(text), "a:1: the first row could be numbers, or the header");
        VERIFY_CONTAINS(outcome("0\n1.5\n2.5\n", {.header = true}), "(2,) 1.5 2.5|");
        VERIFY_CONTAINS(outcome("0\n1.5\n2.5\n", {.header = false}), "(3,) 0.0 1.5 2.5|");
        VERIFY_CONTAINS(outcome("0,1\n5,6\n7,8\n"), "if it is a header");
        QCOMPARE(io::parseSimplices("a", "0,1\n1.5,2.0\n", 1, {}, {.header = true}).simplices.coordinates,
                 (std::vector{1.5, 2.0}));
    }

    void theTablesOfJuliaAndRAreRead()
    {
        for (const char* text :
             {"1.0 + 2.0im\t3.0 - 4.0im\n", "1.0 + 2.0im\n3.0 - 4.0im\n", "1 + 2im 3 - 4im",
              "1.0f0 + 20.0f-1im,3.0f0 - 4.0f0im", "\"x\"\n\"1\" 1+2i\n\"2\" 3-4i\n"})
            VERIFY_CONTAINS(outcome(text), "(2,) 1.0+2.0j 3.0-4.0j|");
        VERIFY_CONTAINS(outcome("Inf - Inf*im\n"), "(1,) inf-infj|");
        for (const char* text :
             {"missing\tmissing\n1.5\t2.5\n", "\"V1\" \"V2\"\n\"1\" NA NA\n\"2\" 1.5 2.5\n",
              "V1 V2\n1 NA NA\n2 1.5 2.5\n", "\"1\" NA NA\n\"2\" 1.5 2.5\n", "\"a\" NA NA\n\"b\" 1.5 2.5\n",
              "\"V1\",\"V2\"\n\"1\",,\n\"2\",1.5,2.5\n", "     [,1] [,2]\n[1,]   NA   NA\n[2,]  1.5  2.5\n"})
            VERIFY_CONTAINS(outcome(text), "(2, 2) nan nan 1.5 2.5|");
        VERIFY_CONTAINS(outcome("NA 1.5 NA\n"), "(3,) nan 1.5 nan|");
    }

    void theDecimalMarkMayShowLate()
    {
        const std::string integers = repeated("1;2\n", 500);
        VERIFY_CONTAINS(outcome(integers + "0,5;3"), " 0.5 3.0|");
        VERIFY_CONTAINS(outcome("1.250;2\n" + integers + "0,5;3"), "(502, 2) 1250.0 ");
        VERIFY_CONTAINS(outcome(integers + "1.250;2\n0,5;3"), "`decimal=comma` or `decimal=point`");
    }

    void labelsCarryThrough()
    {
        const auto labels = [](const std::string& text) {
            return io::parseSimplices("a", text, 1).simplices.labels;
        };
        QCOMPARE(labels("x0,x1,Name\n0,1,007\n1,2,=A1"), (Cells{"007", "=A1"}));
        QCOMPARE(labels("x0,part,x1\n0,a,1\n1,b,2"), (Cells{"a", "b"}));
        QCOMPARE(labels(",x0,x1\n4,0,1\n9,1,2"), (Cells{"4", "9"}));
        QCOMPARE(labels(",name,x0,x1\n4,a,0,1\n9,a,1,2"), (Cells{"a", "a"}));
        QCOMPARE(labels("x0 x1\n\"a \\\"b\\\" c\" 0 1\n\"d\\\" 1 2"), (Cells{"a \"b\" c", "d\\"}));
        QCOMPARE(labels("Tr\xE4ger \x80;0;1\n% up;1;2"), (Cells{"Träger €", "% up"}));
        QCOMPARE(labels("id,x0,x1\n#1,0,1\n#a,1,2"), (Cells{"#1", "#a"}));
    }

    void simplicesNeedNoNames()
    {
        const std::vector<double> triangles{1, 1, 2, 5, 3, 2, 0, 0, 4, 0, 0, 6.5};
        for (const char* text :
             {"Mesh 3\n1,1,2,5,3,2\n0,0,4,0,0,6.5", "a,1,1,2,5,3,2\nb,0,0,4,0,0,6.5",
              "1 1 1 2 5 3 2\n2 0 0 4 0 0 6.5", ",0,1,2,3,4,5\n0,1,1,2,5,3,2\n1,0,0,4,0,0,6.5",
              "V1 V2 V3 V4 V5 V6\n1 1 1 2 5 3 2\n2 0 0 4 0 0 6.5",
              "X1,X2,X3,X4,X5,X6\n1,1,2,5,3,2\n0,0,4,0,0,6.5",
              "# the x0 and y0 come first\n1,1,2,5,3,2\n0,0,4,0,0,6.5"}) {
            const io::LoadedSimplices loaded = io::parseSimplices("a", text);
            QCOMPARE(loaded.simplices.coordinates, triangles);
            VERIFY_CONTAINS(loaded.notes.back(), "6 columns are read as triangles");
        }
    }

    void headersTakeUnitsAndOtherSeparators()
    {
        for (const char* text :
             {"# x1,x0\n2 1", "# columns: x1 x0\n2,1", "End,Start\nX 1 [mm],X 0 [mm]\n2,1"})
            QCOMPARE(io::parseSimplices("a", text).simplices.coordinates, (std::vector<double>{1, 2}));
        VERIFY_CONTAINS(test::errorOf([] { io::parseSimplices("a", "x0 (m),x1 (mm)\n1,2"); }), "one unit");
        VERIFY_CONTAINS(io::parseSimplices("a", "name,x0,x1\na,1,2\nTotal,1,2").notes.at(0), "'Total'");
    }

    void theTerminalPassesTheOptionsOn()
    {
        const test::Folder folder;
        const std::string load = "a=" + folder.write("a.csv", "x\n3,5\n2,5\n");
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, {"eval", "a", "--load", load, "--decimal", ","}).out,
                 "[3.5,2.5]\n");
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, {"eval", "1", "--separator", "7"}).status, 2);
        const std::string file = folder.write("b.csv", "7\n=a:0:1\n");
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, {"taylor", file, "--order", "0", "--dim", "1",
                                                    "--separator", ":", "--skip-lines", "1"})
                     .out,
                 "simplex,c_0\n\"'=a\",1\n");
    }
};

const tessera::test::Registered<TablesTest> registered("tables");

} // namespace tables_test

#include "tables_test.moc"
