// The grids, polygons and solids of a mesh file become simplices that fill them.

#include "tests/core/mesh_samples.h"

#include "core/io/mesh/meshes.h"
#include "core/io/mesh/splitting.h"

#include <numbers>
#include <random>
#include <set>

namespace cell_splitting_test {

using namespace tessera;
using namespace tessera::io::meshfile;
using namespace tessera::test::samples;

namespace {

using Outline = std::vector<std::array<double, 2>>;

Point vertexOf(const mesh::Mesh& mesh, std::size_t simplex, int k)
{
    return pointOf(mesh, mesh.cells[simplex * mesh.shape.vertices + k]);
}

double signedVolume(const mesh::Mesh& mesh, std::size_t k)
{
    return dot(minus(vertexOf(mesh, k, 3), vertexOf(mesh, k, 0)),
               normalOf(vertexOf(mesh, k, 0), vertexOf(mesh, k, 1), vertexOf(mesh, k, 2))) /
           6;
}

} // namespace

class CellSplittingTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    io::LoadedMesh read(const std::string& name, const std::string& contents) const
    {
        return io::readMesh(folder_.write(name, contents));
    }

    // The triangles must tile the polygon: there are n - 2, none is wound backwards, and their areas add up.
    void checkTiling(const Outline& outline, bool flatTriangles = false) const
    {
        std::string text;
        double area = 0;
        for (std::size_t k = 0; k < outline.size(); ++k) {
            const auto [x, y] = outline[k];
            const auto [nextX, nextY] = outline[(k + 1) % outline.size()];
            text += fmt::format("v {} {} {}\n", 2 * x + y, x, y);
            area += x * nextY - y * nextX;
        }
        text += "f";
        for (std::size_t k = 1; k <= outline.size(); ++k)
            text += fmt::format(" {}", k);
        const io::LoadedMesh loaded = read("polygon.obj", text);
        QVERIFY(loaded.notes.empty());
        QCOMPARE(loaded.mesh.size(), outline.size() - 2);
        double sum = 0;
        for (std::size_t k = 0; k < loaded.mesh.size(); ++k) {
            const mesh::Mesh& mesh = loaded.mesh;
            const double part =
                normalOf(vertexOf(mesh, k, 0), vertexOf(mesh, k, 1), vertexOf(mesh, k, 2))[0] / area;
            QVERIFY(flatTriangles ? part >= 0 : part > 0);
            sum += part;
        }
        VERIFY_AT_MOST(std::fabs(sum - 1), 1e-11);
    }

private slots:
    // Each is 2 x 1 x 1 cells that fill the box from (1, 1, 1) to (2, 3, 4).
    void gridsFillTheirBox_data()
    {
        QTest::addColumn<QByteArray>("contents");
        const auto add = [](const char* name, const std::string& contents) {
            QTest::newRow(name) << QByteArray::fromStdString(contents);
        };
        add("image.vtk", vtk("ASCII", "STRUCTURED_POINTS",
                             "DIMENSIONS 3 2 2\nSPACING .5 2 3\nORIGIN 1 1 1\nPOINT_DATA 12"));
        add("extent.vtk",
            vtk("BINARY", "STRUCTURED_POINTS", "EXTENT 2 4 0 1 0 1\nASPECT_RATIO .5 2 -3\nORIGIN 0 1 4"));
        add("rectilinear.vtk",
            vtk("BINARY", "RECTILINEAR_GRID",
                "DIMENSIONS 3 2 2\nX_COORDINATES 3 float\n" + stored<float>({1, 1.25, 2}, true) +
                    "\nY_COORDINATES 2 int\n" + stored<int>({1, 3}, true) + "\nZ_COORDINATES 2 double\n" +
                    stored<double>({1, 4}, true)));
        add("blanked.vtk",
            vtk("ASCII", "STRUCTURED_POINTS",
                "DIMENSIONS 4 2 2\nSPACING .5 2 3\nORIGIN 1 1 1\nPOINT_DATA 16\nFIELD FieldData 1\n"
                "vtkGhostType 1 16 unsigned_char\n0 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0"));
        add("turned.vti", xmlFile("ImageData", "<Piece Extent='0 1 1 2 0 1'/><Piece Extent='0 1 2 3 0 1'/>",
                                  "Origin='2.5 1 1' Spacing='2 .5 3' Direction='0 -1 0 1 0 0 0 0 1'"));
        add("rectilinear.vtr",
            xmlFile("RectilinearGrid", "<Piece Extent='0 2 0 1 0 1'><Coordinates>" +
                                           xmlArray("x", "1 1.75 2") + xmlArray("y", "1 3") +
                                           xmlArray("z", "1 4") + "</Coordinates></Piece>"));
    }

