#include "tests/support/support.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/io/array/png.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <random>

namespace array_files_test {

using namespace tessera;
using namespace std::string_literals;
using test::bytesOf;
using test::npyBytes;

namespace {

using Complex = std::complex<double>;

struct Text : Output {
    void write(std::string_view bytes) override
    {
        text += bytes;
        longest = std::max(longest, bytes.size());
    }

    std::string text;
    std::size_t longest = 0;
};

std::string printed(const HostArray& array)
{
    Text output;
    io::printArray(output, array);
    return output.text;
}

// Type, shape and elements, as in "i32 (2,) [1,2]".
std::string summary(const HostArray& array)
{
    const std::string text = printed(array);
    return std::string(nameOf(array.dtype())) + " " + describe(array.shape()) + " " +
           text.substr(0, text.size() - 1);
}

std::string joined(const std::vector<std::string>& notes)
{
    return std::accumulate(notes.begin(), notes.end(), std::string());
}

bool sameBits(const HostArray& a, const HostArray& b)
{
    return a.dtype() == b.dtype() && a.shape() == b.shape() &&
           std::memcmp(a.memory().get(), b.memory().get(), a.bytes()) == 0;
}

// Any bit pattern but a NaN.
HostArray randomArray(DType type, const Shape& shape)
{
    std::mt19937_64 random(1);
    HostArray array(type, shape);
    withDType(dtypeOf(partOf(type)), [&]<class T>(T) {
        if constexpr (std::is_arithmetic_v<T>)
            for (T& x : std::span(static_cast<T*>(array.memory().get()), array.bytes() / sizeof(T)))
                do {
                    const std::uint64_t bits = type == DType::Bool ? random() % 2 : random();
                    std::memcpy(&x, &bits, sizeof x);
                } while (std::isnan(x));
    });
    return array;
}

std::string bigEndian(std::uint32_t x)
{
    return bytesOf<std::uint32_t>({__builtin_bswap32(x)});
}

std::string chunk(const std::string& name, const std::string& data)
{
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : name + data) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return bigEndian(data.size()) + name + data + bigEndian(~crc);
}

enum ColourType : char { Grey = 0, Rgb = 2, Indexed = 3, GreyAlpha = 4, Rgba = 6 };

// `lines` are the scanlines, each after its filter byte.
std::string pngBytes(int width, int height, char depth, ColourType type, const std::string& lines,
                     const std::string& moreChunks = {}, bool interlaced = false)
{
    return "\x89PNG\r\n\x1A\n" +
           chunk("IHDR", bigEndian(width) + bigEndian(height) + std::string{depth, type, 0, 0, interlaced}) +
           moreChunks + chunk("IDAT", qCompress(QByteArray::fromStdString(lines)).mid(4).toStdString()) +
           chunk("IEND", "");
}

} // namespace

class ArrayFilesTest : public QObject {
    Q_OBJECT

    static void addColumns()
    {
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QByteArray>("expected");
        QTest::addColumn<QByteArray>("note");
    }

    static void addFile(const char* description, const std::string& contents, const char* expected,
                        const char* note = "")
    {
        QTest::newRow(description) << QByteArray::fromStdString(contents) << QByteArray(expected)
                                   << QByteArray(note);
    }

