// Bodies whose parts overlap, against counted cubes, inclusion and exclusion, and slices.

#include "tests/core/body_unions.h"

#include "core/bench/compare.h"
#include "core/io/mesh/meshes.h"
#include "core/mesh/cell_grid.h"
#include "core/mesh/examples.h"
#include "core/mesh/near_pairs.h"
#include "core/mesh/weld.h"
#include "tests/support/registry.h"

#include <fmt/format.h>

#include <numbers>
#include <set>

namespace body_overlap_test {

using namespace tessera;
using namespace test::shapes;
using mesh::Overlaps;

namespace {

constexpr int trials = 40;

using Random = std::mt19937;

double uniform(Random& random, double low = 0, double high = 1)
{
    return low + (high - low) * static_cast<double>(random()) * 0x1p-32;
}

Vector randomPoint(Random& random, double reach)
{
    return {uniform(random, -reach, reach), uniform(random, -reach, reach), uniform(random, -reach, reach)};
}

void append(Mesh& mesh, const Mesh& more)
{
    mesh.shape = more.shape;
    for (const std::uint32_t point : more.cells)
        mesh.cells.push_back(point + mesh.pointCount());
    mesh.points.insert(mesh.points.end(), more.points.begin(), more.points.end());
}

Mesh insideOut(Mesh mesh)
{
    std::ranges::reverse(mesh.cells);
    return mesh;
}

Mesh inFloats(Mesh mesh)
{
    for (double& x : mesh.points)
        x = static_cast<float>(x);
    return mesh;
}

double measureOf(const Mesh& mesh, Overlaps overlaps = Overlaps::Union)
{
    return taylor::momentsOf(makeBody(mesh, {}, {}, {}, overlaps), {.device = "cpu"}, test::devices())
        .measure;
}

// With whole coordinates up to 5. None is inside another, where it would be a cavity.
std::vector<Box> randomBoxes(Random& random, std::size_t count)
{
    std::vector<Box> boxes;
    for (int attempt = 0; attempt < 200 && boxes.size() < count; ++attempt) {
        const auto whole = [&] {
            return Vector{double(random() % 3), double(random() % 3), double(random() % 3)};
        };
        const Vector low = whole();
        const Box box{low, low + whole() + Vector{1, 1, 1}};
        const auto fits = [](const Box& a, const Box& b) {
            return holds(b.grown(0.5), a.low) && holds(b.grown(0.5), a.high);
        };
        if (std::ranges::none_of(boxes,
                                 [&](const Box& other) { return fits(box, other) || fits(other, box); }))
            boxes.push_back(box);
    }
    return boxes;
}

// A box's skin in unit squares, so that boxes which overlap have the same points, edges and triangles.
Mesh tiledSkinOf(const Box& box, unsigned diagonals)
{
    Mesh mesh;
    for (const Box& cube : cubesOfUnion({box})) {
        Mesh faces;
        addSkin(faces, cube, diagonals);
        for (std::size_t k = 0; k < faces.size(); ++k)
            if (const auto [a, b, c] = cornersOf(faces, k);
                !holds(box, (a + b + c) * (1 / 3.0) + cross(b - a, c - a) * 0.5))
                add(mesh, {a, b, c});
    }
    return mesh;
}

Mesh skinOfTetrahedron(const Tetrahedron& t)
{
    Mesh mesh;
    for (const auto& [a, b, c] : {std::array{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}})
        add(mesh, {t[a], t[b], t[c]});
    return mesh;
}

// One shell of height 1 over a closed path, which may cross itself.
Mesh prismOver(const std::vector<Vector>& path)
{
    const Vector up{0, 0, 1};
    const Vector middle{0.0123, 0.0456, 0};
    Mesh mesh;
    for (std::size_t k = 0; k < path.size(); ++k) {
        const Vector& a = path[k];
        const Vector& b = path[(k + 1) % path.size()];
        add(mesh, {middle, b, a});
        add(mesh, {middle + up, a + up, b + up});
        add(mesh, {a, b, b + up});
        add(mesh, {a, b + up, a + up});
    }
    return mesh;
}

// A cube of d dimensions and side 2, as d! simplices, in a space of `room` dimensions at a slant.
Mesh simplicesOfCube(const std::vector<double>& low, int room)
{
    const int d = static_cast<int>(low.size());
    std::vector<int> axes(d);
    std::iota(axes.begin(), axes.end(), 0);
    std::vector<double> points;
    do {
        std::vector<double> p = low;
        p.resize(room);
        for (int k = 0; k <= d; ++k) {
            points.insert(points.end(), p.begin(), p.end());
            if (room > d) {
                points[points.size() - room] = 0.6 * p[0];
                points.back() = 0.8 * p[0];
            }
            if (k < d)
                p[axes[k]] += 2;
        }
    } while (std::ranges::next_permutation(axes).found);
    return meshOf({d + 1, room}, points);
}

struct Crowd {
    Mesh shells;
    std::uint32_t triangles; // in each
};

// Side squared of each, at a slant: long rods, stacked plates, nested boxes, and wedges round one edge.
std::vector<Crowd> crowdsOf(int side)
{
    const int count = side * side;
    std::vector<Crowd> crowds{{{}, 12}, {{}, 12}, {{}, 12}, {{}, 4}};
    for (int k = 0; k < count; ++k) {
        const std::div_t place = std::div(k, side);
        const Vector foot{2.0 * place.quot, 2.0 * place.rem, 0};
        addSkin(crowds[0].shells, {foot, foot + Vector{1, 1, 1000}});
        addSkin(crowds[1].shells, {{0, 0, 2e-3 * k}, {100, 100, 2e-3 * k + 1e-3}});
        addSkin(crowds[2].shells, Box{{0, 0, 0}, {1, 1, 1}}.grown(k));
        const auto rim = [&](double steps) {
            const double angle = 2 * std::numbers::pi * steps / count;
            return Vector{std::cos(angle), std::sin(angle), 0.5};
        };
        append(crowds[3].shells, skinOfTetrahedron({{{0, 0, 0}, {0, 0, 1}, rim(k), rim(k + 0.5)}}));
    }
    for (Crowd& crowd : crowds)
        crowd.shells = mapped(crowd.shells, turned);
    return crowds;
}

// How many pairs the search offers, if each shell is a sheet.
double pairsForEachTriangle(const Crowd& crowd)
{
    const Mesh welded = weld(crowd.shells, mesh::Extent(crowd.shells));
    const mesh::Figure figure = figureOf(welded, mesh::Extent(welded));
    std::vector<std::uint32_t> sheets(figure.size());
    for (std::uint32_t k = 0; k < sheets.size(); ++k)
        sheets[k] = k / crowd.triangles;
    double pairs = 0;
    mesh::NearPairs(figure, mesh::numbersBelow(figure.size()), sheets, {})
        .forEach([&](std::uint32_t, std::uint32_t) { ++pairs; });
    return pairs / static_cast<double>(figure.size());
}

const Box barAlongX{{0, 4, 0}, {10, 5, 1}};
const Box barAlongY{{4, 0, 0}, {5, 10, 1}};

} // namespace

class BodyOverlapTest : public QObject {
    Q_OBJECT

