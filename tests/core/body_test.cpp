// Welding, orientation and the moments of bodies, against closed forms.

#include "tests/core/body_shapes.h"

#include "core/bench/compare.h"
#include "core/mesh/examples.h"
#include "core/mesh/space.h"
#include "core/mesh/weld.h"
#include "core/moments/moments_text.h"
#include "core/series/monomials.h"
#include "tests/support/registry.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <numbers>
#include <numeric>
#include <random>

namespace body_test {

using namespace tessera;
using namespace test::shapes;

namespace {

// A strip whose ends meet with a half twist. If `closed`, its cross-section is a figure of eight.
Mesh twistedBand(bool closed)
{
    const auto at = [&](int i, int j) {
        const double u = i * std::numbers::pi / 6;
        const double v = (j + 0.5) * std::numbers::pi / 3;
        const double s = closed ? std::sin(v) : j / 3.0 - 1;
        const double t = closed ? std::sin(2 * v) : 0;
        const double r = 3 + s * std::cos(u / 2) - t * std::sin(u / 2);
        return Vector{r * std::cos(u), r * std::sin(u), s * std::sin(u / 2) + t * std::cos(u / 2)};
    };
    Mesh mesh;
    for (int i = 0; i < 12; ++i)
        for (int j = 0; j < 6; ++j) {
            add(mesh, {at(i, j), at(i + 1, j), at(i + 1, j + 1)});
            add(mesh, {at(i, j), at(i + 1, j + 1), at(i, j + 1)});
        }
    return mesh;
}

const Box unitCube{{0, 0, 0}, {1, 1, 1}};
const Box brick{{1, -2, 0.5}, {4, -1, 2.5}};

} // namespace

class BodyTest : public QObject {
    Q_OBJECT

    // As it is, scrambled, and scrambled at a slant.
    static void expectSolid(const Mesh& mesh, const std::vector<Box>& solids,
                            const std::vector<Box>& cavities = {})
    {
        double volume = 0;
        for (const Box& box : solids)
            volume += volumeOf(box);
        for (const Box& box : cavities)
            volume -= volumeOf(box);
        std::mt19937 random(7);
        for (const Mesh& variant : {mesh, scrambled(mesh, random)}) {
            const mesh::Body body = makeBody(variant);
            QCOMPARE(body.kind, Kind::Solid);
            QCOMPARE(body.overlap, 0.0);
            const Moments moments = taylor::momentsOf(body, {}, test::devices());
            VERIFY_AT_MOST(relativeError(moments.measure, volume), 1e-13);
            VERIFY_AT_MOST(bench::rowError(moments.raw, momentsOfBoxes(solids, cavities, 2), 3, 0.1), 1e-13);
        }
        VERIFY_AT_MOST(relativeError(momentsOf(mapped(scrambled(mesh, random), turned)).measure, volume),
                       1e-9);
    }

    static test::Outcome command(std::vector<std::string> arguments)
    {
        arguments.insert(arguments.begin(), "moments");
        return test::runProgram(TESSERA_PROGRAM, arguments);
    }

    test::Folder folder_;

private slots:
    void aBoxMatchesItsClosedForms_data() { test::addDeviceRows(); }
    void aBoxMatchesItsClosedForms()
    {
        const Vector half = (brick.high - brick.low) * 0.5;
        const double bernoulli[] = {0, 1 / 6.0, -1 / 30.0, 1 / 42.0, -1 / 30.0, 5 / 66.0, -691 / 2730.0};
        std::vector<double> cumulants;
        for (const std::vector<int>& powers : series::exponents(3, 12)) {
            const int j = static_cast<int>(std::ranges::max_element(powers) - powers.begin());
            const int n = powers[j];
            const bool mixed = n == 0 || n != powers[0] + powers[1] + powers[2];
            cumulants.push_back(mixed    ? 0
                                : n == 1 ? brick.centre()[j]
                                : n % 2  ? 0
                                         : bernoulli[n / 2] * std::pow(2 * half[j], n) / n);
        }
        for (const Mesh& mesh : {skinOf({brick}), tetrahedraOf(brick)}) {
            const Moments m = momentsOf(mesh, 12, {}, test::currentDevice());
            VERIFY_AT_MOST(relativeError(m.measure, 6), 1e-15);
            const std::vector<double> raw = momentsOfBoxes({brick}, {}, 12);
            for (std::size_t k = 0; k < raw.size(); ++k)
                VERIFY_AT_MOST(relativeError(m.raw[k], raw[k]), 1e-14);
            VERIFY_AT_MOST(bench::rowError(m.central, momentsOfBoxes({{half * -1, half}}, {}, 12), 3), 1e-14);
            VERIFY_AT_MOST(bench::rowError(m.cumulants, cumulants, 3), 1e-13);
        }
    }

