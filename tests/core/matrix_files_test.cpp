#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/io/archive/compression.h"
#include "core/io/matrix/matrices.h"
#include "core/io/mesh/meshes.h"
#include "core/io/simplices.h"
#include "core/io/text/fortran_format.h"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <random>

namespace matrix_files_test {

using namespace tessera;
using namespace std::string_literals;
using test::bytesOf;
using test::npyBytes;

namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

// Rows end in semicolons, and a dot stands where there is no entry.
std::string picture(const sparse::Matrix& matrix)
{
    std::string text;
    for (int i = 0; i < matrix.rows(); ++i)
        for (int j = 0; j < matrix.columns(); ++j) {
            const auto x = matrix.at(i, j);
            text += j > 0 ? " " : i > 0 ? "; " : "";
            text += !x                   ? "."
                    : matrix.isComplex() ? fmt::format("{}{:+}i", x->real() + 0, x->imag() + 0)
                                         : fmt::format("{}", x->real() + 0);
        }
    return text;
}

std::string market(const std::string& rest)
{
    return "%%MatrixMarket matrix " + rest;
}

std::string boeing(const std::string& size, const std::string& formats, const std::string& data,
                   int sides = 0)
{
    return fmt::format("{:72}KEY\n 3 1 1 1 {}\n{}\n{}\n{}", "Title", sides, size, formats, data);
}

std::string deflated(std::string bytes, bool gzip = true)
{
    z_stream stream{};
    deflateInit2(&stream, 6, Z_DEFLATED, gzip ? 31 : -15, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

// As the program bzip2 or xz packs it.
std::string packedBy(const std::string& program, const std::string& bytes)
{
    const test::Folder folder;
    test::runProgram(program, {"-1", folder.write("a", bytes)});
    return readFile(folder.path(program == "xz" ? "a.xz" : "a.bz2"));
}

std::string tarred(const Files& files, const std::string& format = "gnu")
{
    const test::Folder folder;
    std::vector<std::string> arguments{"-cf", folder.path("a.tar"), "--format=" + format, "-C",
                                       folder.path()};
    for (const auto& [name, contents] : files) {
        std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
        folder.write(name, contents);
        arguments.push_back(name);
    }
    test::runProgram("tar", arguments);
    return readFile(folder.path("a.tar"));
}

std::string little(std::uint64_t value, std::size_t size)
{
    return bytesOf<std::uint64_t>({value}).substr(0, size);
}

// Stored with 32-bit sizes, or deflated with the 64-bit ones of zip64.
std::string zipped(const Files& files, bool large = false)
{
    const auto small = [&](std::uint64_t value) { return little(large ? ~0ULL : value, 4); };
    std::string body;
    std::string directory;
    for (const auto& [name, contents] : files) {
        const std::string stored = large ? deflated(contents, false) : contents;
        const std::string extra = large ? little(1, 2) + little(24, 2) + little(contents.size(), 8) +
                                              little(stored.size(), 8) + little(body.size(), 8)
                                        : "";
        const std::string common =
            little(45, 4) + little(large ? 8 : 0, 6) +
            little(crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size()), 4) +
            small(stored.size()) + small(contents.size()) + little(name.size(), 2) + little(extra.size(), 2);
        directory += fmt::format("PK\1\2{}{}{}{}{}{}", little(45, 2), common, std::string(10, '\0'),
                                 small(body.size()), name, extra);
        body += fmt::format("PK\3\4{}{}{}{}", common, name, extra, stored);
    }
    const std::string end64 = "PK\6\6" + little(44, 8) + std::string(12, '\0') + little(files.size(), 8) +
                              little(files.size(), 8) + little(directory.size(), 8) + little(body.size(), 8) +
                              "PK\6\7" + little(0, 4) + little(body.size() + directory.size(), 8) +
                              little(1, 4);
    return body + directory + (large ? end64 : "") + "PK\5\6" + little(0, 4) + small(files.size() * 0x10001) +
           small(directory.size()) + small(body.size()) + little(0, 2);
}

std::string integers(const std::vector<int>& values, const std::string& shape = {})
{
    return npyBytes("<i4", false, shape.empty() ? fmt::format("({},)", values.size()) : shape,
                    bytesOf(values));
}

std::string npz(const std::string& format, const std::vector<int>& shape, Files files, bool large = false)
{
    files.emplace_back("format", npyBytes("|S3", false, "()", format));
    files.emplace_back("shape", integers(shape));
    for (auto& file : files)
        file.first += ".npy";
    return zipped(files, large);
}

std::string csr(const std::vector<int>& starts, const std::vector<int>& indices, const std::vector<int>& data,
                bool large = false)
{
    return npz("csr", {2, 3},
               {{"indices", integers(indices)}, {"indptr", integers(starts)}, {"data", integers(data)}},
               large);
}

const std::string plain = market("coordinate real general\n2 3 4\n1 1 1\n1 3 2\n2 2 0\n2 3 -4\n");
const std::string plainBoeing =
    boeing("RUA 2 3 4 0", "(4I2) (4I1) (2E8.1)", " 1 2 3 5\n1212\n 1.0E+00 0.0E+00\n 2.0E+00-4.0E+00\n");
constexpr const char* plainPicture = "1 . 2; . 0 -4";

} // namespace

class MatrixFilesTest : public QObject {
    Q_OBJECT