    // As it is, at a slant, and at a slant in a file of floats.
    static void expectCubes(const Mesh& mesh, const std::vector<Box>& cubes)
    {
        const auto volume = static_cast<double>(cubes.size());
        const Moments moments = momentsOf(mesh, 3);
        VERIFY_AT_MOST(relativeError(moments.measure, volume), 1e-13);
        VERIFY_AT_MOST(bench::rowError(moments.raw, momentsOfBoxes(cubes, {}, 3), 3), 1e-13);
        VERIFY_AT_MOST(relativeError(measureOf(mapped(mesh, turned)), volume), 1e-13);
        VERIFY_AT_MOST(relativeError(measureOf(inFloats(mapped(mesh, turned))), volume), 2e-6);
    }

    static bool going() { return !QTest::currentTestFailed(); }

    test::Folder folder_;

private slots:
    void crossingBarsCountOnceUnlessAdded()
    {
        const Mesh bars = skinOf({barAlongX, barAlongY});
        expectCubes(bars, cubesOfUnion({barAlongX, barAlongY}));
        VERIFY_CONTAINS(joined(makeBody(bars).notes), "overlap by a volume of 1,");
        VERIFY_AT_MOST(relativeError(measureOf(bars, Overlaps::Add), 20), 1e-15);

        std::string table;
        for (std::size_t k = 0; k < bars.points.size(); ++k)
            table += std::to_string(bars.points[k]) + (k % 9 == 8 ? '\n' : ',');
        const std::string file = folder_.write("bars.csv", "x0,y0,z0,x1,y1,z1,x2,y2,z2\n" + table);
        const auto command = [&](const char* overlaps) {
            return test::runProgram(TESSERA_PROGRAM, {"moments", file, "--json", "--overlaps", overlaps});
        };
        VERIFY_CONTAINS(command("union").err, "overlap by a volume of 1,");
        VERIFY_CONTAINS(command("add").out, "\"measure\": 20,");
    }