    void theUnitSimplexMatchesItsClosedForm()
    {
        for (const auto& [d, order] : {std::pair{1, 170}, {2, 12}, {3, 12}, {5, 6}}) {
            std::vector<double> points(static_cast<std::size_t>(d + 1) * d);
            for (int j = 0; j < d; ++j)
                points[(j + 1) * d + j] = 1;
            const Moments m = momentsOf(meshOf({d + 1, d}, points), order);
            VERIFY_AT_MOST(relativeError(m.measure, 1 / std::tgamma(d + 1)), 1e-15);
            for (std::size_t k = 0; const std::vector<int>& powers : series::exponents(d, order)) {
                long double expected =
                    tgammal(d + 1) / tgammal(std::accumulate(powers.begin(), powers.end(), d + 1));
                for (const int power : powers)
                    expected *= tgammal(power + 1);
                VERIFY_AT_MOST(relativeError(m.raw[k++], expected), 1e-13);
            }
        }
    }

    void highRawMomentsKeepTheirDigitsWhereShiftingWouldNot()
    {
        const Moments m = momentsOf(meshOf({2, 1}, {-1, 0, 0.9375, 1}), 60);
        VERIFY_AT_MOST(relativeError(m.raw[60], (2 - std::pow(0.9375, 61)) / 61 / 1.0625), 1e-13);
    }

    void tetrahedraAndTheirSurfaceAgree()
    {
        const Mesh volume = mapped(mesh::bracket(2), turned);
        const mesh::Body boundary = makeBody(volume, Treatment::Surface);
        QCOMPARE(boundary.kind, Kind::Surface);
        VERIFY_AT_MOST(relativeError(momentsOf(volume, 2, Treatment::Surface).measure, 64), 1e-14);
        const Moments a = momentsOf(volume, 12);
        const Moments b = momentsOf(boundary.pieces, 12);
        VERIFY_AT_MOST(relativeError(a.measure, 20), 1e-14);
        VERIFY_AT_MOST(relativeError(b.measure, 20), 1e-14);
        VERIFY_AT_MOST(bench::rowError(a.raw, b.raw, 3), 1e-13);
        VERIFY_AT_MOST(bench::rowError(a.central, b.central, 3), 1e-13);
        VERIFY_AT_MOST(bench::rowError(a.cumulants, b.cumulants, 3), 1e-11);
    }

    void inertiaAndAxesFollowATurnedBox()
    {
        const Moments m = momentsOf(mapped(skinOf({brick}), turned));
        const Vector axes[] = {turned({1, 0, 0}), turned({0, 0, 1}), turned({0, 1, 0})};
        const double sides[] = {3, 2, 1};
        const auto row = [](const std::vector<double>& matrix, std::size_t i) {
            return Vector{matrix[3 * i], matrix[3 * i + 1], matrix[3 * i + 2]};
        };
        for (int i = 0; i < 3; ++i) {
            const double inertia = 6 * (14 - sides[i] * sides[i]) / 12;
            VERIFY_AT_MOST(length(cross(row(m.principalAxes, i), axes[i])), 1e-14);
            VERIFY_AT_MOST(relativeError(m.principalInertia[i], inertia), 1e-14);
            VERIFY_AT_MOST(relativeError(m.semiAxes[i], sides[i] * std::sqrt(5 / 12.0)), 1e-14);
            for (int j = 0; j < 3; ++j)
                VERIFY_AT_MOST(std::fabs(dot(row(m.inertia, j), axes[i]) - inertia * axes[i][j]), 1e-13);
        }
        const double handedness =
            dot(row(m.principalAxes, 0), cross(row(m.principalAxes, 1), row(m.principalAxes, 2)));
        VERIFY_AT_MOST(relativeError(handedness, 1), 1e-14);
        QCOMPARE(momentsOf(skinOf({unitCube})).principalAxes,
                 (std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1}));
    }

