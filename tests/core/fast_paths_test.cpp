// The code that only large inputs or other processors reach.

#include "core/array/arrays.h"
#include "core/base/files.h"
#include "core/io/array/arrays.h"
#include "core/io/simplices.h"
#include "tests/support/support.h"

#include <algorithm>
#include <bit>
#include <random>

namespace fast_paths_test {

using namespace tessera;

namespace {

template <class T, class Function>
std::vector<T> computed(const std::vector<T>& x, int threads, Function function)
{
    const array::Use use(array::Engine::create(test::devices().open("cpu"), {.threads = threads}));
    const HostArray result = function(Array(HostArray::of(x))).toHost();
    return {result.elements<T>().begin(), result.elements<T>().end()};
}

} // namespace

class FastPathsTest : public QObject {
    Q_OBJECT

private slots:
    void longLinesAreSortedWhateverTheirSpread()
    {
        std::mt19937_64 random(1);
        std::normal_distribution<double> normal;
        const double special[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 5e-324, -1e308};
        const std::function<double(int)> kinds[] = {
            [&](int) { return normal(random); },
            [&](int) { return std::bit_cast<double>(random()); },
            [&](int k) { return k % 3 == 0 ? special[random() % 8] : normal(random); },
            [&](int k) { return k % 1000 == 0 ? 1e300 : 1 + static_cast<double>(random() % 5000) * 0x1p-52; },
            [&](int) { return static_cast<double>(random() % 900) + 1e-9 * normal(random); },
            [&](int k) { return -k; },
            [&](int) { return 2.5; }};
        for (int round = 0; const auto& kind : kinds) {
            std::vector<double> x(300'007);
            std::ranges::generate(x, [&, k = 0]() mutable { return kind(k++); });
            const auto sorted = computed(x, 1 + round++ % 2, [](const Array& a) { return array::sort(a); });
            const auto numbers = std::ranges::partition(x, [](double t) { return !std::isnan(t); }).begin();
            std::sort(x.begin(), numbers);
            QVERIFY(std::ranges::equal(sorted, x,
                                       [](double a, double b) { return a == b || (a != a && b != b); }));
        }
        std::vector<std::int64_t> whole(250'000);
        std::ranges::generate(whole,
                              [&] { return static_cast<std::int64_t>(random()) >> (random() % 3 * 25); });
        whole[7] = INT64_MIN;
        whole[8] = INT64_MAX;
        const auto sorted = computed(whole, 2, [](const Array& a) { return array::sort(a); });
        std::ranges::sort(whole);
        QVERIFY(sorted == whole);
    }

    void expIsWithinOneUnitInTheLastPlace()
    {
        std::mt19937_64 random(2);
        std::vector<double> x{0, -0.0, 1e-320, 709.782712893384, -745.1332191019411, -708.4};
        for (const double range : {1e-8, 0.4, 3.0, 709.0})
            for (int k = 0; k < 50'000; ++k)
                x.push_back(std::uniform_real_distribution(-1.05 * range, range)(random));
        const auto exponential = [](const Array& a) { return array::exp(a); };
        const std::vector<double> y = computed(x, 1, exponential);
        for (std::size_t k = 0; k < x.size(); ++k) {
            const long double exact = std::exp(static_cast<long double>(x[k]));
            const long double unit = std::ldexp(1.0L, std::max(std::ilogb(exact) - 52, -1074));
            VERIFY_AT_MOST(static_cast<double>(std::abs(y[k] - exact) / unit), 1);
        }
        const auto edges =
            computed<double>({0, 709.79, 1e300, INFINITY, -745.2, -1e300, -INFINITY, NAN}, 1, exponential);
        QCOMPARE(std::vector(edges.begin(), edges.end() - 1),
                 (std::vector<double>{1, INFINITY, INFINITY, INFINITY, 0, 0, 0}));
        QVERIFY(std::isnan(edges.back()));
    }

    void aLargeNpyFileIsReadInPieces()
    {
        const test::Folder folder;
        SimplexSet simplices = randomSimplices({3, 2}, 50'001);
        const std::string bytes = readFile(folder.writeNpy("whole.npy", simplices));
        QVERIFY(io::readSimplices(folder.path("whole.npy")).simplices.coordinates == simplices.coordinates);
        const std::vector<float> narrow(simplices.coordinates.begin(), simplices.coordinates.end());
        io::writeArray(folder.path("narrow.npy"), HostArray::of(narrow, {50'001, 3, 2}));
        QVERIFY(
            std::ranges::equal(io::readSimplices(folder.path("narrow.npy")).simplices.coordinates, narrow));
        VERIFY_CONTAINS(test::errorOf([&] {
                            io::readSimplices(folder.write("cut.npy", bytes.substr(0, bytes.size() - 8)));
                        }),
                        "truncated");
        simplices.coordinates.back() = NAN;
        VERIFY_CONTAINS(test::errorOf([&] { io::readSimplices(folder.writeNpy("nan.npy", simplices)); }),
                        "simplex 50000");
    }

    void codeForOtherVectorUnitsCompiles()
    {
        const test::Folder folder;
        const std::string tetrahedra = folder.writeNpy("in.npy", randomSimplices({4, 3}, 1));
        const std::vector<std::string> jobs[] = {
            {"taylor", tetrahedra, "--order", "8", "--formula", "log(mgf(u)) * sin(v[0, 0] + u[1])"},
            {"eval", "x = rand([999])\nsum(exp(x) * cos(x))"},
            {"solve", folder.write("a.csv", "2,1\n1,3\n"), "--values",
             folder.write("v.csv", "2,1,1,3\n4,1,1,5\n")}};
        for (const auto& [target, instruction] :
             {std::pair<std::string, QString>{"x86_64-linux-gnu:+avx512f", R"(vfn?madd\d+pd.*zmm)"},
              {"aarch64-linux-gnu:+neon", R"(fml[as]\s+v\d+\.2d)"}})
            for (std::vector<std::string> job : jobs) {
                job.insert(job.end(), {"--emit", "llvm", "-o", folder.path("k.ll")});
                QCOMPARE(test::runProgram(TESSERA_PROGRAM, job, {"TESSERA_EMIT_TARGET=" + target}).status, 0);
                const test::Outcome assembly = test::runProgram(
                    "clang-15", {"-S", "-O1", "-Xclang", "-disable-llvm-passes", "-mllvm", "-opaque-pointers",
                                 "-Wno-override-module", "--target=" + target.substr(0, target.find(':')),
                                 folder.path("k.ll"), "-o", "-"});
                QCOMPARE(assembly.err, "");
                QVERIFY(QString::fromStdString(assembly.out).contains(QRegularExpression(instruction)));
            }
    }
};

const tessera::test::Registered<FastPathsTest> registered("fast_paths");

} // namespace fast_paths_test

#include "fast_paths_test.moc"
