// MATLAB files, as matio writes them in each version, and as SciPy wrote the fuzzer's seeds.

#include "tests/support/support.h"

#include "core/io/array/array_text.h"
#include "core/io/matrix/matrices.h"
#include "core/io/simplices.h"

#include <fmt/format.h>
#include <matio.h>

#include <numeric>

namespace matlab_files_test {

using namespace tessera;
using namespace std::string_literals;

namespace {

matvar_t* variable(const char* name, matio_classes kind, matio_types type, std::vector<std::size_t> shape,
                   void* data, int flags = 0)
{
    return Mat_VarCreate(name, kind, type, static_cast<int>(shape.size()), shape.data(), data, flags);
}

// The values go down the columns.
matvar_t* doubles(const char* name, std::vector<std::size_t> shape, std::vector<double> values)
{
    return variable(name, MAT_C_DOUBLE, MAT_T_DOUBLE, std::move(shape), values.data());
}

// [4 0; 2 3], unless the rows say otherwise.
matvar_t* sparseMatrix(const char* name, std::vector<mat_uint32_t> rows = {0, 1, 1})
{
    mat_uint32_t starts[] = {0, 2, 3};
    double values[] = {4, 2, 3};
    mat_sparse_t stored{3, rows.data(), 3, starts, 3, 3, values};
    return variable(name, MAT_C_SPARSE, MAT_T_DOUBLE, {2, 2}, &stored);
}

matvar_t* text(const char* name)
{
    char letters[] = "abc";
    return variable(name, MAT_C_CHAR, MAT_T_UINT8, {1, 3}, letters);
}

// As in the SuiteSparse collection.
matvar_t* problem()
{
    matvar_t* fields[] = {text("name"), sparseMatrix("A"), doubles("id", {1, 1}, {7}),
                          doubles("b", {2, 1}, {8, 7}), nullptr};
    return variable("Problem", MAT_C_STRUCT, MAT_T_STRUCT, {1, 1}, static_cast<void*>(fields));
}

std::string summary(const HostArray& array)
{
    std::string all = fmt::format("{} {}", nameOf(array.dtype()), describe(array.shape()));
    for (std::int64_t k = 0; k < array.size(); ++k)
        all += " " + io::formatElement(array, k);
    return all;
}

std::string arrayIn(const std::string& file)
{
    return summary(io::readArray(file).array);
}

std::string seed(const std::string& name)
{
    return TESSERA_SOURCE_DIR "/tests/fuzz/seeds/matlab/" + name;
}

} // namespace

class MatlabFilesTest : public QObject {
    Q_OBJECT

    static void addVersions()
    {
        QTest::addColumn<int>("version");
        QTest::addColumn<bool>("compressed");
        QTest::newRow("6") << int{MAT_FT_MAT5} << false;
        QTest::newRow("7") << int{MAT_FT_MAT5} << true;
        QTest::newRow("7.3") << int{MAT_FT_MAT73} << true;
    }

    std::string saved(const std::vector<matvar_t*>& variables) const
    {
        QFETCH(int, version);
        QFETCH(bool, compressed);
        std::string path = folder_.path("a.mat");
        mat_t* file = Mat_CreateVer(path.c_str(), nullptr, static_cast<mat_ft>(version));
        for (matvar_t* one : variables) {
            Mat_VarWrite(file, one, compressed ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE);
            Mat_VarFree(one);
        }
        Mat_Close(file);
        return path;
    }

    test::Folder folder_;

private slots:
    void arraysKeepTheirTypeAndIndices_data() { addVersions(); }
    void arraysKeepTheirTypeAndIndices()
    {
        std::vector<std::int16_t> counting(12);
        std::iota(counting.begin(), counting.end(), 0);
        float real[] = {1, 2};
        float imaginary[] = {3, -4};
        mat_complex_split_t parts{real, imaginary};
        std::uint8_t truths[] = {1, 0};
        std::uint64_t large[] = {9007199254740993, 1ULL << 63};
        const std::string file = saved(
            {variable("cube", MAT_C_INT16, MAT_T_INT16, {2, 3, 2}, counting.data()),
             variable("z", MAT_C_SINGLE, MAT_T_SINGLE, {1, 2}, &parts, MAT_F_COMPLEX),
             variable("t", MAT_C_UINT8, MAT_T_UINT8, {2, 1}, truths, MAT_F_LOGICAL),
             variable("n", MAT_C_UINT64, MAT_T_UINT64, {1, 1}, large),
             variable("past", MAT_C_UINT64, MAT_T_UINT64, {1, 2}, large), sparseMatrix("S"), text("s")});
        QCOMPARE(arrayIn(file + ":cube"), "i32 (2, 3, 2) 0 6 2 8 4 10 1 7 3 9 5 11"s);
        QCOMPARE(arrayIn(file + ":z"), "c64 (2,) 1.0+3.0j 2.0-4.0j"s);
        QCOMPARE(arrayIn(file + ":t"), "bool (2,) true false"s);
        QCOMPARE(arrayIn(file + ":n"), "i64 () 9007199254740993"s);
        QCOMPARE(arrayIn(file + ":S"), "f64 (2, 2) 4.0 0.0 2.0 3.0"s);
        VERIFY_CONTAINS(test::errorOf([&] { arrayIn(file + ":past"); }), "past the range of i64");
        VERIFY_CONTAINS(test::errorOf([&] { arrayIn(file + ":s"); }), "'s' is no array of numbers");
        VERIFY_CONTAINS(test::errorOf([&] { arrayIn(file); }), "several arrays");
    }