    void anySizeAndPlaceKeepsItsDigits()
    {
        for (const double size : {1e-70, 1e-9, 1.0, 1e60})
            for (const double distance : {0.0, 1e7, 1e13}) {
                const Vector low = Vector{0.3, -1, 0.7} * (distance * size);
                const Box box{low, low + Vector{3, 1.1, 2} * size};
                for (const Mesh& mesh : {skinOf({box}), tetrahedraOf(box)}) {
                    const Moments m = momentsOf(mesh, 4);
                    const double width = box.high.y - box.low.y;
                    VERIFY_AT_MOST(relativeError(m.measure, volumeOf(box)), 1e-14);
                    VERIFY_AT_MOST(relativeError(m.centroid[1], box.centre().y), 1e-15);
                    VERIFY_AT_MOST(relativeError(m.covariance[4], width * width / 12), 1e-14);
                    VERIFY_AT_MOST(relativeError(m.cumulants[30], -std::pow(width, 4) / 120), 1e-13);
                }
            }
        const Moments huge = momentsOf(skinOf({{{}, Vector{2, 2, 2} * 1e200}}));
        QCOMPARE(huge.centroid[0], 1e200);
        VERIFY_CONTAINS(joined(huge.report.warnings), "overflow");
        VERIFY_CONTAINS(joined(momentsOf(skinOf({{{}, Vector{2, 2, 2} * 1e-200}})).report.warnings),
                        "too small");
    }

    void singlePrecisionWorksFarAwayAndSaysSo()
    {
        const Box house{{465120, 5401230, 310}, {465132, 5401239, 317}};
        const Moments m =
            taylor::momentsOf(makeBody(skinOf({house})), {.precision = Type::F32}, test::devices());
        VERIFY_AT_MOST(relativeError(m.covariance[4], 81 / 12.0), 1e-6);
        VERIFY_CONTAINS(joined(m.report.warnings), "f32");
    }

    void weldingIsByRelativeDistanceWhereverThePointsFall()
    {
        std::mt19937 random(3);
        std::normal_distribution<double> normal;
        for (const int d : {1, 3, 7})
            for (const double gap : {0.95e-12, 1.05e-12}) {
                std::vector<double> points(d, 0);
                points.resize(std::size_t{2} * d, 1e-9);
                for (int pair = 0; pair < 2000; ++pair) {
                    std::vector<double> step(d);
                    for (double& x : step) {
                        x = normal(random);
                        points.push_back(1e-9 * std::uniform_real_distribution(0.1, 0.9)(random));
                    }
                    const double size =
                        std::sqrt(std::inner_product(step.begin(), step.end(), step.begin(), 0.0));
                    for (const double x : step)
                        points.push_back(points[points.size() - d] + x / size * gap * 1e-9 * std::sqrt(d));
                }
                const Mesh mesh = meshOf({2, d}, points);
                QCOMPARE(weld(mesh, mesh::Extent(mesh)).pointCount(), gap < 1e-12 ? 2002 : 4002);
            }
    }

    void aGapPastTheWeldingDistanceIsOpen()
    {
        Mesh mesh = skinOf({unitCube});
        mesh.points[0] += 1e-13;
        mesh.points.insert(mesh.points.end(), {1e9, 0, 0}); // unused, so it must not widen the distance
        QCOMPARE(makeBody(mesh).kind, Kind::Solid);
        mesh.points[0] += 1e-10;
        QCOMPARE(makeBody(mesh).kind, Kind::Surface);
    }

    void onlyAMixOfWindingsIsWorthAWarning()
    {
        Mesh mesh = skinOf({brick});
        QVERIFY(makeBody(mesh).warnings.empty());
        std::ranges::reverse(mesh.cells);
        QVERIFY(makeBody(mesh).warnings.empty());
        expectSolid(mesh, {brick});
        std::swap(mesh.cells[0], mesh.cells[1]);
        VERIFY_CONTAINS(joined(makeBody(mesh).warnings), "orientation of 1 of 12");
        QVERIFY(makeBody(mesh::hollowRing(12)).warnings.empty());
    }

