// Warped and second-order cells. Most meshes here are the image of the unit cube under a polynomial map that
// their cells hold exactly, so that every moment is the integral of a polynomial over that cube.

#include "tests/support/support.h"

#include "core/io/mesh/meshes.h"
#include "core/io/simplices.h"
#include "core/moments/moments.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <numbers>
#include <sstream>

namespace curved_cells_test {

using namespace tessera;

namespace {

using Place = std::array<double, 3>;
using Polynomial = std::map<std::array<int, 3>, double>; // in x, y and z, by their powers
using Map = std::array<Polynomial, 3>;

Polynomial operator*(const Polynomial& a, const Polynomial& b)
{
    Polynomial product;
    for (const auto& [p, c] : a)
        for (const auto& [q, d] : b)
            product[{p[0] + q[0], p[1] + q[1], p[2] + q[2]}] += c * d;
    return product;
}

Polynomial derivative(const Polynomial& a, int axis)
{
    Polynomial result;
    for (const auto& [powers, c] : a) {
        std::array lower = powers;
        if (lower[axis]-- > 0)
            result[lower] = c * powers[axis];
    }
    return result;
}

// The integral of x^a over the image of the cube.
double exactIntegral(const Map& map, const std::vector<int>& powers)
{
    Polynomial integrand{{{0, 0, 0}, 1}};
    for (std::size_t axis = 0; axis < powers.size(); ++axis)
        for (int k = 0; k < powers[axis]; ++k)
            integrand = integrand * map[axis];
    Polynomial jacobian;
    for (int i = 0; i < 3; ++i)
        for (const int step : {1, 2})
            for (const auto& [p, c] : derivative(map[0], i) * derivative(map[1], (i + step) % 3) *
                                          derivative(map[2], (i + 2 * step) % 3))
                jacobian[p] += step == 1 ? c : -c;
    double sum = 0;
    for (const auto& [p, c] : integrand* jacobian)
        sum += c / ((p[0] + 1) * (p[1] + 1) * (p[2] + 1));
    return sum;
}

Place imageOf(const Map& map, const Place& x)
{
    Place image{};
    for (int axis = 0; axis < 3; ++axis)
        for (const auto& [p, c] : map[axis])
            image[axis] += c * std::pow(x[0], p[0]) * std::pow(x[1], p[1]) * std::pow(x[2], p[2]);
    return image;
}

// The coefficients are short in binary, so that no node is rounded.
const Map identity{{{{{1, 0, 0}, 1}}, {{{0, 1, 0}, 1}}, {{{0, 0, 1}, 1}}}};
const Map quadratic{{{{{1, 0, 0}, 1}, {{0, 2, 0}, 0.125}, {{2, 0, 0}, -0.125}},
                     {{{0, 1, 0}, 1}, {{1, 0, 1}, 0.25}},
                     {{{0, 0, 1}, 1}, {{2, 0, 0}, 0.375}, {{0, 1, 1}, 0.25}, {{0, 0, 2}, 0.125}}}};
const Map trilinear{{{{{1, 0, 0}, 1}, {{0, 1, 1}, 0.25}},
                     {{{0, 1, 0}, 1}, {{1, 0, 1}, -0.125}},
                     {{{0, 0, 1}, 1}, {{1, 1, 1}, 0.5}}}};
const Map twisting{{{{{1, 0, 0}, 1}, {{0, 1, 1}, 0.5}},
                    {{{0, 1, 0}, 1}, {{1, 0, 1}, -0.25}},
                    {{{0, 0, 1}, 1}, {{1, 0, 1}, 0.25}}}};
const Map planar{{{{{1, 0, 0}, 1}, {{0, 2, 0}, 0.25}},
                  {{{0, 1, 0}, 1}, {{2, 0, 0}, -0.25}, {{1, 1, 0}, 0.25}},
                  {{{0, 0, 1}, 1}}}};

// Cells by the corners of the cube, 0 to 7, of which x is the lowest bit. 8 is its centre.
constexpr const char* oneHexahedron = "01324576";
constexpr const char* twoPrisms = "013457 023467";
constexpr const char* threePyramids = "01327 01547 02647";
constexpr const char* sixPyramids = "01328 45768 01548 23768 02648 13758";
constexpr const char* sixTetrahedra = "0137 0157 0237 0267 0457 0467";
constexpr const char* sixQuadrangles = "0132 4576 0154 2376 0264 1375";
constexpr const char* twelveTriangles = "013 032 457 476 015 054 237 276 026 064 137 175";

std::vector<std::string> wordsOf(const std::string& text)
{
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

// Cells of one type, and the files that hold them.
struct Cells {
    std::vector<Place> points;
    std::vector<std::vector<std::size_t>> nodes;

    Cells() = default;
    Cells(const Map& map, const std::string& cells, const std::string& middles = "")
    {
        add(map, cells, middles);
    }

    // Each word of `middles` names the corners of a cell that a further node lies amid.
    void add(const Map& map, const std::string& cells, const std::string& middles = "")
    {
        for (const std::string& cell : wordsOf(cells)) {
            nodes.emplace_back();
            for (const char corner : cell)
                addNode(map, {corner});
            for (std::string amid : wordsOf(middles)) {
                for (char& corner : amid)
                    corner = cell[corner - '0'];
                addNode(map, amid);
            }
        }
    }

    void addNode(const Map& map, const std::string& corners)
    {
        Place place{};
        for (int axis = 0; axis < 3; ++axis) {
            for (const char corner : corners)
                place[axis] += corner == '8' ? 0.5 : (corner - '0') >> axis & 1;
            place[axis] /= static_cast<double>(corners.size());
        }
        const Place image = imageOf(map, place);
        nodes.back().push_back(std::ranges::find(points, image) - points.begin());
        if (nodes.back().back() == points.size())
            points.push_back(image);
    }

    // In the patterns, {0} is the number of a line, from 1, and {1} its numbers.
    std::string pointLines(const char* pattern) const
    {
        std::string text;
        for (std::size_t k = 0; k < points.size(); ++k)
            text += fmt::format(fmt::runtime(pattern), k + 1, fmt::to_string(fmt::join(points[k], " ")));
        return text;
    }

    std::string cellLines(const std::string& pattern, std::size_t base) const
    {
        std::string text;
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            std::string numbers;
            for (const std::size_t node : nodes[k])
                numbers += fmt::format("{} ", node + base);
            text += fmt::format(fmt::runtime(pattern), k + 1, numbers);
        }
        return text;
    }

    std::string vtk(int type, const char* version = "5.1") const
    {
        return fmt::format(
            "# vtk DataFile Version {}\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double\n{}"
            "CELLS {} {}\n{}CELL_TYPES {}\n{}\n",
            version, points.size(), pointLines("{1}\n"), nodes.size(), nodes.size() * (nodes[0].size() + 1),
            cellLines(std::to_string(nodes[0].size()) + " {1}\n", 0), nodes.size(),
            fmt::join(std::vector(nodes.size(), type), " "));
    }

    std::string gmsh(int type) const
    {
        return fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n{}$EndNodes\n$Elements\n{}\n{}"
                           "$EndElements\n",
                           points.size(), pointLines("{0} {1}\n"), nodes.size(),
                           cellLines("{0} " + std::to_string(type) + " 0 {1}\n", 1));
    }