    // Faces coincide, face each other and end on each other in every way that a small lattice allows.
    void boxesOfALatticeMatchTheirCubes()
    {
        Random random(1);
        for (int trial = 0; trial < trials && going(); ++trial) {
            const std::vector<Box> boxes = randomBoxes(random, 2 + trial % 7);
            Mesh skins;
            Mesh tiles;
            Mesh cells;
            for (const Box& box : boxes) {
                addSkin(skins, box, random());
                append(tiles, tiledSkinOf(box, trial % 2 == 0 ? 0 : random()));
                append(cells, tetrahedraOf(box));
            }
            for (const Mesh& mesh : {skins, insideOut(skins), tiles, cells})
                expectCubes(mesh, cubesOfUnion(boxes));
        }
    }

    void randomTetrahedraMatchInclusionAndExclusion()
    {
        Random random(2);
        for (int trial = 0; trial < trials && going(); ++trial) {
            std::vector<Tetrahedron> parts(2 + trial % 4);
            Mesh skins;
            Mesh cells;
            for (Tetrahedron& part : parts) {
                // With a corner on the unit sphere, none is inside another.
                std::ranges::generate(part, [&] { return randomPoint(random, 0.57); });
                part[0] = part[0] * (1 / length(part[0]));
                if (trial % 3 == 0)
                    part[1] = parts[0][1];
                append(skins, skinOfTetrahedron(part));
                add(cells, {part.begin(), part.end()});
            }
            std::vector<double> expected = integralsOfUnion(parts);
            const double volume = expected[0];
            for (double& integral : expected)
                integral /= volume;
            for (const Mesh& mesh : {scrambled(skins, random), cells}) {
                const Moments moments = momentsOf(mesh);
                VERIFY_AT_MOST(relativeError(moments.measure, volume), 1e-12);
                VERIFY_AT_MOST(bench::rowError(moments.raw, expected, 3), 1e-11);
            }
        }
    }

    void aShellMayCrossItself()
    {
        const std::vector<Vector> bowTie{{-1, -1, 0}, {1, 1, 0}, {1, -1, 0}, {-1, 1, 0}};
        VERIFY_AT_MOST(relativeError(measureOf(prismOver(bowTie)), 2), 1e-14);
        Random random(3);
        for (int trial = 0; trial < trials && going(); ++trial) {
            // A scribble, or a smooth path that goes round twice.
            std::vector<Vector> path(trial % 4 == 0 ? 61 : 4 + trial % 7);
            for (std::size_t k = 0; k < path.size(); ++k) {
                const double angle = 2 * std::numbers::pi * static_cast<double>(k) / 61;
                const Vector loop =
                    Vector{std::cos(2 * angle), std::sin(2 * angle), 0} * (1 + 0.3 * std::sin(angle + trial));
                path[k] = trial % 4 == 0 ? loop : Vector{uniform(random, -1), uniform(random, -1), 0};
            }
            for (const Mesh& mesh : {prismOver(path), scrambled(mapped(prismOver(path), turned), random)})
                VERIFY_AT_MOST(relativeError(measureOf(mesh), areaWithin(path)), 1e-12);
        }
    }