    void nestingDecidesWhatIsACavity()
    {
        const std::vector<Box> solids{
            {{0, 0, 0}, {10, 9, 8}}, {{2, 2, 2}, {5, 5, 5}}, {{12, 0, 0}, {13, 1, 1}}};
        const std::vector<Box> cavities{
            {{1, 1, 1}, {6, 7, 7}}, {{3, 3, 3}, {4, 4, 4}}, {{7, 2, 2}, {9, 3, 3}}};
        std::vector<Box> all = solids;
        all.insert(all.end(), cavities.begin(), cavities.end());
        expectSolid(skinOf(all), solids, cavities);
        QCOMPARE(makeBody(skinOf(all)).cavities, 3);

        // Within the ring's bounding box, but in its hole.
        Mesh ring = mesh::hollowRing(12);
        const double volume = momentsOf(ring).measure;
        addSkin(ring, {{2.5, 1.75, 0.75}, {3, 2.25, 1.25}});
        VERIFY_AT_MOST(relativeError(momentsOf(ring).measure, volume + 0.125), 1e-14);

        const Box inner = unitCube.grown(-0x1p-24);
        VERIFY_AT_MOST(relativeError(momentsOf(skinOf({unitCube, inner})).measure, 1 - volumeOf(inner)),
                       1e-8);
    }

    void solidsFarApartCancelNothing()
    {
        const Moments m =
            momentsOf(skinOf({{{0.1, 0.1, 0.1}, {1.1, 1.1, 1.1}}, {{1e9, 0.1, 0.1}, {1e9 + 1, 1.1, 1.1}}}));
        VERIFY_AT_MOST(relativeError(m.measure, 2), 1e-15);
        VERIFY_AT_MOST(relativeError(m.covariance[4], 1 / 12.0), 1e-14);
    }

    // They touch at faces, edges and vertices, with faces split alike or not, and enclose voids.
    void cubesOfALatticeAddUp()
    {
        std::mt19937 random(11);
        for (int trial = 0; trial < 60 && !QTest::currentTestFailed(); ++trial) {
            Mesh mesh;
            std::vector<Box> cubes;
            for (int k = 0; k < 36; ++k) {
                const std::div_t place = std::div(k / 3, 3);
                const Vector low{double(k % 3), double(place.rem), double(place.quot)};
                if (std::cmp_greater(random() % 10, 2 + trial % 8))
                    continue;
                cubes.push_back({low, low + Vector{1, 1, 1}});
                addSkin(mesh, cubes.back(), trial % 3 == 0 ? 0 : random());
            }
            expectSolid(mesh, cubes);
        }
    }

    void solidsMayRestOnEachOther()
    {
        const Box table{{0, 0, 0}, {4, 4, 1}};
        for (const Box& load : {Box{{1, 1, 1}, {2, 2, 2}}, {{0, 0, 1}, {1, 4, 2}}, {{3, 0, 1}, {5, 1, 2}}})
            expectSolid(skinOf({table, load}), {table, load});
        const Box pit{{1, 1, 0.5}, {2, 2, 1}};
        expectSolid(skinOf({table, pit}), {table}, {pit});
    }

    void repeatedAndDegenerateTrianglesChangeNothing()
    {
        Mesh mesh = skinOf({unitCube});
        add(mesh, {{0, 0, 0}, {0, 0, 1}, {0, 1, 1}});
        add(mesh, {{0, 0, 0}, {0, 0, 0}, {1, 1, 1}});
        add(mesh, {{0, 0, 0}, {0.5, 0, 0}, {1, 0, 0}});
        add(mesh, {{5, 5, 5}, {6, 6, 6}, {8, 8, 8}});
        expectSolid(mesh, {unitCube});
        QCOMPARE(makeBody(mesh).flat, (std::vector<std::uint32_t>{13, 14, 15}));
        VERIFY_CONTAINS(joined(makeBody(mesh).warnings), "1 repeated simplex");
        expectSolid(skinOf({unitCube, brick, brick}), {unitCube, brick});

        Mesh twice = tetrahedraOf(brick);
        twice.cells.insert(twice.cells.end(), {3, 1, 2, 0});
        QCOMPARE(momentsOf(twice).measure, 6.0);
    }

    void aCavityWithItsFillingIsSolid()
    {
        const Box core = unitCube.grown(-0.25);
        Mesh mesh = skinOf({core, unitCube, core});
        std::reverse(mesh.cells.begin(), mesh.cells.begin() + 36);
        QCOMPARE(momentsOf(mesh).measure, 1.0);
    }