    std::string medit(const char* section, const char* after = "") const
    {
        return fmt::format("MeshVersionFormatted 2\nDimension 3\nVertices {}\n{}{} {}\n{}{}\nEnd",
                           points.size(), pointLines("{1} 0\n"), section, nodes.size(),
                           cellLines("{1}0\n", 1), after);
    }
};

const std::string triangleEdges = "01 12 20 ";
const std::string quadEdges = "01 12 23 30 ";
const std::string tetraEdges = triangleEdges + "03 13 23 ";
const std::string hexEdges = quadEdges + "45 56 67 74 04 15 26 37 ";
const std::string hexSides = "0374 1265 0154 3267 ";
const std::string wedgeEdges = triangleEdges + "34 45 53 03 14 25 ";
const std::string wedgeSides = "0143 1254 2035 ";
const std::string pyramidEdges = quadEdges + "04 14 24 34 ";

// z = steepness * x^2 + height * z
Map trough(double steepness, double height = 1)
{
    return {identity[0], identity[1], {{{2, 0, 0}, steepness}, {{0, 0, 1}, height}}};
}

// A layer on the saddle z = x y.
Map saddleLayer(double bottom, double thickness)
{
    return {identity[0], identity[1], {{{0, 0, 0}, bottom}, {{1, 1, 0}, 1}, {{0, 0, 1}, thickness}}};
}

// The image of a box under a map.
Map within(const Map& map, const Place& low, const Place& size)
{
    Map result;
    for (int axis = 0; axis < 3; ++axis)
        for (const auto& [powers, c] : map[axis]) {
            Polynomial term{{{0, 0, 0}, c}};
            for (int j = 0; j < 3; ++j)
                for (int k = 0; k < powers[j]; ++k)
                    term = term * Polynomial{{{0, 0, 0}, low[j]}, {identity[j].begin()->first, size[j]}};
            for (const auto& [p, d] : term)
                result[axis][p] += d;
        }
    return result;
}

} // namespace

