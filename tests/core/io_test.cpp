#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/io/array/npy.h"
#include "core/io/data_formats.h"
#include "core/io/row_file.h"
#include "core/io/simplices.h"
#include "core/io/table/csv_writer.h"

#include <bit>
#include <random>

namespace io_test {

using namespace tessera;
using test::bytesOf;
using test::npyBytes;

class IoTest : public QObject {
    Q_OBJECT

    static void addFile(const char* description, const char* name, const std::string& contents,
                        const char* message = "")
    {
        QTest::newRow(description) << QString(name) << QByteArray::fromStdString(contents)
                                   << QString(message);
    }

    static void addFileColumns()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QString>("message");
    }

private slots:
    void everyFormGivesTheSameTriangles_data()
    {
        addFileColumns();
        addFile("header", "a.csv", "x0,y0,x1,y1,x2,y2\n1,1,2,5,3,2\n0,0,4,0,0,6\n");
        addFile("from 1, shuffled", "a.csv", "Y3,X1,y1,x2,y2,x3\n2,1,1,2,5,3\n6,0,0,4,0,0");
        addFile("numbered axes", "a.csv", "v0_0,v0_1,v1_0,v1_1,v2_0,v2_1\n1,1,2,5,3,2\n0,0,4,0,0,6\n");
        addFile("no header", "a.csv", "1,1,2,5,3,2\n0,0,4e0,0,+0,6.\n");
        addFile(
            "untidy", "a.csv",
            "\xEF\xBB\xBF# note\r\n\"x0\", y0,x1,y1,x2,y2\r\n\r\n1, 1,\"2\",5,3,2\r\n0,0,4,0,0,6\r\n\r\n");
        addFile("trailing separators", "a.csv", "#note\n1,1,2,5,3,2,\n,,,,,,\n0,0,4,0,0,6,\n");
        addFile("labels that look like comments", "a.csv",
                "id,x0,y0,x1,y1,x2,y2\n#1,1,1,2,5,3,2\n#2,0,0,4,0,0,6\n");
        addFile("tabs", "a.tsv", "1\t1\t2\t5\t3\t2\n0\t0\t4\t0\t0\t6\n");
        addFile("spaces", "a.txt", "  1  1 2 5 3 2 \n0 0 4 0 0 6\n");
        addFile("semicolons", "a.csv", "1;1;2;5;3;2\r0;0;4;0;0;6\r");
        addFile("a vertex per row", "a.csv", "simplex,x,y\nb,1,1\na,0,0\nb,2,5\nb,3,2\na,4,0\na,0,6\n");
        addFile("json", "a.JSON", "[[[1, 1], [2.0, 5], [3, 2]],\n [[0, 0], [4, 0], [0, 6e0]]]");
        addFile("f8", "a.npy",
                npyBytes("<f8", false, "(2, 3, 2)", bytesOf<double>({1, 1, 2, 5, 3, 2, 0, 0, 4, 0, 0, 6})));
        addFile("column-major f4", "a.npy",
                npyBytes("<f4", true, "(2, 3, 2)", bytesOf<float>({1, 0, 2, 4, 3, 0, 1, 0, 5, 0, 2, 6})));
        addFile("big-endian i2", "a.npy",
                npyBytes(">i2", false, "(2,3,2)",
                         bytesOf<short>({256, 256, 512, 1280, 768, 512, 0, 0, 1024, 0, 0, 1536})));
        addFile("u1 under another name", "a.dat",
                npyBytes("|u1", false, "(2, 3, 2)", bytesOf<char>({1, 1, 2, 5, 3, 2, 0, 0, 4, 0, 0, 6})));
        addFile("f2", "a.npy",
                npyBytes("<f2", false, "(2, 3, 2)",
                         bytesOf<short>(
                             {0x3C00, 0x3C00, 0x4000, 0x4500, 0x4200, 0x4000, 0, 0, 0x4400, 0, 0, 0x4600})));
    }