    static void addColumns()
    {
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("note");
    }

    static void add(const char* name, const std::string& contents, const char* expected = plainPicture,
                    const char* note = "")
    {
        QTest::newRow(name) << QByteArray::fromStdString(contents) << QString(expected) << QString(note);
    }

    static void addMatrixMarket()
    {
        add("plain", plain);
        add("untidy",
            "\xEF\xBB\xBF\r\n  %%matrixmarket  MATRIX Coordinate\tReal General\r\n % c\r\n\r\n 2 3  5\r\n"
            "2 3 -.1D1 % c\r\n%\r\n1.0 3e0 +2.\r\n2\t2 0\r2 3 -3\r\n1 1 1");
        add("no field", market("coordinate general\n1 1 1\n1 1 2.5"), "2.5");
        add("no field, complex", market("coordinate general\n1 1 1\n1 1 2 3"), "2+3i", "complex");
        add("pattern", market("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"), "1 1; 1 .");
        add("skew", market("coordinate integer skew-symmetric\n2 2 2\n2 1 3\n1 1 0"), "0 -3; 3 .");
        add("Hermitian, above", market("coordinate complex hermitian\n2 2 1\n1 2 1 2"), ". 1+2i; 1-2i .");
        add("complex symmetric", market("coordinate complex symmetric\n2 2 1\n2 1 1 2"), ". 1+2i; 1+2i .");
        add("either side", market("coordinate real symmetric\n3 3 2\n2 1 5\n1 3 7"), ". 5 7; 5 . .; 7 . .");
        add("both sides", market("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5"), ". 5; 5 .",
            "both triangles");
        add("array", market("array real general\n2 3\n1\n2\n3\n0\n5\n6"), "1 3 5; 2 . 6");
        add("array in lines", market("array real general\n2 2\n1 2\n3 4"), "1 3; 2 4", "down the columns");
        add("skew array", market("array real skew-symmetric\n3 3\n1\n2\n3"), ". -1 -2; 1 . -3; 2 3 .");
        add("skew array with its diagonal", market("array real skew-symmetric\n3 3\n0\n1\n2\n0\n3\n0"),
            ". -1 -2; 1 . -3; 2 3 .");
        add("complex skew array with its diagonal",
            market("array complex skew-symmetric\n2 2\n0 0\n1 2\n0 0"), ". -1-2i; 1+2i .");
        add("pattern with ones", market("coordinate pattern general\n2 2 2\n1 1 1\n1 2 1.0\n"), "1 1; . .");
        add("Hermitian array", market("array complex hermitian\n2 2\n1 0\n2 3\n4 0"), "1+0i 2-3i; 2+3i 4+0i");
        add("vector", "%%MatrixMarket vector coordinate real general\n3 1\n2 5", ".; 5; .");
        add("no-break spaces", market("coordinate real general\n1\u00A01 1\n1 1\u00A02.5"), "2.5");
        add("no entries", market("coordinate real general\n1 2 0"), ". .");
    }