class CurvedCellsTest : public QObject {
    Q_OBJECT

    test::Folder folder_;
    DeviceRegistry devices_;

    mesh::Body bodyOf(const std::string& file, mesh::Treatment treatment = {}, int dimension = 0) const
    {
        return mesh::makeBody(io::readMesh(folder_.write("mesh", file), dimension).mesh, treatment);
    }

    taylor::Moments momentsOf(const mesh::Body& body, int order = 4)
    {
        return taylor::momentsOf(body, {.order = order, .device = "cpu", .threads = 1}, devices_);
    }

    void checkMoments(const mesh::Body& body, const Map& map, int order = 4)
    {
        const taylor::Moments moments = momentsOf(body, order);
        const double measure = exactIntegral(map, {});
        VERIFY_AT_MOST(std::fabs(moments.measure / measure - 1), 1e-13);
        const std::vector<std::vector<int>> powers = series::exponents(moments.dimension, order);
        for (std::size_t k = 0; k < powers.size(); ++k)
            VERIFY_AT_MOST(std::fabs(moments.raw[k] - exactIntegral(map, powers[k]) / measure), 1e-13);
    }

private slots:
    void secondOrderCellsGiveTheirMoments_data()
    {
        QTest::addColumn<std::string>("file");
        const auto vtk = [](int type, const char* cells, const std::string& middles) {
            QTest::addRow("VTK %d, %s", type, middles.c_str()) << Cells(quadratic, cells, middles).vtk(type);
        };
        const auto gmsh = [](int type, const char* cells, const std::string& middles) {
            QTest::addRow("Gmsh %d", type) << Cells(quadratic, cells, middles).gmsh(type);
        };
        const std::string hexRest = hexSides + "0123 4567 01234567";
        vtk(22, twelveTriangles, triangleEdges);
        vtk(23, sixQuadrangles, quadEdges);
        vtk(24, sixTetrahedra, tetraEdges);
        vtk(25, oneHexahedron, hexEdges);
        vtk(26, twoPrisms, wedgeEdges);
        vtk(27, threePyramids, pyramidEdges);
        vtk(28, sixQuadrangles, quadEdges + "0123");
        vtk(29, oneHexahedron, hexEdges + hexRest);
        vtk(32, twoPrisms, wedgeEdges + wedgeSides);
        vtk(33, oneHexahedron, hexEdges + hexSides);
        vtk(34, twelveTriangles, triangleEdges + "012");
        vtk(37, threePyramids, pyramidEdges + "0123 014 124 234 304 01234");
        vtk(69, twelveTriangles, triangleEdges);
        vtk(70, sixQuadrangles, quadEdges + "0123");
        vtk(71, sixTetrahedra, tetraEdges);
        vtk(71, sixTetrahedra, tetraEdges + "012 013 123 023 0123");
        vtk(72, oneHexahedron, hexEdges + hexRest);
        vtk(73, twoPrisms, wedgeEdges + wedgeSides);
        vtk(73, twoPrisms, wedgeEdges + "012 345 " + wedgeSides + "012345");
        QTest::newRow("VTK 72 before VTK 9")
            << Cells(quadratic, oneHexahedron, quadEdges + "45 56 67 74 04 15 37 26 " + hexRest)
                   .vtk(72, "4.2");

        const std::string gmshHexEdges = "01 03 04 12 15 23 26 37 45 47 56 67 ";
        gmsh(9, twelveTriangles, triangleEdges);
        gmsh(10, sixQuadrangles, quadEdges + "0123");
        gmsh(11, sixTetrahedra, triangleEdges + "30 32 31");
        gmsh(12, oneHexahedron, gmshHexEdges + "0321 0154 0473 1265 2376 4567 01234567");
        gmsh(13, twoPrisms, "01 02 03 12 14 25 34 35 45 0143 0352 1254");
        gmsh(14, threePyramids, "01 03 04 12 14 23 24 34 0321");
        gmsh(16, sixQuadrangles, quadEdges);
        gmsh(17, oneHexahedron, gmshHexEdges);
        gmsh(18, twoPrisms, "01 02 03 12 14 25 34 35 45");
        gmsh(19, threePyramids, "01 03 04 12 14 23 24 34");

        QTest::newRow("Medit tetrahedra")
            << Cells(quadratic, sixTetrahedra, tetraEdges).medit("TetrahedraP2");
        QTest::newRow("Medit hexahedron")
            << Cells(quadratic, oneHexahedron, hexEdges + "0123 4567 0154 1265 2376 3047 01234567")
                   .medit("HexahedraQ2");
        QTest::newRow("Medit triangles in their own order")
            << Cells(quadratic, twelveTriangles, "12 20 01")
                   .medit("TrianglesP2", "TrianglesP2Ordering 6 2 0 0 0 2 0 0 0 2 0 1 1 1 0 1 1 1 0");
        QTest::newRow("Medit quadrangles in their own order")
            << Cells(quadratic, sixQuadrangles, "0123 30 12 01 23")
                   .medit("QuadrilateralsQ2",
                          "QuadrilateralsQ2Ordering 9 0 0 2 0 2 2 0 2 1 1 0 1 2 1 1 0 1 2");
    }