    static void addNpyFiles()
    {
        const auto add = [](const char* type, const std::string& data, const char* expected) {
            addFile(type, npyBytes(type, false, "(2,)", data), expected);
        };
        add("|b1", "\0\7"s, "bool (2,) [false,true]");
        add("|i1", "\x80\x7F", "i32 (2,) [-128,127]");
        add("|u1", "\x80\xFF", "i32 (2,) [128,255]");
        add(">i2", "\xFF\xFE\1\2", "i32 (2,) [-2,258]");
        add("<u2", "\xFF\xFF\1\2", "i32 (2,) [65535,513]");
        add("<i4", bytesOf<int>({INT32_MIN, 1}), "i32 (2,) [-2147483648,1]");
        add("<u4", bytesOf<unsigned>({UINT32_MAX, 1}), "i64 (2,) [4294967295,1]");
        add("<i8", bytesOf<std::int64_t>({INT64_MIN, 9007199254740993}),
            "i64 (2,) [-9223372036854775808,9007199254740993]");
        add("<u8", bytesOf<std::uint64_t>({INT64_MAX, 0}), "i64 (2,) [9223372036854775807,0]");
        add("<f2", bytesOf<std::uint16_t>({0xC100, 0x7C00}), "f32 (2,) [-2.5,inf]");
        add("<f4", bytesOf<float>({0.1F, -0.0F}), "f32 (2,) [0.1,-0.0]");
        add("<f16", bytesOf<long double>({0.1L, -3}), "f64 (2,) [0.1,-3.0]");
        add(">c8", "\x3F\x80\0\0\x40\0\0\0\0\0\0\0\xBF\0\0\0"s, "c64 (2,) [1.0+2.0j,0.0-0.5j]");
        add("<c16", bytesOf<double>({1, 2, 3, 4}), "c128 (2,) [1.0+2.0j,3.0+4.0j]");
        addFile("column-major", npyBytes("|u1", true, "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13"s),
                "i32 (2, 3, 2) [[[0,1],[2,3],[4,5]],[[6,7],[8,9],[10,11]]]");
        addFile("no axes", npyBytes("<f8", true, "()", bytesOf<double>({7})), "f64 () 7.0");
        addFile("no elements", npyBytes("<f8", true, "(2, 0, 3)", ""), "f64 (2, 0, 3) [[],[]]");
    }