    static void addBoeing()
    {
        add("Harwell-Boeing", plainBoeing);
        add("narrower than declared", boeing("rua 2 3 4", "(40I2) (40I2) (3E9.1)",
                                             " 1 2 3 5\n 1 2 1 2\n 1.0E+00 0.0E+00 2.0E+00\n-4.0E+00\n"));
        add("scale and decimals",
            boeing("RRA 1 4 4 0", "(5I1) (4I1) (1P,4D8.2)",
                   "12345\n1111\n    15.0 1.5D+00     1500.15+101\n"),
            "1.5 1.5 0.15 1.5e+100", "no decimal point");
        add("Hermitian type", boeing("CHA 2 2 2 0", "(3I1) (2I1) (3F3.1)", "133\n12\n1.00.02.0\n3.0\n"),
            "1+0i 2-3i; 2+3i .");
        add("skew type", boeing("iza 2 2 1 0", "(3I1) (1I1) (9I3)", "122\n2\n  7\n"), ". -7; 7 .");
        add("pattern type", boeing("PSA 2 2 1 0", "(3I1) (1I1)", "122\n2\n"), ". 1; 1 .");
    }

    static void addOthers()
    {
        add("csr", csr({0, 2, 5}, {2, 0, 2, 1, 2}, {2, 1, -1, 0, -3}));
        add("zip64", csr({0, 2, 4}, {0, 2, 1, 2}, {1, 2, 0, -4}, true));
        const std::string data = integers({1, 0, 2, -4});
        add("csc",
            npz("csc", {2, 3},
                {{"indptr", integers({0, 1, 2, 4})}, {"indices", integers({0, 1, 0, 1})}, {"data", data}}));
        add("coo", npz("coo", {2, 3},
                       {{"row", integers({0, 1, 0, 1})}, {"col", integers({0, 1, 2, 2})}, {"data", data}}));
        add("coords",
            npz("coo", {2, 3}, {{"coords", integers({0, 1, 0, 1, 0, 1, 2, 2}, "(2, 4)")}, {"data", data}}));
        add("dia",
            npz("dia", {2, 3},
                {{"offsets", integers({1, -1})}, {"data", integers({9, 1, 2, 3, 9, 9}, "(2, 3)")}}),
            ". 1 .; 3 . 2");
        add("bsr",
            npz("bsr", {2, 4},
                {{"indptr", integers({0, 1})},
                 {"indices", integers({1})},
                 {"data", integers({1, 2, 0, 4}, "(1, 2, 2)")}}),
            ". . 1 2; . . 0 4");
        add("dense npz", zipped({{"arr_0.npy", integers({1, 0, 3, 4}, "(2, 2)")}}), "1 .; 3 4");
        const std::string square = integers({1, 0, 3, 4}, "(2, 2)");
        add("npz with A", zipped({{"b.npy", data}, {"B.npy", square}, {"A.npy", square}}), "1 .; 3 4",
            "`rhs`");
        add("npz with one matrix", zipped({{"f.npy", data}, {"K.npy", square}}), "1 .; 3 4", "'K' is read");
        add("dense json", "[[1, 0], [3, 4]]", "1 .; 3 4");
        add("dense row", "1,0,3\n", "1 . 3");
        add("symmetric, and so no triplets", "2 1 1\n1 2 1\n1 1 2\n", "2 1 1; 1 2 1; 1 1 2", "dense 3 by 3");
        add("named, and so no triplets", "V1,V2,V3\n1,1,5\n2,2,6\n3,3,7\n", "1 1 5; 2 2 6; 3 3 7",
            "dense 3 by 3");
        add("dense square", "2,1,0\n0,2,1\n1,0,2\n", "2 1 .; . 2 1; 1 . 2", "dense 3 by 3");
        add("dense and tall", "1,1,1\n1,2,4\n1,3,9\n1,4,16\n", "1 1 1; 1 2 4; 1 3 9; 1 4 16", "dense 4 by 3");

        add("triplets", "row,col,value\n0,0,1\n0,2,2\n1,1,0\n1,2,-4\n", plainPicture,
            "zero-based triplets of a 2 by 3");
        add("from 1", "V;J;I\n1;1;1\n2;3;1\n0;2;2\n-4;3.0;2\n", plainPicture, "one-based");
        add("declared", "# 2 rows, 3 columns, zero-based\ni,j,v\n1,1,5\n", ". . .; . 5 .");
        add("imaginary column", "im,row,re,col\n2,0,1,0\n", "1+2i", "zero-based");
        add("complex cells", "row,col,value\n0,0,3\n0,1,(1+2j)\n", "3+0i 1+2i", "zero-based");
        add("bare triplets", "1 1 5\n2 2 6\n1 2 7\n2 2 1\n", "5 7; . 7", "one-based triplets");

        add("gzip", deflated(plainBoeing));
        add("gzip in parts", deflated(plain.substr(0, 50)) + deflated(plain.substr(50)));
        for (const std::string program : {"bzip2", "xz"}) {
            add(program.c_str(), packedBy(program, tarred({{"m.rua", plainBoeing}})));
            add((program + " in parts").c_str(),
                packedBy(program, plain.substr(0, 50)) + packedBy(program, plain.substr(50)));
        }
        add("collection",
            deflated(
                tarred({{"m/m_b.mtx", "?"}, {"m/._m.mtx", "?"}, {"m/m.mtx", plain}, {"m/m_name.txt", "?"}})),
            plainPicture, "'m/m.mtx' is read, and not 'm_b.mtx', 'm_name.txt'");
        const std::string deep = std::string(120, 'd') + "/";
        for (const char* format : {"gnu", "pax", "ustar"})
            add(format, tarred({{deep + "README", "?"}, {deep + "m.mtx.gz", deflated(plain)}}, format),
                plainPicture, "not 'README'");
    }

private slots:
    void everyFormGivesItsMatrix_data()
    {
        addColumns();
        addMatrixMarket();
        addBoeing();
        addOthers();
    }