    void secondOrderCellsGiveTheirMoments()
    {
        QFETCH(std::string, file);
        checkMoments(bodyOf(file), quadratic, 3);
    }

    void tetgenAndTriangleGiveTheirMoments()
    {
        const auto bodyIn = [&](const Cells& cells, int dimension) {
            folder_.write("a.node", fmt::format("{} {}\n{}", cells.points.size(), dimension,
                                                cells.pointLines("{0} {1}\n")));
            const std::string text = fmt::format("{} {}\n{}", cells.nodes.size(), cells.nodes[0].size(),
                                                 cells.cellLines("{0} {1}\n", 1));
            return mesh::makeBody(io::readMesh(folder_.write("a.ele", text)).mesh);
        };
        checkMoments(bodyIn(Cells(quadratic, sixTetrahedra, "23 03 01 12 13 02"), 3), quadratic, 3);
        checkMoments(bodyIn(Cells(planar, "013 023", "12 20 01"), 2), planar);
    }

    void warpedCellsGiveTheirMoments()
    {
        checkMoments(bodyOf(Cells(trilinear, oneHexahedron).vtk(12)), trilinear, 7);
        checkMoments(bodyOf(Cells(trilinear, "45760132").gmsh(5)), trilinear);
        checkMoments(bodyOf(Cells(trilinear, sixPyramids).vtk(14)), trilinear);
        checkMoments(bodyOf(Cells(twisting, twoPrisms).medit("Prisms")), twisting);
        checkMoments(bodyOf(Cells(twisting, "01334577 02334677").vtk(12)), twisting);
        checkMoments(bodyOf(Cells(trilinear, oneHexahedron, hexEdges).vtk(25)), trilinear);
        checkMoments(bodyOf(Cells(trilinear, "01324576 01324576").vtk(12)), trilinear);
    }

    void aWarpedGridGivesItsMoments()
    {
        std::string file = "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_GRID\nDIMENSIONS 5 5 5\n"
                           "POINTS 125 double\n";
        for (const double z : {0.0, 0.25, 0.5, 0.75, 1.0})
            for (const double y : {0.0, 0.125, 0.5, 0.75, 1.0})
                for (const double x : {0.0, 0.25, 0.5, 0.875, 1.0})
                    file += fmt::format("{}\n", fmt::join(imageOf(trilinear, {x, y, z}), " "));
        checkMoments(bodyOf(file), trilinear);
    }