    void aSystemIsFoundByNameOrShape_data() { addVersions(); }
    void aSystemIsFoundByNameOrShape()
    {
        for (const bool collection : {true, false}) {
            const std::string file =
                collection ? saved({problem()})
                           : saved({doubles("n", {1, 1}, {2}), doubles("K", {2, 2}, {4, 2, 0, 3}),
                                    doubles("f", {1, 2}, {8, 7})});
            const io::LoadedMatrix loaded = io::readMatrix(file);
            QCOMPARE(loaded.matrix.pattern(), (sparse::Pattern{2, 2, {0, 1, 3}, {0, 0, 1}}));
            QCOMPARE(summary(loaded.matrix.values()), "f64 (3,) 4.0 2.0 3.0"s);
            VERIFY_CONTAINS(loaded.notes.at(0), collection ? "'Problem.A' is read" : "'K' is read");
            QCOMPARE(summary(io::readRightHandSide(file).array), "f64 (2,) 8.0 7.0"s);
        }
    }

    void simplicesAreRead_data() { addVersions(); }
    void simplicesAreRead()
    {
        const SimplexSet set = io::readSimplices(saved({doubles("v", {3, 2}, {1, 2, 3, 1, 5, 2})})).simplices;
        QCOMPARE(set.coordinates, test::triangle().coordinates);
    }

    void badFilesNameTheCause_data() { addVersions(); }
    void badFilesNameTheCause()
    {
        VERIFY_CONTAINS(test::errorOf([&] { arrayIn(saved({text("s")})); }), "no array of numbers, only 's'");
        VERIFY_CONTAINS(test::errorOf([&] {
                            io::readMatrix(saved({sparseMatrix("A", {0, 1, 2})}));
                        }),
                        "row index 2 is out of range");
        const std::string whole = readFile(saved({problem()}));
        for (std::size_t size = 20; size < whole.size(); size += 1 + whole.size() / 100)
            QVERIFY_THROWS_EXCEPTION(ParseError, io::parseMatrix("a.mat", whole.substr(0, size)));
    }

    void filesFromSciPyAreRead()
    {
        QCOMPARE(arrayIn(seed("dense.mat")), "f64 (2, 3) 1.0 2.0 3.0 4.0 5.0 6.5"s);
        QCOMPARE(arrayIn(seed("version4.mat")), "c128 (2, 2) 1.0+0.0j 0.0+2.0j 3.0+0.0j 4.0+0.0j"s);
        QCOMPARE(arrayIn(seed("sparse.mat")), "c128 (2, 2) 1.0+0.0j 0.0+2.0j 0.0+0.0j 4.0+0.0j"s);
        QCOMPARE(arrayIn(seed("struct.mat:P.A")), "f64 (2, 2) 1.0 0.0 0.0 1.0"s);
        QCOMPARE(arrayIn(folder_.write("text.mat", "  1.5e+00  2.0e+00\n")), "f64 (2,) 1.5 2.0"s);
    }

    void damageToCompressedNumbersIsFound()
    {
        const std::string intact = readFile(seed("compressed.mat"));
        const std::string expected = "f64 (2, 3) 1.0 2.0 3.0 4.0 5.0 6.5";
        QCOMPARE(summary(io::parseArray("a.mat", intact).array), expected);
        for (std::size_t k = 128; k < intact.size(); ++k) {
            std::string changed = intact;
            changed[k] = static_cast<char>(~changed[k]);
            QVERIFY_THROWS_EXCEPTION(ParseError, io::parseArray("a.mat", changed));
        }
    }
};

const tessera::test::Registered<MatlabFilesTest> registered("matlab_files");

} // namespace matlab_files_test

#include "matlab_files_test.moc"