    void everyFormGivesItsMatrix()
    {
        QFETCH(QByteArray, contents);
        QFETCH(QString, expected);
        QFETCH(QString, note);
        const io::LoadedMatrix loaded = io::parseMatrix("a", contents.toStdString());
        QCOMPARE(QString::fromStdString(picture(loaded.matrix)), expected);
        QCOMPARE(loaded.notes.empty(), note.isEmpty());
        VERIFY_CONTAINS(fmt::format("{}", fmt::join(loaded.notes, "\n")), note.toStdString());
    }

    void badFilesNameTheCause_data()
    {
        addColumns();
        const auto real = [](const std::string& rest) { return market("coordinate real general\n" + rest); };
        add("empty", "\n", "the file is empty");
        add("few", real("2 2 2\n1 1 1\n"),
            "a:2: too few entries: the size line promises 2, and the file has 1");
        add("cut line", real("2 2 2\n1 1 1\n2 2"), "too few entries");
        add("many", real("2 2 1\n1 1 1\n2 2 1\n"), "too many entries");
        add("far too few", real("9 9 1000000\n1 1 1\n"), "too few entries");
        add("few in an array", market("array real general\n100000 100000\n1\n"), "too few entries");
        add("many in an array", market("array real general\n1 1\n1 2\n"), "too many entries");
        add("huge", real("9 9 1000000000000000\n"), "memory");
        add("past 32 bits", real("2147483647 9 1\n1 1 1"), "a matrix of 2147483647 by 9");
        add("vast", real("99999999999999999999 9 1\n1 1 1"), "memory");
        add("negative size", real("-2 2 0\n"), "not a count");
        add("past the end", real("2 2 1\n1 3 1\n"), "a:3: column index 3 is out of range");
        add("from 0", real("2 2 1\n0 1 1\n"), "zero-based");
        add("half an index", real("2 2 1\n1.5 1 1\n"), "'1.5' is not an index");
        add("nan", real("1 1 1\n1 1 nan\n"), "a:3: the value is NaN");
        add("overflow", real("1 1 1\n1 1 1e999\n"), "infinite");
        add("sum overflows", real("1 1 2\n1 1 1e308\n1 1 1e308\n"), "infinite");
        add("wrong field", real("1 1 1\n1 1 1 2\n"), "real entries have 3");
        add("misspelt", market("coordinate real symetric\n1 1 0"), "Did you mean 'symmetric'?");
        add("not square", market("coordinate real symmetric\n1 2 0"), "must be square");
        add("disagreeing", market("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 6"), "do not agree");
        add("partly twice", market("coordinate real symmetric\n3 3 3\n2 1 5\n1 2 5\n3 1 1"), "listed once");
        add("skew diagonal", market("coordinate real skew-symmetric\n1 1 1\n1 1 5"),
            "only zeros on its diagonal");
        add("Hermitian diagonal", market("coordinate complex hermitian\n1 1 1\n1 1 5 1"), "real diagonal");
        add("elemental", boeing("RSE 2 1 2 3", "(3I1) (1I1) (3F3.1)", ""), "elemental");
        add("format", boeing("RUA 1 1 1 0", "(2I1) (1I1) (3Z9)", "12\n1\n1\n"),
            "a:4: the Fortran format '(3Z9)'");
        add("pointers", boeing("PUA 2 2 2 0", "(3I1) (2I1)", "143\n12\n"), "out of order");
        add("row index", boeing("PUA 2 2 2 0", "(3I1) (2I1)", "123\n13\n"),
            "a:6: row index 3 is out of range");
        add("npz index", csr({0, 1, 1}, {3}, {1}), "column index 3 is out of range");
        add("npz pointers", csr({0, 1, 2}, {0}, {1}), "too few entries");
        add("dense nan", "1,2\n3,nan\n", "row 2 and column 2, counting from 1, is NaN");
        add("negative index", "i,j,v\n0,-1,1\n", "a:2: column index -1 is out of range");
        add("huge index", "i,j,v\n0,1e15,1\n", "memory");
        add("size line or entry", "2 2 3\n1 1 5\n2 2 6\n1 2 7\n", "size line");
        add("two matrices", tarred({{"a.mtx", plain}, {"b.mtx", plain}}),
            "several matrices: 'a.mtx', 'b.mtx'");
        add("nested", deflated(deflated(deflated(deflated(plain)))), "too deeply");
        add("cut bzip2", "BZh91AY", "truncated");
        add("damaged second part", deflated("1,2\n") + "?" + deflated("3,4\n").substr(1), "damaged");
        add("zstd", "\x28\xB5\x2F\xFD", "packed with zstd");
        add("three triplets", "1 1 5\n2 2 6\n3 3 7\n", "could be 3 triplets of row, column and value");
        add("two triplets", "0,0,5\n1,1,6\n", "could be 2 triplets");
        add("two triplets far apart", "1 1 1\n100000000 100000000 1\n", "could be 2 triplets");
        add("pattern with values", market("coordinate pattern general\n1 1 1\n1 1 2.5\n"),
            "a:3: the banner says 'pattern'");
        add("skew array with a diagonal", market("array real skew-symmetric\n2 2\n0\n1\n5"),
            "a:5: a skew-symmetric matrix has only zeros");
        add("next to empty", real("3000000 3000000 2\n1 1 1\n3000000 3000000 1\n"), "with only 2 entries");
        add("narrow and next to empty", "i,j,v\n0,0,1\n11000000,1,1\n", "with only 2 entries");
    }