    void planeCellsGiveTheirMoments()
    {
        checkMoments(bodyOf(Cells(planar, "013 023", triangleEdges).vtk(22), {}, 2), planar, 8);
        const mesh::Body flat = bodyOf(Cells(planar, "0132", quadEdges).gmsh(16), {}, 2);
        QCOMPARE(flat.pieces.shape.dimension, 2);
        checkMoments(flat, planar);
    }

    // The integrals of sqrt(1 + 4 a^2 x^2), and of x times that, from 0 to 1.
    void curvesAndSurfacesGiveTheirMeasure()
    {
        for (const double a : {0.5, 4.0, 64.0}) {
            const double root = std::sqrt(1 + 4 * a * a);
            const double measure = root / 2 + std::asinh(2 * a) / (4 * a);
            const double mean = (root * root * root - 1) / (12 * a * a) / measure;
            Map level = trough(a); // with its corners at one z
            level[2][{1, 0, 0}] = -a;
            for (const std::string& file :
                 {Cells(trough(a), "01", "01").vtk(21), Cells(trough(a), "013 023", triangleEdges).gmsh(9),
                  Cells(trough(a), "0132", "01 23").vtk(30)}) {
                const taylor::Moments moments = momentsOf(bodyOf(file));
                VERIFY_AT_MOST(std::fabs(moments.measure / measure - 1), 1e-13);
                VERIFY_AT_MOST(std::fabs(moments.centroid[0] - mean), 1e-13);
            }
            const mesh::Body arch = bodyOf(Cells(level, "0132", quadEdges).vtk(23));
            QVERIFY(arch.kind == mesh::Kind::Surface);
            const double archArea = std::sqrt(1 + a * a) / 2 + std::asinh(a) / (2 * a);
            VERIFY_AT_MOST(std::fabs(momentsOf(arch).measure / archArea - 1), 1e-13);
        }
    }

    void twoArcsMayHaveTheSameEnds()
    {
        Cells lens;
        for (const double a : {1.0, -1.0})
            lens.add({identity[0], {{{2, 0, 0}, a}, {{1, 0, 0}, -a}}, {}}, "01", "01");
        const double length = std::sqrt(2.0) + std::asinh(1.0);
        VERIFY_AT_MOST(std::fabs(momentsOf(bodyOf(lens.gmsh(8))).measure - length), 1e-13);
    }

    // The four upright faces have an area of 1 each.
    void theBoundaryOfCurvedSolidsIsCurved()
    {
        const auto area = [&](const std::string& file) {
            return momentsOf(bodyOf(file, mesh::Treatment::Surface)).measure;
        };
        const double troughArea = std::sqrt(5.0) / 2 + std::asinh(2.0) / 4;
        VERIFY_AT_MOST(
            std::fabs(area(Cells(trough(1), oneHexahedron, hexEdges).vtk(25)) - 4 - 2 * troughArea), 1e-13);
        VERIFY_AT_MOST(
            std::fabs(area(Cells(trough(1, 4), sixTetrahedra, tetraEdges).vtk(24)) - 16 - 2 * troughArea),
            1e-13);
        const double root = std::sqrt(3.0); // the integral of sqrt(1 + x^2 + y^2) over the unit square
        const double saddleArea = root / 3 + 2 * std::log(2 + root) / 3 - std::numbers::pi / 18;
        VERIFY_AT_MOST(std::fabs(area(Cells(saddleLayer(0, 1), oneHexahedron).vtk(12)) - 4 - 2 * saddleArea),
                       1e-13);
    }

    void aCurvedShellInsideAnotherIsACavity()
    {
        Map inner = quadratic;
        for (Polynomial& part : inner) {
            part = part * Polynomial{{{0, 0, 0}, 0.125}};
            part[{0, 0, 0}] = 0.5;
        }
        Cells shells(quadratic, twelveTriangles, triangleEdges);
        shells.add(inner, twelveTriangles, triangleEdges);
        const double volume = exactIntegral(quadratic, {}) * (1 - 1.0 / 512);
        VERIFY_AT_MOST(std::fabs(momentsOf(bodyOf(shells.vtk(22))).measure - volume), 1e-13);
    }