    static void addPictures()
    {
        addFile("1 bit", pngBytes(3, 1, 1, Grey, "\0\xA0"s), "f64 (1, 3) [[1.0,0.0,1.0]]");
        addFile("2 bits", pngBytes(2, 1, 2, Grey, "\0\x70"s), "f64 (1, 2) [[0.3333333333333333,1.0]]");
        addFile("4 bits", pngBytes(1, 2, 4, Grey, "\0\x30\0\x60"s), "f64 (2, 1) [[0.2],[0.4]]");
        addFile("gamma", pngBytes(1, 1, 8, Rgb, "\0\x33\x66\xFF"s, chunk("gAMA", bigEndian(100'000))),
                "f64 (1, 1, 3) [[[0.2,0.4,1.0]]]");
        addFile("16 bits", pngBytes(1, 1, 16, Rgba, "\0\0\1\x33\x33\0\0\xFF\xFF"s),
                "f64 (1, 1, 4) [[[1.5259021896696422e-05,0.2,0.0,1.0]]]");
        addFile("grey with alpha", pngBytes(1, 1, 8, GreyAlpha, "\0\x33\x66"s),
                "f64 (1, 1, 4) [[[0.2,0.2,0.2,0.4]]]");
        addFile("a transparent grey", pngBytes(2, 1, 4, Grey, "\0\x36"s, chunk("tRNS", "\0\3"s)),
                "f64 (1, 2, 4) [[[0.2,0.2,0.2,0.0],[0.4,0.4,0.4,1.0]]]");
        addFile("a transparent colour",
                pngBytes(1, 1, 8, Rgb, "\0\x33\0\0"s, chunk("tRNS", "\0\x33\0\0\0\0"s)),
                "f64 (1, 1, 4) [[[0.2,0.0,0.0,0.0]]]");
        const std::string palette = chunk("PLTE", "\xFF\0\0\0\x33\0"s);
        addFile("palette", pngBytes(2, 1, 1, Indexed, "\0\x80"s, palette),
                "f64 (1, 2, 3) [[[0.0,0.2,0.0],[1.0,0.0,0.0]]]");
        addFile("palette with alpha", pngBytes(2, 1, 8, Indexed, "\0\0\1"s, palette + chunk("tRNS", "f")),
                "f64 (1, 2, 4) [[[1.0,0.0,0.0,0.4],[0.0,0.2,0.0,1.0]]]");
        // Adam7 sends (0, 0); (0, 2); (2, 0) and (2, 2); (0, 1); (2, 1); and then row 1.
        addFile("interlaced", pngBytes(3, 3, 4, Grey, "\0\x30\0\x90\0\xC3\0\x60\0\0\0\xF0\xC0"s, "", true),
                "f64 (3, 3) [[0.2,0.4,0.6],[1.0,0.0,0.8],[0.8,0.0,0.2]]");
    }

    static void addTables()
    {
        const char* square = "f64 (2, 2) [[1.0,2.0],[3.0,4.0]]";
        addFile("matrix", "1.0,2\n3,4\n", square);
        addFile("untidy", "\xEF\xBB\xBF# note\r\n 1  2.\r\n\r\n+3 \"4e0\"", square);
        addFile("header", "[m];[s]\n1;2\n3;4\n", square,
                "a:1: the row that starts with '[m]' is passed over");
        addFile("labels", "a,1,2\nb,3,4\n", square, "column 1 holds text, such as 'a'");
        addFile("dates", "x,day,y\n1,2024-01-31,2\n3,2024-02-01,4\n", square, "column 2 holds text");
        addFile("total", "a,1,2\nTotal,3,4\n", square, "a:2: the row 'Total' is read like the others");
        addFile("trailing separators", "1,2,\n3,4,\n", square, "nothing after column 2");
        addFile("column", "1\n2\n", "f64 (2,) [1.0,2.0]");
        addFile("column with a gap", "1\n\n2\n", "f64 (2,) [1.0,2.0]", "a:2: lines without a value");
        addFile("row", "1\tnan\t-inf", "f64 (3,) [1.0,nan,-inf]");
        addFile("cell", "5", "f64 (1,) [5.0]");
        addFile("truth", "true,False,TRUE", "f64 (3,) [1.0,0.0,1.0]");
        addFile("empty cells", "1,\n,4\n", "f64 (2, 2) [[1.0,nan],[nan,4.0]]",
                "a:1: column 2 of line 1 is empty, and is read as nan (2 empty");
        addFile("complex", "1, (1e+2-2e-1j),-3j,1+-2j,5",
                "c128 (5,) [1.0+0.0j,100.0-0.2j,0.0-3.0j,1.0-2.0j,5.0+0.0j]");
        addFile("numbered columns", "0,1,2\n.5,1,1\n", "f64 (2, 3) [[0.0,1.0,2.0],[0.5,1.0,1.0]]",
                "if it is a header");
        addFile("long integers", "1,9007199254740993", "i64 (2,) [1,9007199254740993]", "read as i64");
        addFile("long integers among reals", "0.5,9007199254740993", "f64 (2,) [0.5,9007199254740992.0]",
                "rounded");
    }

    static void addJsonFiles()
    {
        addFile("integers", "[[1], [9007199254740993]]", "i64 (2, 1) [[1],[9007199254740993]]");
        addFile("mixed", R"([1, 2.5, true, "-inf"])", "f64 (4,) [1.0,2.5,1.0,-inf]");
        addFile("Python's words", "[1.0, NaN,Infinity, -Infinity]", "f64 (4,) [1.0,nan,inf,-inf]");
        addFile("R's words", R"(["NA", "NaN", "Inf", "-Inf"])", "f64 (4,) [nan,nan,inf,-inf]");
        addFile("words in a string", R"({"a": "a NaN", "value": NaN})", "f64 () nan");
        addFile("UTF-16", "\xFF\xFE[\0\x37\0]\0"s, "i64 (1,) [7]");
        addFile("bools", "[true, false]", "bool (2,) [true,false]");
        addFile("empty lists", "[[], []]", "f64 (2, 0) [[],[]]");
        addFile("object",
                R"({"value": [[1, "nan"]], "more": {"value": [null]}, "dtype": "c64", "shape": [1]})",
                "c64 (1,) [1.0+nanj]");
        addFile("rounded once", R"({"dtype": "f32", "value": 7.038531e-26})", "f32 () 7.038531e-26");
    }

private slots:
    void filesGiveTheirArrays_data()
    {
        addColumns();
        addNpyFiles();
        addPictures();
        addTables();
        addJsonFiles();
    }

    void filesGiveTheirArrays()
    {
        QFETCH(QByteArray, contents);
        QFETCH(QByteArray, expected);
        QFETCH(QByteArray, note);
        const io::LoadedArray loaded = io::parseArray("a", contents.toStdString());
        QCOMPARE(QByteArray::fromStdString(summary(loaded.array)), expected);
        QCOMPARE(loaded.notes.empty(), note.isEmpty());
        VERIFY_CONTAINS(joined(loaded.notes), note.toStdString());
        QVERIFY(
            sameBits(io::readArray(test::Folder().write("a", contents.toStdString())).array, loaded.array));
    }

    void badFilesNameTheCause_data()
    {
        addColumns();
        addFile("empty", "\n", "a: the file is empty");
        addFile("only a header", "x,y\n", "no numbers below its header");
        addFile("only text", "x\na\nb\n", "a:2: 'a' in column 1 is not a number");
        addFile("text", "1,2\n3,four\n", "a:2: 'four' in column 2 is not a number");
        addFile("text in the first row", "1,two\n3,4\n", "a:1: 'two' in column 2");
        addFile("text in the only row", "1,two,3\n", "a:1: 'two' in column 2");
        addFile("a gap first", "n/a\n1\n", "a:1: 'n/a' in column 1");
        addFile("a spreadsheet error", "1\n#DIV/0!\n2\n", "a:2: '#DIV/0!'");
        addFile("percentages", "1,5%\n2,6%\n", "'5%' in column 2");
        addFile("ragged", "1,2\n3\n", "a:2: ragged row");
        addFile("cut UTF-16", "\xFF\xFE\x31\0\x32"s, "not text in the encoding 'UTF-16'");

        addFile("u8", npyBytes("<u8", false, "(2,)", bytesOf<std::uint64_t>({1, 1ULL << 63})),
                "element 1 is 9223372036854775808");
        addFile("strings", npyBytes("<U1", false, "(1,)", "abcd"), "'<U1' is not a number");
        addFile("cut data", npyBytes("<f8", false, "(2,)", "12345678"), "truncated");
        addFile("endless axis", npyBytes("<f8", false, "(0, 18446744073709551615)", ""), "'shape'");

        addFile("ragged lists", "[[1, 2],\n[3]]", "a:2: ragged");
        addFile("null", "[null]", "found null");
        addFile("unknown word", "[NaN,\nnan]", "a:2: this is not valid JSON");
        addFile("number in quotes", R"(["1e999"])", "found the text '1e999'");
        addFile("33 axes", std::string(33, '[') + std::string(33, ']'), "a: 33 axes");
        addFile("no value", "{}", "no key 'value'");
        addFile("two values", R"({"value": 1, "value": 2})", "twice");
        addFile("wrong shape", R"({"shape": [3], "value": [1]})", "has shape (1,), but the file says (3,)");
        addFile("negative shape", R"({"shape": [-1], "value": [1]})", "not a list of lengths");
        addFile("unknown dtype", R"({"dtype": "u8", "value": 1})", "dtype is unknown");
        addFile("fraction", R"({"dtype": "i64", "value": [1, 1.5]})", "element 1 is 1.5");
        addFile("past i32", R"({"dtype": "i32", "value": [2147483648]})", "not of dtype i32");
        addFile("no pairs", R"({"dtype": "c64", "value": [1, 2, 3]})", "not pairs");

        addFile("missing lines", pngBytes(1, 2, 8, Grey, "\0\1"s), "a: the picture is damaged");
        addFile("bad index", pngBytes(1, 1, 8, Indexed, "\0\1"s, chunk("PLTE", "abc")), "not in the palette");
        addFile("absurd size", pngBytes(2'000'000'000, 2'000'000'000, 8, Grey, "\0\1"s),
                "cannot hold 2000000000 by");
    }

    void badFilesNameTheCause()
    {
        QFETCH(QByteArray, contents);
        QFETCH(QByteArray, expected);
        VERIFY_CONTAINS(test::errorOf([&] { io::parseArray("a", contents.toStdString()); }),
                        expected.toStdString());
    }

    void anyDamageToAPictureIsFound()
    {
        const std::string intact = pngBytes(2, 1, 8, Grey, "\0\1\2"s, chunk("tRNS", "\0\1"s));
        for (std::size_t k = 0; k < intact.size(); ++k) {
            std::string changed = intact;
            changed[k] ^= 0x10;
            QVERIFY_THROWS_EXCEPTION(ParseError, io::parseArray("a.png", changed));
            QVERIFY_THROWS_EXCEPTION(ParseError, io::parseArray("a.png", intact.substr(0, k)));
        }
        VERIFY_CONTAINS(test::errorOf([] { io::parseArray("a.png", "GIF89a"); }), "not a PNG");
        VERIFY_CONTAINS(test::errorOf([] { io::readArray(test::Folder().path("a.png")); }), "cannot open");
    }

    void longColumnMajorRowsAreReadInPieces()
    {
        constexpr int length = 700'000;
        std::vector<int> stored(2 * length);
        for (int k = 0; k < 2 * length; ++k)
            stored[k] = k % 2 * length + k / 2;
        const HostArray array =
            io::parseArray("a", npyBytes("<i4", true, "(2, 700000)", bytesOf(stored))).array;
        std::iota(stored.begin(), stored.end(), 0);
        QVERIFY(sameBits(array, HostArray::of(stored, {2, length})));
    }

    void arraysPrintAsLists()
    {
        QCOMPARE(printed(HostArray::of<double>({42, 42, 42, 42}, {2, 2})), "[[42.0,42.0],[42.0,42.0]]\n");
        QCOMPARE(printed(HostArray::of<double>({-0.0, 1e5, 1e22, 1e-4, 5e-324, -NAN, -INFINITY})),
                 "[-0.0,100000.0,1e+22,0.0001,5e-324,nan,-inf]\n");
        QCOMPARE(printed(HostArray::of<float>({0.1F, 1e15F, 16})), "[0.1,1e+15,16.0]\n");
        QCOMPARE(printed(HostArray()), "[]\n");
        const HostArray complex = HostArray::of<Complex>({{1, -0.0}, {-NAN, INFINITY}});
        QCOMPARE(io::formatElement(complex, 0), "1.0-0.0j");
        QCOMPARE(io::formatElement(complex, 1), "nan+infj");
        QVERIFY_THROWS_EXCEPTION(InputError, io::formatElement(complex, 2));

        Text json;
        io::printArrayAsJson(json, complex, {{"key", "a\n"}});
        QCOMPARE(json.text, R"({"shape":[2],"dtype":"c128","value":[[1.0,-0.0],["nan","inf"]],"key":"a\n"})"
                            "\n");
    }

    void filesHoldTheExpectedBytes()
    {
        const test::Folder folder;
        const auto written = [&](const char* name, const HostArray& array) {
            io::writeArray(folder.path(name), array);
            return readFile(folder.path(name));
        };
        QCOMPARE(written("a.csv", HostArray::of<double>({0.5}, {})), "0.5\n");
        QCOMPARE(written("a.csv", HostArray::of<bool>({true, false})), "true\nfalse\n");
        QCOMPARE(written("a.CSV", HostArray::of<int>({1, 2, 3, 4, 5, 6}, {2, 3})), "1,2,3\n4,5,6\n");
        QCOMPARE(written("a.csv", HostArray()), "");
        QCOMPARE(written("a.npy", HostArray::of<bool>({true, false})),
                 npyBytes("|b1", false, "(2,)", "\1\0"s));
        QCOMPARE(written("a.npy", HostArray::of<Complex>({{1, 2}}, {})),
                 npyBytes("<c16", false, "()", bytesOf<double>({1, 2})));
    }

    void writtenArraysReadBackToTheSameBits()
    {
        const test::Folder folder;
        const auto survives = [&](const char* name, const HostArray& array) {
            io::writeArray(folder.path(name), array);
            return sameBits(io::readArray(folder.path(name)).array, array);
        };
        for (const DType type :
             {DType::Bool, DType::I32, DType::I64, DType::F32, DType::F64, DType::C64, DType::C128})
            for (const Shape& shape : {Shape{}, Shape{5000}, Shape{3, 1, 2}, Shape{2, 0, 3}, Shape(32, 1)})
                for (const char* name : {"a.npy", "a.json"})
                    QVERIFY2(survives(name, randomArray(type, shape)),
                             (name + " "s + std::string(nameOf(type)) + describe(shape)).c_str());
        for (const DType type : {DType::I64, DType::F64, DType::C128})
            for (const Shape& shape : {Shape{5000}, Shape{100, 70}})
                QVERIFY(survives("a.csv", randomArray(type, shape)));

        for (const Shape& shape : {Shape{16, 16}, Shape{8, 32, 3}, Shape{32, 8, 4}}) {
            const HostArray picture(DType::F64, shape);
            for (int k = 0; double& sample : picture.elements<double>())
                sample = k++ % 256 / 255.0;
            QVERIFY(survives("a.png", picture));
        }
    }

    void picturesChooseTheirRange()
    {
        const test::Folder folder;
        std::string notes;
        const auto shown = [&]<class T>(const std::vector<T>& values, std::int64_t channels = 1) {
            notes = joined(io::writeArray(
                folder.path("a.png"), HostArray::of(values, {1, std::ssize(values) / channels, channels})));
            const HostArray read = io::readArray(folder.path("a.png")).array;
            std::vector<long> levels;
            for (const double sample : read.elements<double>())
                levels.push_back(std::lround(255 * sample));
            return levels;
        };
        using Levels = std::vector<long>;
        QCOMPARE(shown(std::vector{true, false}), (Levels{255, 0}));
        QCOMPARE(notes, "");
        QCOMPARE(shown(std::vector<double>{-1e-9, 0.2, 1 + 1e-7, INFINITY}), (Levels{0, 51, 255, 255}));
        QCOMPARE(notes, "");
        QCOMPARE(shown(std::vector{1, 2, 200}), (Levels{1, 2, 200}));
        VERIFY_CONTAINS(notes, "255 as white");
        QCOMPARE(shown(std::vector{-1.0F, 0.0F, 4.0F}), (Levels{0, 51, 255}));
        VERIFY_CONTAINS(notes, "the least value, -1, as black and the greatest, 4, as white");
        QCOMPARE(shown(std::vector{-1e308, -6e307, 1e308}), (Levels{0, 51, 255}));
        QCOMPARE(shown(std::vector{300, 300}), (Levels{0, 0}));
        VERIFY_CONTAINS(notes, "only finite value, 300");
        QCOMPARE(shown(std::vector<double>{NAN, NAN, NAN, NAN}, 4), (Levels{0, 0, 0, 255}));
        VERIFY_CONTAINS(notes, "nan as black (4 values)");
    }

    void refusalsLeaveNoFile()
    {
        const test::Folder folder;
        const auto refusal = [&](const char* name, DType type, const Shape& shape) {
            return test::errorOf([&] { io::writeArray(folder.path(name), randomArray(type, shape)); });
        };
        VERIFY_CONTAINS(refusal("a.txt", DType::F64, {2}), ".csv, .npy, .png or .json");
        VERIFY_CONTAINS(refusal("a.csv", DType::F64, {2, 2, 2}), "(2, 2, 2). Merge axes with reshape");
        VERIFY_CONTAINS(refusal("a.png", DType::C64, {2, 2}), "Take abs");
        VERIFY_CONTAINS(refusal("a.png", DType::F64, {4}), "(4,) is no picture");
        VERIFY_CONTAINS(refusal("a.png", DType::F64, {2, 2, 2}), "Reshape it");
        VERIFY_CONTAINS(refusal("a.png", DType::F64, {0, 2}), "cannot have the shape (0, 2)");
        QCOMPARE(folder.entries(), QStringList());
    }

    void aFailedWritePassesThroughLibpng()
    {
        struct : Output {
            void write(std::string_view) override { throw FileError("a.png", "the disk is full"); }
        } full;
        QCOMPARE(test::errorOf([&] {
                     io::writePng("a.png", full, randomArray(DType::F64, {2, 2}), {});
                 }),
                 "a.png: the disk is full.");
    }

    void longWorkStreamsAndCanBeCancelled()
    {
        const HostArray array = randomArray(DType::I32, {1100, 1000});
        Text output;
        io::printArray(output, array);
        QVERIFY(output.longest < output.text.size() / 100);

        double reached = 0;
        const Progress stopMidway{[&] { return reached > 0; }, [&](double fraction) { reached = fraction; }};
        for (const char* name : {"a.csv", "a.npy", "a.png", "a.json"}) {
            const test::Folder folder;
            reached = 0;
            QVERIFY_THROWS_EXCEPTION(Cancelled, io::writeArray(folder.path(name), array, stopMidway));
            QCOMPARE(folder.entries(), QStringList());
            io::writeArray(folder.path(name), array);
            reached = 0;
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     io::parseArray(name, readFile(folder.path(name)), stopMidway));
        }
        reached = 0;
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 io::printArray(output, HostArray(DType::F64, {1 << 20, 0}), stopMidway));
    }
};

const tessera::test::Registered<ArrayFilesTest> registered("array_files");

} // namespace array_files_test

#include "array_files_test.moc"