    void tJunctionsAreClosed()
    {
        // The lid is in halves one way, and the floor in three strips the other way.
        Mesh mesh;
        addSkin(mesh, unitCube, 0, 4);
        const auto addQuad = [&](double x0, double y0, double x1, double y1, double z) {
            add(mesh, {{x0, y0, z}, {x1, y0, z}, {x1, y1, z}});
            add(mesh, {{x0, y0, z}, {x1, y1, z}, {x0, y1, z}});
        };
        for (const auto& [x0, x1, y] : {std::tuple{0.0, 0.5, 0.25}, {0.5, 1.0, 0.625}}) {
            addQuad(x0, 0, x1, y, 1);
            addQuad(x0, y, x1, 1, 1);
        }
        addQuad(0, 0, 1, 0.25, 0);
        addQuad(0, 0.25, 1, 0.5, 0);
        addQuad(0, 0.5, 1, 1, 0);
        expectSolid(mesh, {unitCube});
        Mesh floats = mapped(mesh, turned);
        for (double& x : floats.points)
            x = static_cast<float>(x);
        VERIFY_AT_MOST(relativeError(momentsOf(floats).measure, 1), 1e-6);
        mesh.cells.resize(mesh.cells.size() - 3);
        QCOMPARE(makeBody(mesh).kind, Kind::Surface);
    }

    void anOpenSurfaceIsAreaUnlessItIsCapped()
    {
        Mesh mesh;
        addSkin(mesh, brick, 0, 4);
        QCOMPARE(makeBody(mesh).openEdges.size(), 8);
        QCOMPARE(momentsOf(mesh).measure, 16.0);
        QCOMPARE(makeBody(mesh, Treatment::Solid).kind, Kind::Solid);
        VERIFY_CONTAINS(joined(makeBody(mesh, Treatment::Solid).warnings), "8 open edges");
        VERIFY_AT_MOST(
            bench::rowError(momentsOf(mesh, 3, Treatment::Solid).raw, momentsOfBoxes({brick}, {}, 3), 3),
            1e-14);
        QCOMPARE(momentsOf(skinOf({brick}), 2, Treatment::Surface).measure, 22.0);
    }

    void oneSidedSurfacesHaveOnlyArea()
    {
        const mesh::Body strip = makeBody(twistedBand(false));
        QCOMPARE(strip.kind, Kind::Surface);
        VERIFY_CONTAINS(joined(strip.warnings), "orientation");
        VERIFY_CONTAINS(test::errorOf([] { makeBody(twistedBand(false), Treatment::Solid); }), "orientation");
        VERIFY_CONTAINS(test::errorOf([] { makeBody(twistedBand(true), {}, "klein.obj"); }),
                        "klein.obj: the surface is closed but has no consistent orientation");
        QCOMPARE(makeBody(twistedBand(true), Treatment::Surface).kind, Kind::Surface);
    }