    // No straight tetrahedra fill such a layer without overlapping.
    void layersThinnerThanTheirWarpAreRight()
    {
        constexpr double thickness = 1.0 / 64;
        Cells layers;
        for (int k = 0; k < 4; ++k) {
            layers.add(saddleLayer(k * thickness, thickness), k % 2 == 0 ? oneHexahedron : "13205764");
            checkMoments(bodyOf(layers.vtk(12)), saddleLayer(0, (k + 1) * thickness), 2);
        }
    }

    // The straight simplices of the two halves cross each other.
    void cellsThatTouchAlongUnlikeFacesAddUp()
    {
        const auto halves = [](const Map& map, double height, const char* cells, const std::string& middles) {
            Cells both(within(map, {0, 0, 0}, {0.5, 1, height}), cells, middles);
            both.add(within(map, {0.5, 0, 0}, {0.5, 0.25, height}), cells, middles);
            both.add(within(map, {0.5, 0.25, 0}, {0.5, 0.75, height}), cells, middles);
            return both;
        };
        checkMoments(bodyOf(halves(twisting, 1, oneHexahedron, "").vtk(12)), twisting, 2);
        checkMoments(bodyOf(halves(quadratic, 1, sixTetrahedra, tetraEdges).vtk(24)), quadratic, 2);
        checkMoments(bodyOf(halves(planar, 0, "013 023", triangleEdges).vtk(22), {}, 2), planar, 2);
    }

    void curvedCellsThatOverlapAreRefusedUnlessAdded()
    {
        const auto check = [&](const std::string& file, const char* message, double sum) {
            VERIFY_CONTAINS(test::errorOf([&] { bodyOf(file); }), message);
            const mesh::Mesh mesh = io::readMesh(folder_.write("mesh", file)).mesh;
            const mesh::Body added = mesh::makeBody(mesh, {}, {}, {}, mesh::Overlaps::Add);
            VERIFY_AT_MOST(std::fabs(momentsOf(added).measure - sum), 1e-13);
        };
        Cells layers(within(identity, {3, 0, 0}, {1, 1, 1}), oneHexahedron);
        layers.add(saddleLayer(0, 1), oneHexahedron);
        layers.add(saddleLayer(0.5, 1), oneHexahedron);
        check(layers.vtk(12), "counted from 0, overlap near (0.", 3);
        VERIFY_CONTAINS(test::errorOf([&] { bodyOf(layers.vtk(12), mesh::Treatment::Surface); }), "overlap");

        // Only its bulge takes an arch into the block above it.
        const Map arch{identity[0], {{{0, 1, 0}, 1}, {{1, 0, 0}, 1}, {{2, 0, 0}, -1}}, identity[2]};
        const auto archAndBlock = [&](const char* cells, const std::string& middles) {
            Cells both(arch, cells, middles);
            both.add(within(identity, {0, 1.125, 0}, {1, 1, 1}), cells, middles);
            return both;
        };
        check(archAndBlock(oneHexahedron, hexEdges).vtk(25), "the cells of simplices ", 2);
        check(archAndBlock("0132", quadEdges).vtk(23), "the cells of simplices ", 2);
        check(archAndBlock(sixQuadrangles, quadEdges).vtk(23), "shells with curved cells overlap", 2);
    }

    void straightCellsAreUnitedBesideCurvedOnes()
    {
        Cells bars(within(identity, {0, 4, 0}, {10, 1, 1}), oneHexahedron);
        bars.add(within(identity, {4, 0, 0}, {1, 10, 1}), oneHexahedron);

        // At a slant and in floats, every face is a little warped.
        Cells rounded = bars;
        for (Place& point : rounded.points) {
            const auto [x, y, z] = point;
            point = {static_cast<float>((2 * x + 3 * y + 6 * z) / 7),
                     static_cast<float>((3 * x - 6 * y + 2 * z) / 7),
                     static_cast<float>((6 * x + 2 * y - 3 * z) / 7)};
        }
        VERIFY_AT_MOST(std::fabs(momentsOf(bodyOf(rounded.vtk(12))).measure / 19 - 1), 1e-6);

        bars.add(saddleLayer(5, 1), oneHexahedron);
        VERIFY_AT_MOST(std::fabs(momentsOf(bodyOf(bars.vtk(12))).measure / 20 - 1), 1e-14);
    }