    void everyFormGivesTheSameTriangles()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        const SimplexSet set = io::parseSimplices(name.toStdString(), contents.toStdString()).simplices;
        QCOMPARE(set.shape, (SimplexShape{3, 2}));
        QCOMPARE(set.coordinates, (std::vector<double>{1, 1, 2, 5, 3, 2, 0, 0, 4, 0, 0, 6}));
    }

    void bareColumnsAreCounted()
    {
        const auto shapeOf = [](const char* text, int dimension = 0) {
            return io::parseSimplices("a", text, dimension).simplices.shape;
        };
        QCOMPARE(shapeOf("1,2,3,4,5,6,7,8,9"), (SimplexShape{3, 3}));
        QCOMPARE(shapeOf("1,2,3,4,5,6,7,8,9,10,11,12"), (SimplexShape{4, 3}));
        QCOMPARE(shapeOf("1,2,3,4,5,6", 3), (SimplexShape{2, 3}));
        QCOMPARE(shapeOf("[[1, 1], [2, 5], [3, 2]]"), (SimplexShape{3, 2}));
        QCOMPARE(shapeOf("[[1, 1, 2, 5, 3, 2]]", 2), (SimplexShape{3, 2}));
        VERIFY_CONTAINS(io::parseSimplices("a", "1,2,3,4,5,6").notes.at(0), "triangles in 2-D");
        VERIFY_CONTAINS(test::errorOf([&] { shapeOf("1,2,3,4,5,6", 4); }), "whole vertices of dimension 4");
        VERIFY_CONTAINS(test::errorOf([&] { shapeOf("x0,x1\n1,2", 2); }),
                        "has dimension 1, but `dim` says 2");
    }

    void otherColumnsAreParametersOrLabels()
    {
        const io::LoadedSimplices rows =
            io::parseSimplices("a", "name,x0,x1,Rho,mixed\n\"a,\"\"b\"\"\",0,1,2.5,1\nc,1,2,,x\n");
        QCOMPARE(rows.simplices.labels, (std::vector<std::string>{"a,\"b\"", "c"}));
        QCOMPARE(rows.simplices.parameters.size(), 1U);
        QCOMPARE(rows.simplices.parameters.at("Rho")[0], 2.5);
        QVERIFY(std::isnan(rows.simplices.parameters.at("Rho")[1]));
        VERIFY_CONTAINS(rows.notes.at(0), "'mixed'");

        const SimplexSet vertices =
            io::parseSimplices("a", "simplex,x,rho,k\n7,0,2,0\n7,1,2,1\n3,0,5,0\n3,2,5,1\n").simplices;
        QCOMPARE(vertices.labels, (std::vector<std::string>{"7", "3"}));
        QCOMPARE(vertices.parameters, (std::map<std::string, std::vector<double>>{{"rho", {2, 5}}}));
    }

    void badFilesNameTheCause_data()
    {
        addFileColumns();
        addFile("empty", "a.csv", " \n", "a.csv: the file is empty");
        addFile("only a header", "a.csv", "x0,x1\n", "empty below its header");
        addFile("ragged", "a.csv", "x0,x1\n1,2\n\n1,2,3\n",
                "a.csv:4: ragged row: it has 3 columns, and the first row has 2");
        addFile("text", "a.csv", "x0,x1\r\n1,2\r\n1,two\r\n", "a.csv:3: 'two' in column 2 is not a number");
        addFile("text in the first row", "a.csv", "1,2,3,4,5,x\n", "a.csv:1: 'x' in column 6");
        addFile("a spreadsheet error", "a.csv", "x0,x1\n#DIV/0!,2\n1,2\n", "a.csv:2: '#DIV/0!'");
        addFile("blank", "a.csv", "x0,x1\n1,\n", "column 2 is empty");
        addFile("nan", "a.csv", "x0,x1\n1,nan\n", "not a finite number");
        addFile("ambiguous", "a.csv", "1,2,3,4\n", "`dim`");
        addFile("missing column", "a.csv", "x0,y0,x1\n1,2,3\n", "lacks the column 'y1'");
        addFile("huge index", "a.csv", "x0,x99999999999\n1,2\n", "lacks the column 'x1'");
        addFile("twice", "a.csv", "x0,X0\n1,2\n", "twice");
        addFile("no coordinates", "a.csv", "a,b\n1,2\n", "names no coordinates");
        addFile("too many vertices", "a.csv", "x0,x1,x2\n1,2,3\n", "at most 2 vertices");
        addFile("ragged simplices", "a.csv", "simplex,x\n0,1\n0,2\n1,5\n", "a.csv:4: ragged simplices");
        addFile("open quote", "a.csv", "x0,x1\n\"1,2\n", "never closed");
        addFile("binary", "a.csv", std::string("a\0b", 3), "not UTF-8 text");
        addFile("ragged json", "a.json", "[[[1, 2],\n[3]]]", "a.json:2: ragged");
        addFile("uneven json", "a.json", "[[1, [2]]]", "unevenly");
        addFile("shallow json", "a.json", "[[[1]], 2]", "unevenly");
        addFile("deep json", "a.json", std::string(100'000, '['), "too deeply");
        addFile("cut json", "a.json", "[[1, 2],\n[3", "a.json:2: this is not valid JSON");
        addFile("object", "a.json", "{}", "found an object");
        addFile("empty json", "a.json", "[]", "empty");
        addFile("flat json", "a.json", "[1, 2]", "shape (2)");
        addFile("not npy", "a.npy", "1,2,3,4,5,6", "not a .npy file");
        addFile("cut header", "a.npy", npyBytes("<f8", false, "(1, 1)", "").substr(0, 40), "truncated");
        addFile("huge shape", "a.npy", npyBytes("<f8", false, "(4611686018427387904, 4, 3)", ""),
                "truncated");
        addFile("negative shape", "a.npy", npyBytes("<f8", false, "(-1, 3)", ""), "'shape'");
        addFile("complex", "a.npy", npyBytes("<c16", false, "(1, 1)", std::string(16, 0)), "complex");
        addFile("objects", "a.npy", npyBytes("|O", false, "(1, 1)", "x"), "not a real number");
        addFile("no simplices", "a.npy", npyBytes("<f8", false, "(0, 3, 2)", ""), "empty");
        addFile("inf", "a.npy", npyBytes("<f8", false, "(2, 1, 1)", bytesOf<double>({0, INFINITY})),
                "simplex 1");
    }

    void badFilesNameTheCause()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        QFETCH(QString, message);
        VERIFY_CONTAINS(
            test::errorOf([&] { io::parseSimplices(name.toStdString(), contents.toStdString()); }),
            message.toStdString());
    }

    void writtenNumbersReadBackToTheSameBits()
    {
        constexpr std::size_t rows = 150'000; // several rounds of pieces
        std::mt19937_64 random(1);
        std::vector<double> values;
        while (values.size() < 2 * rows)
            if (const auto x = std::bit_cast<double>(random()); std::isnormal(x))
                values.push_back(x);
        const test::Folder folder;
        for (const char* name : {"a.csv", "a.NPY"}) {
            io::RowFile file(folder.path(name));
            file.sink().begin({"simplex", {"x0", "x1"}, rows, Type::F64, [](std::size_t row) {
                                   return std::to_string(row);
                               }});
            file.sink().write(values.data(), 7);
            file.sink().write(&values[14], rows - 7);
            file.commit();
            const SimplexSet read = io::readSimplices(folder.path(name), 1).simplices;
            QVERIFY(read.coordinates == values);
            QCOMPARE(read.label(rows - 1), "149999");
        }
        QVERIFY(readFile(folder.path("a.NPY")) == npyBytes("<f8", false, "(150000, 2)", bytesOf(values)));
        QCOMPARE(io::formatNumber(0.1F, Type::F32), "0.1");
        QCOMPARE(io::formatNumber(-NAN), "nan");
    }

    void theTableListsExtensions()
    {
        const auto offers = [](io::Uses uses, const char* extension) {
            return std::ranges::count(io::dataExtensions(uses), extension) == 1;
        };
        for (const char* extension : {".csv", ".txt", ".json", ".npy", ".npz", ".mat", ".gz", ".tgz"})
            QVERIFY(offers(io::AsAnything, extension));
        QVERIFY(offers(io::AsArray, ".png") && offers(io::AsArray, ".mtx") && !offers(io::AsArray, ".rb"));
        QVERIFY(offers(io::AsMatrix, ".rua") && !offers(io::AsSimplices, ".mtx"));
        VERIFY_CONTAINS(test::errorOf([] { io::checkArrayExtension("a.mtx"); }),
                        "with .csv, .npy, .png or .json.");
        VERIFY_CONTAINS(test::errorOf([] { io::RowFile::checkExtension("a.tsv", false); }),
                        "with .csv, .npy or .vtk.");
    }

    void labelsStayText()
    {
        QCOMPARE(io::csvCell("plain"), "plain");
        QCOMPARE(io::csvCell("-3"), "-3");
        QCOMPARE(io::csvCell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
        for (const std::string formula : {"=1+1", "+A1", "-A1", "@SUM(A1)", " =1"})
            QCOMPARE(io::csvCell(formula), "\"'" + formula + "\"");
    }

    void aFileAppearsWholeOrNotAtAll()
    {
        namespace fs = std::filesystem;
        const test::Folder folder;
        const std::string path = folder.write("old.csv", "old");
        fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
        AtomicFile(path).write("abandoned");
        QCOMPARE(readFile(path), "old");
        QCOMPARE(folder.entries(), QStringList{"old.csv"});

        fs::create_symlink(path, folder.path("link.csv"));
        writeFile(folder.path("link.csv"), "new");
        QCOMPARE(readFile(path), "new");
        QCOMPARE(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);

        VERIFY_CONTAINS(test::errorOf([&] { writeFile(folder.path("absent/a.csv"), ""); }),
                        "cannot write: no such file");
        VERIFY_CONTAINS(test::errorOf([&] { writeFile(folder.path(), ""); }), "is a directory");
        VERIFY_CONTAINS(test::errorOf([&] { readFile(folder.path()); }), "is a directory");
    }
};

const tessera::test::Registered<IoTest> registered("io");

} // namespace io_test

#include "io_test.moc"