    void otherShapesHaveTheirOwnKinds()
    {
        const Mesh square = meshOf({3, 3}, {0, 0, 7, 2, 0, 7, 2, 2, 7, 0, 0, 7, 0, 2, 7, 2, 2, 7});
        const Mesh bend = meshOf({2, 2}, {0, 0, 3, 4, 3, 4, 3, 9});
        const Mesh sheet = meshOf({3, 4}, {0, 0, 0, 0, 1, 1, 1, 1, 1, -1, 1, -1});
        const Mesh points = meshOf({1, 2}, {1, 1, 1, 1, 4, 1});
        for (const auto& [mesh, kind, measure, x] : {std::tuple{square, Kind::Planar, 4.0, 1.0},
                                                     {bend, Kind::Curve, 10.0, 2.25},
                                                     {sheet, Kind::Surface, 2.0, 2 / 3.0},
                                                     {points, Kind::Points, 3.0, 2.0}}) {
            QCOMPARE(makeBody(mesh).kind, kind);
            QCOMPARE(momentsOf(mesh).measure, measure);
            QCOMPARE(momentsOf(mesh).centroid[0], x);
        }
        QCOMPARE(momentsOf(square).covariance[8], 0.0);
        QCOMPARE(momentsOf(square).raw.back(), 49.0);
        QCOMPARE(makeBody(mapped(square, turned)).kind, Kind::Surface);
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(square, Treatment::Solid); }), "encloses no volume");
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(mapped(square, turned), Treatment::Solid); }),
                        "encloses no volume");
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(bend, Treatment::Surface); }), "make no surface");
    }

    void nothingHasNoMoments()
    {
        for (const Mesh& mesh :
             {mapped(tetrahedraOf({{0, 0, 1}, {1, 1, 1}}), turned), skinOf({{{1, 1, 1}, {1, 1, 1}}}),
              meshOf({3, 2}, {0, 0, 0.1, 0.3, 0.3, 0.9})})
            VERIFY_CONTAINS(test::errorOf([&] { makeBody(mesh); }), "zero measure");
        VERIFY_CONTAINS(test::errorOf([] { makeBody(meshOf({2, 1}, {0, NAN})); }), "not finite");
        VERIFY_CONTAINS(test::errorOf([] { momentsOf(skinOf({brick}), 2'000'000'000); }), "limit");
    }

    void aLargeBodyIsSummedInBatchesAndCanBeCancelled()
    {
        const Mesh mesh = mesh::bracket(14);
        const Moments m = momentsOf(mesh);
        VERIFY_AT_MOST(relativeError(m.measure, 20), 1e-15);
        const std::vector<double> expected =
            momentsOfBoxes({{{0, 0, 0}, {5, 3, 1}}, {{0, 0, 1}, {1, 3, 3}}}, {{{3, 1, 0}, {4, 2, 1}}}, 2);
        VERIFY_AT_MOST(bench::rowError(m.raw, expected, 3), 1e-15);
        QCOMPARE(test::errorOf([&] { makeBody(mesh, {}, {}, {[] { return true; }, {}}); }), "cancelled.");
    }

    void theCommandPrintsAndSaves()
    {
        const std::string file = folder_.write("t.csv", "x0,y0,x1,y1,x2,y2\n0,0,6,0,0,6\n");
        const QJsonObject result =
            QJsonDocument::fromJson(command({file, "--json", "--order", "3"}).out.c_str()).object();
        QCOMPARE(result["kind"].toString(), "planar");
        QCOMPARE(result["simplices"].toInt(), 1);
        QCOMPARE(result["measure"].toDouble(), 18.0);
        QCOMPARE(result["centroid"][1].toDouble(), 2.0);
        QCOMPARE(result["covariance"][0][1].toDouble(), -1.0);
        QCOMPARE(result["inertia"][0][1].toDouble(), 18.0);
        QCOMPARE(std::fabs(result["principal_axes"][0][0].toDouble()), std::sqrt(0.5));
        QCOMPARE(result["raw"]["m_2_1"].toDouble(), 7.2);
        QCOMPARE(result["central"]["m_3_0"].toDouble(), 1.6);
        QCOMPARE(result["cumulants"]["m_3_0"].toDouble(), 1.6);
        VERIFY_CONTAINS(command({file, "--as", "surface"}).out, "surface");

        QCOMPARE(command({file, "--order", "0", "-o", folder_.path("m.csv")}).status, 0);
        QFile saved(folder_.path("m.csv").c_str());
        QVERIFY(saved.open(QIODevice::ReadOnly));
        QCOMPARE(saved.readAll(), "moment,raw,central,cumulant\nm_0_0,1,1,0\n");
        QCOMPARE(command({file, "-o", folder_.path("m.png")}).status, 2);
        QCOMPARE(command({file, "--as", "gas"}).status, 2);
        const std::string dense =
            folder_.write("d.csv", "x0,y0,x1,y1,x2,y2,rho\n0,0,9,0,0,9,5\n0,0,6,0,0,6,5\n");
        VERIFY_CONTAINS(command({dense}).err, "not other columns such as 'rho'");
        const std::string bare = folder_.write("b.csv", "0,0,9,0,0,9\n0,0,6,0,0,6\n");
        VERIFY_CONTAINS(command({bare, "--skip-lines", "1", "--json"}).out, "\"measure\": 18,");
        const test::Outcome refused = command({file, "--as", "solid"});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.err, "t.csv: triangles in 2-D bound no solid");
    }
};

const tessera::test::Registered<BodyTest> registered("body");

} // namespace body_test

#include "body_test.moc"