    void sizeAndDistanceCostNoDigits()
    {
        const taylor::Moments near = momentsOf(bodyOf(Cells(quadratic, twoPrisms, wedgeEdges).vtk(26)));
        for (const double size : {0x1p-200, 1.0, 0x1p150}) {
            Cells far(quadratic, twoPrisms, wedgeEdges);
            for (Place& point : far.points)
                for (double& x : point)
                    x = (x + 0x1p30) * size;
            const taylor::Moments moments = momentsOf(bodyOf(far.vtk(26)));
            VERIFY_AT_MOST(std::fabs(moments.measure / (size * size * size) - near.measure), 1e-13);
            for (std::size_t k = 0; k < 9; ++k)
                VERIFY_AT_MOST(std::fabs(moments.covariance[k] / (size * size) - near.covariance[k]), 1e-14);
        }
    }

    void whatCannotBeDoneRightIsRefused()
    {
        const auto error = [&](const std::string& file, mesh::Treatment treatment = {}) {
            return test::errorOf([&] { bodyOf(file, treatment); });
        };
        VERIFY_CONTAINS(error(Cells(identity, "01324567").vtk(12)), "at (0, 0, 0) is twisted");
        VERIFY_CONTAINS(error(Cells(identity, "01234567").vtk(12)), "is twisted");
        VERIFY_CONTAINS(error(Cells(identity, "0137", triangleEdges + "03 23 13").vtk(24)), "is twisted");
        VERIFY_CONTAINS(error(Cells(planar, "013 130", triangleEdges).vtk(22)), "repeat the corners");
        VERIFY_CONTAINS(
            error(Cells(quadratic, "0132 4576 0154 2376 0264", quadEdges).vtk(23), mesh::Treatment::Solid),
            "holes and curved cells");
        VERIFY_CONTAINS(error(Cells(identity, "013", "001 011 112 122 220 200 012").vtk(69)),
                        "unsupported cell type: Lagrange triangle with 10 nodes");
        VERIFY_CONTAINS(error(Cells(identity, "013", triangleEdges).vtk(76)), "Bezier triangle");
        VERIFY_CONTAINS(
            error(Cells(identity, "013", triangleEdges)
                      .medit("TrianglesP2", "TrianglesP2Ordering 6 2 0 0 0 2 0 0 0 2 0 1 1 0 1 1 1 1 0")),
            "does not name each node once");
        const std::string arch =
            Cells({identity[0], identity[1], {{{2, 0, 0}, 1}, {{1, 0, 0}, -1}}}, "01", "01").vtk(21);
        VERIFY_CONTAINS(test::errorOf([&] { bodyOf(arch, {}, 2); }), "`dim` says 2");
    }

    void rowsOfSimplicesAreRightOrRefused()
    {
        const auto taylor = [&](const std::string& file, const char* formula) {
            return test::runProgram(TESSERA_PROGRAM, {"taylor", folder_.write("rows.vtk", file), "--sum",
                                                      "--order", "0", "--formula", formula});
        };
        const auto sum = [](const test::Outcome& outcome) {
            return outcome.status == 0 ? std::stod(outcome.out.substr(outcome.out.rfind(',') + 1)) : NAN;
        };
        const std::string warped = Cells(trilinear, oneHexahedron).vtk(12);
        VERIFY_AT_MOST(std::fabs(sum(taylor(warped, "volume")) - exactIntegral(trilinear, {})), 1e-14);
        VERIFY_CONTAINS(taylor(warped, "volume").err, "warped");
        VERIFY_CONTAINS(taylor(warped, "volume * mgf(u)").err, "error: ");
        VERIFY_CONTAINS(taylor(Cells(quadratic, sixTetrahedra, tetraEdges).vtk(24), "volume").err,
                        "second-order cells that are curved");
        Cells layers(saddleLayer(0, 0x1p-7), oneHexahedron);
        layers.add(saddleLayer(0x1p-7, 0x1p-7), oneHexahedron);
        VERIFY_CONTAINS(taylor(layers.vtk(12), "volume").err, "cannot be split");
        const std::string straight = Cells(identity, sixTetrahedra, tetraEdges).vtk(24);
        VERIFY_AT_MOST(std::fabs(sum(taylor(straight, "volume * mgf(u)")) - 1), 1e-14);
    }
};

const tessera::test::Registered<CurvedCellsTest> registered("curved_cells");

} // namespace curved_cells_test

#include "curved_cells_test.moc"