    void aFlatFaceMayCrossItself()
    {
        Random random(9);
        for (int trial = 0; trial < trials && going(); ++trial) {
            std::vector<Vector> path(4 + trial % 7);
            std::string points;
            std::string face = "f";
            for (std::size_t k = 0; k < path.size(); ++k) {
                path[k] = {uniform(random), uniform(random), 0};
                const Vector p = trial % 2 == 0 ? path[k] : turned(path[k]);
                points += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
                face += fmt::format(" {}", k + 1);
            }
            const Mesh mesh = io::readMesh(folder_.write("face.obj", points + face)).mesh;
            VERIFY_AT_MOST(relativeError(measureOf(mesh), areaWithin(path)), 1e-12);
        }
        const char* bowTieWithAFlap = "v 0 0 0\nv 2 2 0\nv 2 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3 4\nf 1 4 5\n";
        const Mesh open = io::readMesh(folder_.write("open.obj", bowTieWithAFlap)).mesh;
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(open); }), "a polygon crosses itself");
    }

    void smoothShellsAgreeWithTheirOwnHalves()
    {
        // What a plane leaves on either side makes up the whole.
        const Mesh ring = mesh::hollowRing(24);
        double overlaps = 0;
        for (const Box& half : {Box{{-20, -20, -20}, {2.3, 20, 20}}, {{2.3, -20, -20}, {20, 20, 20}}}) {
            Mesh mesh = skinOf({half});
            append(mesh, ring);
            overlaps += measureOf(ring) + volumeOf(half) - measureOf(mesh);
        }
        VERIFY_AT_MOST(relativeError(overlaps, measureOf(ring)), 1e-10);
    }

    void aLargeMeshInNoOrderIsTheSameBody()
    {
        Mesh mesh = mesh::hollowRing(96);
        addSkin(mesh, {{2.3, -20, -20}, {2.4, 20, 20}});
        QVERIFY(mesh.size() > 50'000);
        Random random(8);
        VERIFY_AT_MOST(relativeError(measureOf(scrambled(mesh, random)), measureOf(mesh)), 1e-12);
    }

    void cavitiesBelongToTheirOwnPart()
    {
        const Box block{{1, 1, 1}, {9, 9, 9}};
        const Box room{{2, 2, 2}, {6, 6, 6}};
        const Box annex{{4, 4, 2}, {8, 8, 5}};
        const Box bar{{0, 4, 3}, {11, 5, 4}};
        const Box island{{3, 3, 4}, {4, 4, 5}};
        const auto cubes = cubesWhere([&](const Vector& p) {
            return (holds(block, p) && !holds(room, p) && !holds(annex, p)) || holds(bar, p) ||
                   holds(island, p);
        });
        Mesh wound = skinOf({block, bar, island});
        append(wound, insideOut(skinOf({room, annex})));
        Random random(4);
        for (const Mesh& mesh : {wound, skinOf({block, room, annex, bar, island}), scrambled(wound, random)})
            expectCubes(mesh, cubes);
        QCOMPARE(makeBody(wound).cavities, 2);
        VERIFY_AT_MOST(relativeError(measureOf(wound, Overlaps::Add), 512 - 64 - 48 + 11 + 1), 1e-14);

        const Box strut{{1.5, 3, 3}, {7, 4, 4}};
        Mesh braced = skinOf({block, strut});
        append(braced, insideOut(skinOf({room})));
        VERIFY_AT_MOST(relativeError(measureOf(braced), 512 - 64 + 4), 1e-14);
    }

    void aPartThatBarelySticksOutIsNoCavity()
    {
        const Box block{{0, 0, 0}, {4, 4, 4}};
        Mesh mesh = skinOf({block});
        append(mesh, skinOfTetrahedron({{{1, 1, 2}, {3, 1, 2}, {1, 3, 2}, {1, 1, 4.001}}}));
        VERIFY_AT_MOST(std::fabs(measureOf(mesh) - 64 - 2 * std::pow(0.001, 3) / (3 * 2.001 * 2.001)), 1e-13);
    }

    void aBoxListedTwiceWithOtherDiagonalsCountsOnce()
    {
        for (const unsigned diagonals : {1U, 21U, 63U}) {
            Mesh mesh = skinOf({barAlongX});
            addSkin(mesh, barAlongX, diagonals);
            expectCubes(mesh, cubesOfUnion({barAlongX}));
        }
    }

    void partsThatShareFacesAreFollowedOrRefused()
    {
        const Box left{{0, 0, 0}, {3, 3, 3}};
        const Box right{{3, 0, 0}, {6, 3, 3}};
        const Box dowel{{2, 1, 1}, {4, 2, 2}};
        expectCubes(skinOf({left, right, dowel}), cubesOfUnion({left, right}));
        Mesh hollow = skinOf({left, right});
        append(hollow, insideOut(skinOf({dowel})));
        VERIFY_AT_MOST(relativeError(measureOf(hollow), 52), 1e-14);

        Mesh bars = tiledSkinOf(barAlongX, 0);
        append(bars, tiledSkinOf(barAlongY, 0));
        std::swap(bars.cells[0], bars.cells[1]);
        expectCubes(bars, cubesOfUnion({barAlongX, barAlongY}));
        std::swap(bars.cells[0], bars.cells[1]);
        add(bars, {{20, 0, 0}, {21, 0, 0}, {23, 0, 0}});
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(bars); }), "parts overlap along edges");
    }

    void aPartMayPassThroughTJunctions()
    {
        // The lower half's sides are whole, the upper half's are in strips, and a plate lies along the joint.
        Mesh mesh;
        for (const Box& storey : {Box{{1, 1, 0}, {4, 4, 2}}, {{1, 1, 2}, {4, 4, 4}}}) {
            const Mesh skin = storey.low.z == 0 ? skinOf({storey}) : tiledSkinOf(storey, 0);
            for (std::size_t k = 0; k < skin.size(); ++k)
                if (const auto [a, b, c] = cornersOf(skin, k); a.z != 2 || b.z != 2 || c.z != 2)
                    add(mesh, {a, b, c});
        }
        const Box plate{{0, 0, 2}, {6, 7, 3}};
        addSkin(mesh, plate);
        expectCubes(mesh, cubesOfUnion({{{1, 1, 0}, {4, 4, 4}}, plate}));
    }

    void unionsKeepTheirDigitsAtAnySizeAndPlace()
    {
        for (const double size : {0x1p-200, 1.0, 0x1p200}) {
            const auto moved = [&](const Vector& p) { return (p + Vector{1e9, -3e7, 5}) * size; };
            VERIFY_AT_MOST(relativeError(measureOf(mapped(skinOf({barAlongX, barAlongY}), moved)),
                                         19 * std::pow(size, 3)),
                           1e-14);
        }
        Mesh apart = skinOf({barAlongX, barAlongY});
        append(apart, mapped(apart, [](const Vector& p) { return p + Vector{1e6, 0, 0}; }));
        VERIFY_AT_MOST(relativeError(measureOf(apart), 38), 1e-11);
    }

    void cellsOfAnyDimensionCountOnce()
    {
        for (const auto& [d, room] : {std::pair{1, 1}, {1, 3}, {2, 2}, {2, 3}, {2, 5}, {3, 4}, {4, 4}}) {
            std::vector<double> low(d);
            const Mesh cube = simplicesOfCube(low, room);
            QCOMPARE(makeBody(cube).overlap, 0.0);

            low[0] = 2;
            Mesh touching = cube;
            append(touching, simplicesOfCube(low, room));
            QCOMPARE(makeBody(touching).overlap, 0.0);

            low.assign(d, 0.5);
            low[0] = 1;
            Mesh crossing = cube;
            append(crossing, simplicesOfCube(low, room));
            const double both = 2 * std::pow(2, d);
            const double shared = std::pow(1.5, d - 1);
            const Moments moments = momentsOf(crossing);
            VERIFY_AT_MOST(relativeError(moments.measure, both - shared), 1e-13);
            VERIFY_AT_MOST(relativeError(moments.centroid[0], room > d ? 0.9 : 1.5), 1e-13);
            VERIFY_AT_MOST(relativeError(makeBody(crossing).overlap, shared), 1e-13);
            VERIFY_AT_MOST(relativeError(measureOf(crossing, Overlaps::Add), both), 1e-14);
        }
    }

    // It is not convex, so its neighbours are compared one by one.
    void aShearedMeshOfFiveDimensionsIsClean()
    {
        Mesh mesh = simplicesOfCube({0, 0, 0, 0, 0}, 5);
        for (const double x : {2, 4, 8})
            append(mesh, simplicesOfCube({x, x == 4 ? 2.0 : 0.0, 0, 0, 0}, 5));
        for (std::size_t k = 0; k < mesh.points.size(); k += 5)
            mesh.points[k + 2] += 0.1 * mesh.points[k] * mesh.points[k + 1];
        QCOMPARE(makeBody(mesh).overlap, 0.0);
    }

    void randomTrianglesMatchSlices()
    {
        Random random(5);
        for (int trial = 0; trial < trials && going(); ++trial) {
            // A path goes anticlockwise round each triangle, and to and fro between them.
            Mesh triangles;
            std::vector<Vector> path;
            for (int k = 0; k < 2 + trial % 15; ++k) {
                std::vector<Vector> t(3);
                std::ranges::generate(t, [&] { return Vector{uniform(random), uniform(random), 0}; });
                add(triangles, t);
                if (cross(t[1] - t[0], t[2] - t[0]).z < 0)
                    std::swap(t[1], t[2]);
                path.insert(path.end(), {Vector{-1, 0, 0}, t[0], t[1], t[2], t[0]});
            }
            for (const Mesh& mesh : {triangles, mapped(triangles, turned)})
                VERIFY_AT_MOST(relativeError(measureOf(mesh), areaWithin(path)), 1e-12);
        }
    }

    void aFanThatGoesRoundTwiceIsNoSheet()
    {
        Mesh fan;
        std::vector<Vector> rim(201);
        for (std::size_t k = 0; k < rim.size(); ++k) {
            const double angle = 4 * std::numbers::pi * static_cast<double>(k) / 201;
            rim[k] = {std::cos(angle), std::sin(angle), 0};
        }
        for (std::size_t k = 0; k < rim.size(); ++k)
            add(fan, {{}, rim[k], rim[(k + 1) % rim.size()]});
        VERIFY_AT_MOST(relativeError(measureOf(fan), areaWithin(rim)), 1e-12);
    }

    void aHeapOfCellsIsRefusedByName()
    {
        Random random(6);
        std::vector<double> points(std::size_t{1600} * 2);
        for (std::size_t k = 0; k < points.size(); ++k)
            points[k] = k % 2 == 0 ? uniform(random) : uniform(random, 2, 3);
        const Mesh heap = meshOf({2, 1}, points);
        const std::string error = test::errorOf([&] { makeBody(heap); });
        VERIFY_CONTAINS(error, "simplices 0 and ");
        VERIFY_CONTAINS(error, "`overlaps=add`");
        VERIFY_AT_MOST(relativeError(measureOf(heap, Overlaps::Add), 3200), 0.05);
    }

    void overlappingTetrahedraHaveNoOuterFaces()
    {
        Mesh cells;
        for (const double x : {-5.0, 0.0, 0.25})
            add(cells, {{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}, {x, 0, 1}});
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(cells, Treatment::Surface); }), "simplices 1 and 2");
    }

    void facetsInFourDimensionsAreNotTakenForASolid()
    {
        const Mesh facets = simplicesOfCube({0, 0, 0}, 4);
        VERIFY_CONTAINS(test::errorOf([&] { makeBody(facets, Treatment::Solid); }), "tetrahedra in 4-D");
        VERIFY_AT_MOST(
            relativeError(momentsOf(simplicesOfCube({0, 0, 0, 0}, 4), 2, Treatment::Solid).measure, 16),
            1e-14);
    }

    void aGridFindsThePairsWhoseBoxesMeet()
    {
        Random random(7);
        mesh::Figure figure{3, {}, mesh::numbersBelow(std::size_t{3} * 600)};
        std::vector<std::uint32_t> sheets;
        std::vector<Box> boxes(figure.size());
        for (Box& box : boxes) {
            const Vector middle = randomPoint(random, 0.5);
            sheets.push_back(random() % 8 == 0 ? mesh::none : middle.x > 0);
            for (int k = 0; k < 3; ++k)
                box.add(figure.points.emplace_back(middle + randomPoint(random, 0.06)));
        }
        using Pairs = std::set<std::pair<std::uint32_t, std::uint32_t>>;
        Pairs expected;
        for (std::uint32_t b = 0; b < boxes.size(); ++b)
            for (std::uint32_t a = 0; a < b; ++a)
                if (boxes[a].meets(boxes[b]) && (sheets[a] != sheets[b] || sheets[a] == mesh::none))
                    expected.emplace(a, b);
        Pairs found;
        const auto keep = [&](std::uint32_t a, std::uint32_t b) { found.insert(std::minmax(a, b)); };
        QVERIFY(forEachPairInGrid(figure, mesh::numbersBelow(figure.size()), sheets, keep, {}));
        QVERIFY(expected.size() > 20 && found == expected);
    }

    // The pairs are counted, where a time would depend on the machine. Square growth would give 9.
    void crowdedShellsNeedFewComparisons()
    {
        const std::vector<Crowd> few = crowdsOf(20);
        const std::vector<Crowd> many = crowdsOf(60);
        for (std::size_t k = 0; k < few.size(); ++k) {
            VERIFY_AT_MOST(pairsForEachTriangle(many[k]), 2 * pairsForEachTriangle(few[k]));
            QCOMPARE(makeBody(many[k].shells).overlap, 0.0);
        }
        QCOMPARE(makeBody(many[2].shells).cavities, 60 * 60 / 2);
    }
};

const tessera::test::Registered<BodyOverlapTest> registered("body_overlap");

} // namespace body_overlap_test

#include "body_overlap_test.moc"