    void badFilesNameTheCause()
    {
        QFETCH(QByteArray, contents);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(test::errorOf([&] { io::parseMatrix("a", contents.toStdString()); }),
                        expected.toStdString());
    }

    void damageNeverGivesAnotherMatrix()
    {
        const auto refusedOrIntact = [](const std::string& bytes) {
            try {
                return picture(io::parseMatrix("a.rua", bytes).matrix) == plainPicture;
            } catch (const Error&) {
                return true;
            }
        };
        const std::string archive = csr({0, 2, 4}, {0, 2, 1, 2}, {1, 2, 0, -4}, true);
        for (const std::string& intact :
             {plainBoeing, deflated(plain), packedBy("bzip2", plain), packedBy("xz", plain), archive})
            for (std::size_t k = 0; k < intact.size(); ++k) {
                QVERIFY2(refusedOrIntact(intact.substr(0, k)), qPrintable(QString::number(k)));
                std::string changed = intact;
                changed[k] = static_cast<char>(~changed[k]);
                QVERIFY2(refusedOrIntact(changed), qPrintable(QString::number(k)));
            }
    }

    void unpackingStopsAtItsLimit()
    {
        const std::string zeros(5000, '0');
        for (const std::string& packed : {deflated(zeros), packedBy("bzip2", zeros), packedBy("xz", zeros)}) {
            const io::Compression compression = io::compressionOf(packed).value();
            QCOMPARE(io::decompress("a", packed, compression, 5000, {}), zeros);
            QVERIFY_THROWS_EXCEPTION(LimitError, io::decompress("a", packed, compression, 4999, {}));
        }

        const std::string mebibyte = deflated(std::string(1 << 20, '0'));
        std::string bomb;
        for (int k = 0; k < 257; ++k)
            bomb += mebibyte;
        const test::Folder folder;
        VERIFY_CONTAINS(test::errorOf([&] { io::readMatrix(folder.write("a.mtx.gz", bomb)); }),
                        "unpacks to more than the limit");
        VERIFY_CONTAINS(test::errorOf([&] {
                            io::decompressExactly("a", mebibyte, io::Compression::Gzip, 1ULL << 50, {});
                        }),
                        "a third of the free memory");
    }