    void gridsFillTheirBox()
    {
        QFETCH(QByteArray, contents);
        const mesh::Mesh mesh = read(QTest::currentDataTag(), contents.toStdString()).mesh;
        QCOMPARE(mesh.size(), 12U);
        double volume = 0;
        Point moment{};
        for (std::size_t k = 0; k < mesh.size(); ++k) {
            volume += signedVolume(mesh, k);
            for (int corner = 0; corner < 4; ++corner)
                for (int axis = 0; axis < 3; ++axis)
                    moment[axis] += signedVolume(mesh, k) * vertexOf(mesh, k, corner)[axis] / 4;
        }
        VERIFY_AT_MOST(std::fabs(volume - 6), 1e-14);
        const Point miss = minus(moment, {6 * 1.5, 6 * 2, 6 * 2.5});
        VERIFY_AT_MOST(std::sqrt(dot(miss, miss)), 1e-13);
    }

    void polygonsAreTiledFromEveryCornerAndBothWays()
    {
        const Outline dart{{0, 0}, {2, 1}, {4, 0}, {2, 4}};
        const Outline u{{0, 0}, {3, 0}, {7, 0}, {7, 4}, {5, 4}, {5, 1}, {1, 1}, {1, 4}, {1, 6}, {0, 6}};
        const Outline keyhole{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
        const Outline closed{{0, 0}, {2, 1}, {4, 0}, {2, 4}, {0, 0}};
        const Outline touching{{0, 0}, {4, 0}, {4, 2}, {2, 0}, {0, 2}};
        const Outline pinched{{0, 0}, {2, 1}, {4, 0}, {4, 2}, {2, 1}, {0, 2}};
        for (const Outline* shape : {&dart, &u, &keyhole, &closed, &pinched, &touching}) {
            Outline outline = *shape;
            for (std::size_t turn = 0; turn < 2 * outline.size(); ++turn) {
                std::ranges::rotate(outline, outline.begin() + 1);
                if (turn == outline.size())
                    std::ranges::reverse(outline);
                checkTiling(outline, shape == &closed || shape == &pinched || shape == &touching);
            }
        }
    }

    void aPolygonAtTheEndsOfTheRangeIsSplit()
    {
        const char* text = "v 1e-320 -1e308 -1\nv 1 1e-320 0\nv 1e308 1 1e308\nv -1 1e154 1e308\nf 1 2 3 4\n";
        QCOMPARE(read("far.obj", text).mesh.size(), 2U);
    }

    void largePolygonsAreTiled()
    {
        constexpr int n = 20'000;
        std::mt19937 random(2);
        Outline star;
        Outline comb{{n, -1}};
        Outline spiral(n);
        const auto polar = [](double r, double angle) {
            return std::array{r * std::cos(angle), r * std::sin(angle)};
        };
        for (int k = 0; k < n; ++k) {
            star.push_back(polar(1.0 + static_cast<double>(random() % 1000), 2 * std::numbers::pi * k / n));
            comb.push_back({static_cast<double>(n - k), k % 2 * 1000.0});
            const double angle = 0.01 * std::min(k, n - 1 - k);
            spiral[k] = polar(angle + (k < n / 2 ? 4 : 1), angle);
        }
        comb.push_back({0, -1});
        for (const Outline& outline : {star, comb, spiral})
            checkTiling(outline);
        star.insert(star.end(), {star[0], {0.5, 0}, {0, -0.5}, {0, 0.5}, {0.5, 0}}); // a hole
        checkTiling(star);
    }

    // A cube of 4 x 4 x 4 cells, turned every way, with its inner points moved so that no inner face is flat.
    void neighbouringSolidsFitTogether()
    {
        std::mt19937 random(3);
        std::uniform_real_distribution<double> shift(-0.3, 0.3);
        std::string text = "MeshVersionFormatted 2 Dimension 3 Vertices 189\n";
        for (int k = 0; k < 125; ++k) {
            for (const int x : {k % 5, k / 5 % 5, k / 25})
                text += fmt::format("{} ", x + (x % 4 == 0 ? 0 : shift(random)));
            text += "0\n";
        }
        for (int k = 0; k < 64; ++k)
            text += fmt::format("{}.5 {}.5 {}.5 0\n", k % 4, k / 4 % 4, k / 16);
        for (int k = 0; k < 64; ++k) {
            std::array steps{1, 5, 25};
            std::ranges::shuffle(steps, random);
            const int first = 1 + k % 4 + k / 4 % 4 * 5 + k / 16 * 25;
            const auto [x, y, z] = steps;
            const auto cell = [&](const char* section, const std::vector<int>& offsets) {
                text += fmt::format("{} 1", section);
                for (const int offset : offsets)
                    text += fmt::format(" {}", first + offset);
                text += " 0\n";
            };
            if (k % 3 == 0) {
                for (const auto& [a, b, c] : {std::array{x, y, z}, {y, z, x}, {z, x, y}})
                    for (const int side : {0, c})
                        cell("Pyramids", {side, side + a, side + a + b, side + b, 126 + k - first});
            } else {
                cell("Hexahedra", {0, x, x + y, y, z, z + x, z + x + y, z + y});
            }
        }
        const io::LoadedMesh loaded = read("cube.mesh", text + "End");
        const mesh::Mesh& mesh = loaded.mesh;
        QVERIFY(loaded.notes.empty());
        double volume = 0;
        std::map<std::set<std::uint32_t>, int> faces;
        for (std::size_t k = 0; k < mesh.size(); ++k) {
            QVERIFY(signedVolume(mesh, k) > 0);
            volume += signedVolume(mesh, k);
            const std::uint32_t* v = &mesh.cells[4 * k];
            for (int j = 0; j < 4; ++j)
                ++faces[{v[j], v[(j + 1) % 4], v[(j + 2) % 4]}];
        }
        VERIFY_AT_MOST(std::fabs(volume - 64), 1e-12);
        QCOMPARE(std::ranges::count_if(faces, [](const auto& face) { return face.second != 2; }), 6 * 16 * 2);
    }

    void singleSolidsKeepTheirVolume()
    {
        const auto check = [&](const std::string& points, const std::vector<int>& cell, int type,
                               std::size_t tetrahedra, double expected) {
            const io::LoadedMesh loaded =
                read("a.vtk", vtk("ASCII", "UNSTRUCTURED_GRID",
                                  fmt::format("POINTS 8 int {} CELLS 1 {} {} {} CELL_TYPES 1 {}", points,
                                              cell.size() + 1, cell.size(), fmt::join(cell, " "), type)));
            QVERIFY(loaded.notes.empty());
            QVERIFY(tetrahedra == 0 || loaded.mesh.size() == tetrahedra);
            double volume = 0;
            for (std::size_t k = 0; k < loaded.mesh.size(); ++k)
                volume += std::fabs(signedVolume(loaded.mesh, k));
            VERIFY_AT_MOST(std::fabs(volume - expected), 1e-13);
        };
        const std::string box = "0 0 0 1 0 0 1 2 0 0 2 0 0 0 3 1 0 3 1 2 3 0 2 3";
        check(box, {0, 1, 2, 3, 4, 5, 6, 7}, 12, 6, 6);
        check(box, {0, 1, 3, 2, 4, 5, 7, 6}, 11, 6, 6);
        check(box, {0, 1, 2, 4, 5, 6}, 13, 3, 3);
        check(box, {3, 2, 1, 7, 6, 5}, 13, 3, 3);
        check(box, {0, 1, 2, 3, 6}, 14, 2, 2);
        check(box, {0, 1, 2, 2, 4, 5, 6, 6}, 12, 3, 3);
        check("0 0 0 2 3 0 4 0 0 2 4 0 0 0 1 2 3 1 4 0 1 2 4 1", {0, 1, 2, 3, 4, 5, 6, 7}, 12, 0,
              2); // on a dart
    }
};

const tessera::test::Registered<CellSplittingTest> registered("cell_splitting");

} // namespace cell_splitting_test

#include "cell_splitting_test.moc"