    void everyReaderUnpacks()
    {
        const test::Folder folder;
        const std::string table = "x0,x1\n1.5,4\n";
        const std::string array = npyBytes("<f8", false, "(1, 2, 1)", bytesOf<double>({1.5, 4}));
        for (const auto& [name, bytes] : Files{{"a.csv.gz", deflated(table)},
                                               {"a.bz2", packedBy("bzip2", table)},
                                               {"a.json.XZ", packedBy("xz", "[[[1.5], [4]]]")},
                                               {"a.zip", zipped({{"a.csv", table}})},
                                               {"a.npy.gz", deflated(array)},
                                               {"a.npz", zipped({{"arr_0.npy", array}}, true)}}) {
            const std::string file = folder.write(name, bytes);
            QCOMPARE(io::readSimplices(file).simplices.coordinates, (std::vector{1.5, 4.0}));
            QVERIFY(std::ranges::equal(io::readArray(file).array.elements<double>(), std::vector{1.5, 4.0}));
            QCOMPARE(io::readMesh(file).mesh.points, (std::vector{1.5, 4.0}));
            QVERIFY(io::looksLikePackedFile(file));
        }
        QCOMPARE(io::readRightHandSide(folder.path("a.npz"), {}, {}, true).array.shape(), (Shape{1, 2, 1}));
        const std::string segment = folder.write("a.obj.xz", packedBy("xz", "v 1 2 3\nv 4 5 6\nl 1 2\n"));
        QVERIFY(io::looksLikeMeshFile(segment));
        QCOMPARE(io::readMesh(segment).mesh.points, (std::vector<double>{1, 2, 3, 4, 5, 6}));
        VERIFY_CONTAINS(test::errorOf([&] { io::readMesh(folder.write("a.node.gz", deflated("0 2"))); }),
                        "Unpack the .node and .ele files");
        QVERIFY(!io::looksLikeMatrixFile(folder.path("a.csv.gz")));
        QVERIFY(io::looksLikeMatrixFile(folder.write("a.mtx.xz", packedBy("xz", plain))));
        for (const std::string& bytes : {plain, csr({0, 2, 4}, {0, 2, 1, 2}, {1, 2, 0, -4})})
            QVERIFY(std::ranges::equal(io::parseArray("a", bytes).array.elements<double>(),
                                       std::vector<double>{1, 0, 2, 0, 0, -4}));
    }

    void partsAreChosenByName()
    {
        const test::Folder folder;
        const std::string file =
            folder.write("a.npz", zipped({{"x.npy", integers({1})}, {"b.npy", integers({2})}}));
        QCOMPARE(io::readArray(file + ":b", {}, {}, "x").array.at(0).real(), 2);
        QCOMPARE(io::readArray(file, {}, {}, "x").array.at(0).real(), 1);
        QCOMPARE(io::readRightHandSide(file).array.at(0).real(), 2);
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, {"eval", "b", "--load", "b=" + file}).out, "[2]\n"s);
        VERIFY_CONTAINS(test::errorOf([&] { io::readArray(file); }), "several arrays: 'x', 'b'");
        VERIFY_CONTAINS(test::errorOf([&] { io::readArray(file + ":y"); }),
                        "no array 'y'. It holds 'x', 'b'");

        const std::string archive = folder.write("a.tar", tarred({{"d/p.csv", "3\n"}, {"d/q.csv", "4\n"}}));
        QCOMPARE(io::readArray(archive + ":q.csv").array.at(0).real(), 4);
        VERIFY_CONTAINS(test::errorOf([&] { io::readArray(archive); }), "several files: 'p.csv', 'q.csv'");
        const std::string table = folder.write("t", "5\n");
        VERIFY_CONTAINS(test::errorOf([&] { io::readArray(table + ":x"); }), "no part named 'x'");
        QCOMPARE(io::readArray(folder.write("t:x", "6\n")).array.at(0).real(), 6);
    }

    void formatsRepeatFromTheirLastGroup()
    {
        const io::FortranFormat format = *io::parseFortranFormat("(-2P, F5.1, 2(1X, es12.4E3))");
        QCOMPARE(format.first.size(), 3U);
        QCOMPARE(format.first[2].start, 19U);
        QCOMPARE(format.later.size(), 2U);
        QCOMPARE(format.later[1].start, 14U);
        QCOMPARE(*format.later[0].read("1.5"), 150);
        QCOMPARE(*format.later[0].read("15000E 01"), 15);
        QVERIFY(!io::parseFortranFormat("(9999(9999(9999I1)))"));
    }

    void typedMatricesTakeTheUsualNotations()
    {
        for (const char* text :
             {"[2 1; 0 -3]", "A = [2, 1;\n 0, -3];", "np.array([[2, 1],\n [0, -3]])", "2 1; 0 -3",
              "[[2. 1.]\n [0. -3.]]", "{{2,1},{0,-3}}", "2\t1\n0\t-3\n", "2;1\n0;-3", "2 1;\n0 -3"})
            QCOMPARE(picture(io::parseTypedMatrix(text).matrix), "2 1; . -3"s);
        QCOMPARE(picture(io::parseTypedMatrix("[1 2]").matrix), "1 2"s);
        QCOMPARE(picture(io::parseTypedMatrix("[1; 2j]").matrix), "1+0i; 0+2i"s);
        QCOMPARE(picture(io::parseTypedMatrix(plain).matrix), std::string(plainPicture));
        VERIFY_CONTAINS(test::errorOf([] { io::parseTypedMatrix("[1 2; 3]"); }), "ragged");
        VERIFY_CONTAINS(test::errorOf([] { io::parseTypedMatrix("[[1, 2], [3, 4]"); }), "brackets");
    }

    void rightHandSidesComeFromAnyFormat()
    {
        const test::Folder folder;
        const std::string column = market("array real general\n2 1\n0\n7\n");
        const auto withSides = [](const std::string& type, const std::string& data) {
            return boeing("RUA 2 1 1 0", "(2I1) (1I1) (1F3.1) (2F4.1)", type + "\n12\n1\n5.0\n" + data, 1);
        };
        for (const std::string& bytes :
             {"0\n7\n"s, "[0, 7]"s, column, tarred({{"m.mtx", plain}, {"m_b.mtx", column}}),
              withSides("F 1 0", " 0.0 7.0\n"), withSides("MNN 1 1", "12\n2\n 7.0\n")}) {
            const HostArray b = io::readRightHandSide(folder.write("b", bytes)).array;
            QCOMPARE(b.shape(), Shape{2});
            QVERIFY(b.at(0) == 0.0 && b.at(1) == 7.0);
        }
        VERIFY_CONTAINS(io::parseMatrix("a", withSides("F 1 0", " 0.0 7.0\n")).notes.at(0),
                        "right-hand side");
        VERIFY_CONTAINS(test::errorOf([&] { io::readRightHandSide(folder.write("b", "1\nnan\n")); }), "NaN");
        QVERIFY(io::looksLikeMatrixFile(folder.write("c", plainBoeing)));
        QVERIFY(io::looksLikeMatrixFile(folder.write("c", csr({0, 0, 0}, {}, {}))));
        QVERIFY(!io::looksLikeMatrixFile(folder.write("c", "1,2\n3,4\n")));
        QVERIFY(!io::looksLikeMatrixFile(folder.path("absent")));
    }

    void writtenMatricesReadBackTheSame()
    {
        const test::Folder folder;
        std::mt19937_64 random(1);
        const auto value = [&] {
            return random() % 4 == 0 ? 0 : std::bit_cast<double>(random() & ~(1ULL << 62));
        };
        for (int trial = 0; trial < 100; ++trial) {
            sparse::Triplets triplets{1 + trial % 4, 1 + trial % 5, trial % 3 == 0};
            for (std::uint64_t k = random() % 6; k > 0; --k)
                triplets.add(static_cast<int>(random() % triplets.rows),
                             static_cast<int>(random() % triplets.columns), {value(), value()});
            const sparse::Matrix matrix = sparse::assemble(triplets);
            for (const char* name : {"a.mtx", "a.CSV"}) {
                io::writeMatrix(folder.path(name), matrix);
                QCOMPARE(picture(io::readMatrix(folder.path(name)).matrix), picture(matrix));
            }
        }
        io::writeMatrix(folder.path("a.npy"), io::parseMatrix("a", plain).matrix);
        QCOMPARE(picture(io::readMatrix(folder.path("a.npy")).matrix), "1 . 2; . . -4"s);
        io::writeDense(folder.path("x.mtx"), HostArray::of<double>({1, 2, 3, 4, 5, 6}, {2, 3}));
        QCOMPARE(readFile(folder.path("x.mtx")),
                 market("array real general\n2 3\n1.0\n4.0\n2.0\n5.0\n3.0\n6.0\n"));
        VERIFY_CONTAINS(test::errorOf([&] { io::writeMatrix(folder.path("a.txt"), {}); }),
                        ".mtx, .csv or .npy");
    }

    void factorsAreWrittenAllOrNone()
    {
        const test::Folder folder;
        const sparse::Factors factors{io::parseTypedMatrix("[1 0 0; 2 1 0; 0 0 1]").matrix,
                                      io::parseTypedMatrix("[3 4 0; 0 5 0; 0 0 6]").matrix,
                                      sparse::Permutation::fromNewToOld({1, 2, 0}),
                                      sparse::Permutation::fromOldToNew({1, 2, 0})};
        int checks = 0;
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, io::writeFactors(folder.path("f"), factors, {[&] { return ++checks > 2; }, {}}));
        QVERIFY(folder.entries().isEmpty());
        std::filesystem::create_directory(folder.path("q.csv"));
        QVERIFY_THROWS_EXCEPTION(FileError, io::writeFactors(folder.path(), factors));
        QVERIFY(!std::filesystem::exists(folder.path("L.mtx")));
        io::writeFactors(folder.path("f"), factors);
        QCOMPARE(picture(io::readMatrix(folder.path("f/L.mtx")).matrix), "1 . .; 2 1 .; . . 1"s);
        QCOMPARE(picture(io::readMatrix(folder.path("f/U.mtx")).matrix), "3 4 .; . 5 .; . . 6"s);
        QCOMPARE(readFile(folder.path("f/p.csv")), "1\n2\n0\n"s);
        QCOMPARE(readFile(folder.path("f/q.csv")), "2\n0\n1\n"s);
        QVERIFY(readFile(folder.path("f/p.npy")) == integers({1, 2, 0}));
        QVERIFY(readFile(folder.path("f/q.npy")) == integers({2, 0, 1}));
    }
};

const tessera::test::Registered<MatrixFilesTest> registered("matrix_files");

} // namespace matrix_files_test

#include "matrix_files_test.moc"
