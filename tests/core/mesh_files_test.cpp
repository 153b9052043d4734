// Reading meshes, splitting their cells, and writing VTK.

#include "tests/core/mesh_samples.h"

#include "core/io/mesh/meshes.h"
#include "core/io/mesh/splitting.h"
#include "core/io/mesh/vtk_writer.h"
#include "core/io/simplices.h"
#include "tests/support/registry.h"

#include <fmt/format.h>

#include <numbers>
#include <random>
#include <set>

namespace mesh_files_test {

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

class MeshFilesTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    io::LoadedMesh read(const std::string& name, const std::string& contents, int dimension = 0) const
    {
        return io::readMesh(folder_.write(name, contents), dimension);
    }

    static void addColumns()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QString>("message");
    }

    static void add(const char* name, const std::string& contents, const char* message = "")
    {
        QTest::newRow(name) << QString(name) << QByteArray::fromStdString(contents) << QString(message);
    }

    // None of these has a prefix that is a whole mesh.
    static void addTightFiles()
    {
        add("text.stl", textStl);
        add("binary.STL", binaryStl());
        add("little.ply", binaryPly(false));
        add("big.ply", binaryPly(true));
        add("text.ply", textPly.substr(0, textPly.size() - 1));
        add("text.off", textOff.substr(0, textOff.size() - 1));
        add("binary.off", "OFF BINARY\n" + stored<int>({4, 1, 0}, true) + stored<float>(corners, true) +
                              stored<int>({4, 0, 1, 2, 3, 1, 0}, true));
        add("text2.msh", textGmsh2);
        add("text4.msh", textGmsh4);
        add("little2.msh", binaryGmsh2(false));
        add("big2.msh", binaryGmsh2(true));
        add("little4.msh", binaryGmsh4<std::uint64_t>(false));
        add("big4.msh", binaryGmsh4<std::uint32_t>(true));
        add("text40.msh", textGmsh40);
        add("binary40.msh", binaryGmsh40());
        add("text.vtu", textVtu);
        add("packed.vtu", Storage{.zlib = true}.file());
        add("grid.vtk", textGrid("CELLS 3 11\n2 0 1\n3 0 1 2\n3 0 2 3\nCELL_TYPES 3\n3 5 7"));
        add("pixel.vtk", textGrid("cells 1 5\n4 0 1 3 2\ncell_types 1\n8"));
        add("offsets.vtk",
            vtk("BINARY", "UNSTRUCTURED_GRID",
                "FIELD FieldData 2\nTIME 1 1 double\n" + stored<double>({1}, true) +
                    "\nname 1 1 string\n\xC2no\n" + "POINTS 4 float\n" + stored<float>(corners, true) +
                    "\nMETADATA\nCOMPONENT_NAMES\nx\n\nz\nINFORMATION 0\n\nCELLS 2 4\nOFFSETS "
                    "vtktypeint64\n" +
                    stored<std::int64_t>({0, 4}, true) + "\nCONNECTIVITY vtktypeint32\n" +
                    stored<int>({0, 1, 2, 3}, true) + "\nCELL_TYPES 1\n" + stored<int>({9}, true)));
        add("polygons.vtk", vtk("BINARY", "POLYDATA",
                                "POINTS 4 double\n" + stored<double>(corners, true) + "\nPOLYGONS 1 5\n" +
                                    stored<int>({4, 0, 1, 2, 3}, true)));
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
    void everyFormatGivesTheSameTriangles_data()
    {
        addColumns();
        addTightFiles();
        add("quad.OBJ", "mtllib C:\\absent\\\n" + objCorners + "vt 0 0\nl 1 2\nf 1/1 2/1/1 3//1 4 # note\n");
        add("relative.obj",
            "v 0 0 1 1\nv +2 0 1 .5 .5 .5\nv 2 3 \\\n1.5\nf -3 -2 -1\nv 0 3 1\nf -4\\\r\n-2 -1");
        add("faces first.obj", "\xEF\xBB\xBF"
                               "f 1 2 3\rf 1 3 4\r" +
                                   objCorners);
        add("two solids.stl", edited(textStl, "endfacet\n", "ENDFACET\nendsolid a\r\n SOLID facet\n"));
        add("uncounted.stl", binaryStl(0));
        add("joined.off", "OFF4 1 0\n" + cornerLines + "4 0 1 2 3 255 0 0\n");
        add("no header.off", "# note\n4 1\n" + cornerLines + "4 0 1 2 3\n");
        add("colours.off", "CNOFF\n\n4 1 4\n0 0 1 9 9\n2 0 1 9 9\n2 3 1.5 9 9#\n0 3 1 9 9\n4 0 1 2 3\n");
        add("weights.off", "4nOFF 3\n4 1 0\n0 0 2 2\n2 0 1 1\n4 6 3 2\n0 3 1 1\n4 0 1 2 3\n");
        add("wrapped face.off", "OFF\n4 2 0\n" + cornerLines + "3\n0 1\n2 9 9 9\n3 0\n2 3 9 9 9\n");
        add("no lines.off", "OFF 4 2 0 0 0\n1 2 0 1 2\n3 1.5 0 3 1 3 0\n1 2 3 0 2\n3");
        add("spare colour.ply", edited(textPly, "4 0 1 2 3", "4 0 1 2 3 255 0 0"));
        add("spare alpha.ply", edited(edited(textPly, "end_header", "property uchar red\nend_header"),
                                      "4 0 1 2 3", "4 0 1 2 3 255 128"));
        for (int k = 0; k < 24; ++k)
            add(fmt::format("storage {}.vtu", k).c_str(),
                Storage{k >= 8, k >= 16, (k & 1) != 0, (k & 2) != 0, (k & 4) != 0}.file());
        add("lz4.vtu",
            compressedVtu("LZ4",
                          "AQAAADAAAAAAAAAAMgAAAA==8CEAAAAAAAAAAAAAgD8AAABAAAAAAAAAgD8AAABAAABAQAAAwD8AAAAA"
                          "AABAQAAAgD8="));
        add("lzma.vtu",
            compressedVtu("LZMA",
                          "AQAAADAAAAAAAAAAVAAAAA==/Td6WFoAAATm1rRGAgAhAQwAAACPmEGc4AAvABhdAABrnllf7VD0G59Y"
                          "xCOzdSS7L9eZXQwNwAD0HNyQoRFecgABNDBwdnW9H7bzfQEAAAAABFla"));
        add("described.vtu",
            edited(textVtu, "2 0 1 ", "<InformationKey><Value>7</Value></InformationKey>2 0 1 "));
        add("ghost.vtu",
            xmlFile("UnstructuredGrid",
                    twoPieces + trianglePiece("0 0 0 1 0 0 0 1 0",
                                              "<CellData>" + xmlArray("vtkGhostType", "1") + "</CellData>")));
        add("ghost.vtk", textGrid("CELLS 3 12\n3 0 1 2\n3 0 1 3\n3 0 2 3\nCELL_TYPES 3\n5 5 5\nCELL_DATA 3\n"
                                  "FIELD FieldData 1\nvtkGhostType 1 3 unsigned_char\n0 32 0\n"));
        add("polygons.vtp", xmlFile("PolyData", "<Piece NumberOfPoints='4' NumberOfPolys='1'><Points>" +
                                                    xmlArray("", cornerLines) + "</Points><Polys>" +
                                                    xmlArray("connectivity", "0 1 2 3") +
                                                    xmlArray("offsets", "4") + "</Polys></Piece>"));
        const std::string byRows = "0 0 1 2 0 1 0 3 1 2 3 1.5";
        add("sheet.vtk", vtk("ASCII", "STRUCTURED_GRID", "DIMENSIONS 2 1 2\nPOINTS 4 float\n" + byRows));
        add("sheet.vts", xmlFile("StructuredGrid", "<Piece Extent='3 4 0 1 7 7'><Points>" +
                                                       xmlArray("", byRows) + "</Points></Piece>"));
        add("vtu without extension", textVtu);
        add("text.mesh", textMedit);
        std::string wide = "\xFF\xFE";
        for (const char c : textOff)
            wide += {c, '\0'};
        add("utf-16.off", wide);
        add("obj without extension", objCorners + "f 1 2 3 4");
        add("stl without extension", binaryStl());
        add("gmsh as.txt", textGmsh4);
        add("ply as.stl", textPly);
    }

    void everyFormatGivesTheSameTriangles()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        const std::string path = folder_.write(name.toStdString(), contents.toStdString());
        QVERIFY(io::looksLikeMeshFile(path));
        const SimplexSet set = io::readSimplices(path).simplices;
        QVERIFY(set.shape == (SimplexShape{3, 3}));
        QCOMPARE(set.coordinates, twoTriangles);
    }

    void everyTruncationIsRefusedWithItsPlace_data()
    {
        addColumns();
        addTightFiles();
    }

    void everyTruncationIsRefusedWithItsPlace()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        const std::string path = name.toStdString();
        for (qsizetype size = 1; size < contents.size(); ++size) {
            const std::string error =
                test::errorOf([&] { io::parseSimplices(path, contents.left(size).toStdString()); });
            QVERIFY2(error.starts_with(path + ": at byte offset ") ||
                         (error.starts_with(path + ":") && std::isdigit(error[path.size() + 1])),
                     fmt::format("{} bytes: {}", size, error).c_str());
        }
    }

    void damagedFilesAreRefusedOrValid_data() { everyFormatGivesTheSameTriangles_data(); }
    void damagedFilesAreRefusedOrValid()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        std::mt19937 random(1);
        const std::string_view letters("0123456789-. \n\0\x7F\xFF", 17);
        for (int trial = 0; trial < 200; ++trial) {
            std::string bytes = contents.toStdString();
            bytes[random() % bytes.size()] = letters[random() % letters.size()];
            try {
                const SimplexSet set = io::parseSimplices(name.toStdString(), bytes).simplices;
                QVERIFY(set.size() > 0);
                QVERIFY(std::ranges::all_of(set.coordinates, [](double x) { return std::isfinite(x); }));
            } catch (const Error& error) { // a damaged count may also be past a limit
                VERIFY_CONTAINS(error.what(), name.toStdString() + ":");
            }
        }
    }

    void badFilesNameThePlaceAndTheCause_data()
    {
        addColumns();
        add("a.obj", objCorners + "f 1 2 3\nf 1 2 5\nf 1 2 6\n",
            "a.obj:6: the vertex index 5 is out of range");
        add("b.obj", objCorners + "f 0 1 2", "b.obj:5: the vertex index 0 is out of range");
        add("c.obj", objCorners + "f -5 1 2", "c.obj:5: the vertex index -5 is out of range");
        add("d.obj", objCorners + "f 1 2 4294967299", "d.obj:5: the vertex index 4294967299");
        add("e.obj", objCorners + "v 1 nan 0", "e.obj:5: the coordinate NaN is not finite");
        add("f.obj", objCorners + "v 1 2\r\nf 1 2 3", "f.obj:5: the line ends where a coordinate should be");
        add("g.obj", objCorners + "f 1 2", "g.obj:5: the file ends where a vertex index should be");
        add("h.obj", objCorners, "4 vertices and no faces");
        add("i.obj", objCorners + "f 1 2 3\nsurf 0 1 0 1 1 2 3 4",
            "i.obj:6: unsupported cell type: free-form");
        add("j.obj", "v 1,5 0 0", "decimal points");
        add("k.obj", "v 1e999 0 0", "not finite");
        add("a.stl", binaryStl(4e9), "a.stl: at byte offset 80, the file declares 4000000000 triangles");
        add("b.stl", binaryStl(1, {0, 0, 0, 1, NAN, 0, 0, 1, 0}), "at byte offset 112, the coordinate NaN");
        add("c.stl", edited(textStl, "vertex 2 0 1\n", ""), "c.stl:6: found 'endloop' where 'vertex'");
        add("a.off", edited(textOff, "4 2", "4000000000000 2"), "a.off:2: the file declares 4000000000000");
        add("b.off", edited(textOff, "4 2", "4 -2"), "b.off:2: the file declares -2 faces");
        add("c.off", edited(textOff, "0 2 3", "0 2 4"), "c.off:8: the vertex index 4 is out of range");
        add("d.off", edited(textOff, "3 0 1", "2000000000 0 1"), "d.off:7: the file declares 2000000000");
        add("e.off", edited(textOff, "0 1 2\n", "0 1\n"), "e.off:8: the file ends where a number of corners");
        add("f.off", edited(textOff, "2 0 1\n", "2 0\n"), "f.off:4: the line ends where a coordinate");
        add("e.ply", edited(textPly, "4 0 1 2 3", "3 0 1 2 3"), "e.ply:17: this 'face' has more numbers");
        add("a.ply", edited(textPly, "vertex 4", "vertex 2000000000"),
            "a.ply:4: the file declares 2000000000");
        add("b.ply", edited(binaryPly(true), "face 1", "face 2000000000"), "declares 2000000000 'face'");
        add("c.ply", edited(textPly, "vertex_indices", "corners"), "c.ply:9: the element 'face' lacks");
        add("d.ply", edited(textPly, "property uchar red\n", ""), "d.ply:12: this 'vertex' has more numbers");
        add("a.msh", edited(textGmsh2, "4 2 0 7", "4 2 0 8"), "a.msh:16: the vertex index 8 names no node");
        add("b.msh", edited(textGmsh2, "4 0 3 1", "7 0 3 1"),
            "b.msh:9: there are two nodes with the number 7");
        add("c.msh", edited(textGmsh2, "5 15 2 1 1 7", "5 20 0 7 2 4 7 2 4 7 2 4"),
            "c.msh:17: unsupported cell type: higher-order triangle with 9 nodes");
        add("d.msh", edited(textGmsh4, "4.1", "3"), "version 3.0");
        add("e.msh", edited(textGmsh4, "2 4 2 90", "2 9000000000000 2 90"),
            "e.msh:8: the file declares 9000000000000");
        add("f.msh", edited(textGmsh4, "2 2 1 2", "2 3 1 2"), "declares 3 elements, but its blocks have 2");
        add("a.vtk", textGrid("CELLS 2 9\n3 0 1 2\n4 0 1 2 3\nCELL_TYPES 2\n5\n42\n"),
            "a.vtk:15: unsupported cell type: polyhedron");
        add("b.vtk", textGrid("CELLS 1 4\n3 0 1 2\nCELL_TYPES 1\n10\n"),
            "is a tetrahedron, but has 3 corners");
        add("c.vtk", textGrid("CELLS 3 3\nOFFSETS int\n0 4 3\n"), "c.vtk:12: the offset 4 is out of order");
        add("d.vtk", vtk("BINARY", "POLYDATA", "POINTS 9000000000 float\n"), "declares 9000000000 points");
        add("e.vtk", vtk("ASCII", "STRUCTURED_POINTS", ""), "the grid has no DIMENSIONS");
        add("f.vtk", vtk("ASCII", "STRUCTURED_POINTS", "DIMENSIONS 9000 9000 9000"), "past the limit");
        add("g.vtk", vtk("ASCII", "STRUCTURED_POINTS", "DIMENSIONS 2 0 2"),
            "g.vtk:5: the grid has 2 x 0 x 2");
        add("h.vtk", vtk("ASCII", "STRUCTURED_POINTS", "DIMENSIONS 3 2 2 SPACING 1e308 1 1"), "not finite");
        add("i.vtk", vtk("ASCII", "STRUCTURED_GRID", "DIMENSIONS 2 3 1 POINTS 4 float\n" + cornerLines),
            "needs 6 POINTS, but the file has 4");
        add("j.vtk", vtk("ASCII", "RECTILINEAR_GRID", "DIMENSIONS 2 2 1 X_COORDINATES 2 int 0 1"),
            "needs 2 Y_COORDINATES");
        add("k.vtk", vtk("ASCII", "TABLE", ""), "unsupported kind of data set: 'TABLE'");
        add("a.vtu", "<svg/>", "holds 'svg', and not a VTKFile");
        add("b.vtu", edited(textVtu, "0 1 2<", "0 1 3<"), "b.vtu:7: the vertex index 3 is out of range");
        add("c.vtu", edited(textVtu, "2 3 1.5<", "2 3<"),
            "c.vtu:5: this array has 8 numbers, and should have 9");
        add("d.vtu", edited(textVtu, "1.5", "\n\n1,5"), "d.vtu:7: found '1,5'");
        add("e.vtu", edited(textVtu, "1.5", "nan"), "e.vtu:5: the coordinate NaN");
        add("f.vtu", edited(Storage{.zlib = true}.file(), "'4'", "'4000000000'"), "more than the limit");
        add("g.vtu", edited(Storage{}.file(), "'4'", "'5'"), "has 96 bytes, and should have 120");
        add("h.vtu", edited(Storage{.zlib = true}.file(), "eJ", "eK"),
            "compressed data of this array is damaged");
        add("i.vtu", edited(Storage{.zlib = true}.file(), "ZLib", "Zstd"),
            "'vtkZstdDataCompressor' is unsupported");
        const std::string appended = Storage{.appended = true, .raw = true}.file();
        add("j.vtu", appended.substr(0, appended.rfind("\n</AppendedData") - 1), "ends too soon");
        add("k.vtu", edited(appended, "offset='0'", "offset='999'"), "not within the appended data");
        add("a.pvtu", xmlFile("PUnstructuredGrid", ""), "merge them");
        add("a.mesh", textMedit + "TetrahedraP3 1\n1 2 3 4 1 2 3 4 1 2 1 2 3 4 1 2 3 4 1 2 0\nEnd",
            "unsupported cell type: 'TetrahedraP3'");
        add("b.mesh", edited(textMedit, "Triangles\n2", "Triangles\n1"),
            "b.mesh:17: found '1' where a keyword");
        add("c.mesh", "MFEM mesh v1.0", "not a Medit");
    }

    void badFilesNameThePlaceAndTheCause()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        QFETCH(QString, message);
        VERIFY_CONTAINS(
            test::errorOf([&] { io::parseSimplices(name.toStdString(), contents.toStdString()); }),
            message.toStdString());
    }

    void eitherTetgenFileCanBeNamed()
    {
        const std::string nodes =
            folder_.write("t.1.NODE", "# note\n4 3 1 0\n0 0 0 1 9\n1 2 0 1 9\n2 2 3 1.5 9\n3 0 3 1 9\n");
        VERIFY_CONTAINS(test::errorOf([&] { io::readMesh(nodes); }), "'t.1.ele', which is missing");
        const std::string cells = folder_.write("t.1.ele", "1 4 1\n0 0 1 2 3 7\n");
        QVERIFY(io::companionsOf(nodes) == std::vector<std::filesystem::path>{cells});
        QVERIFY(io::companionsOf(cells) == std::vector<std::filesystem::path>{nodes});
        QVERIFY(io::companionsOf(folder_.path("t.1.obj")).empty());
        QCOMPARE(io::readSimplices(nodes).simplices.coordinates, corners);
        QCOMPARE(io::readSimplices(cells).simplices.coordinates, corners);
        folder_.write("t.1.ele", "1 4 0\n1 1 2 3 4\n");
        VERIFY_CONTAINS(test::errorOf([&] { io::readMesh(nodes); }), "t.1.ele:2: the vertex index 4");
        folder_.write("t.1.ele", "1 8 0\n0 0 1 2 3 0 1 2 3\n");
        VERIFY_CONTAINS(test::errorOf([&] { io::readMesh(nodes); }), "cell with 8 nodes");
    }

    // Each is 2 x 1 x 1 cells that fill the box from (1, 1, 1) to (2, 3, 4).
    void gridsFillTheirBox_data()
    {
        addColumns();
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
        QFETCH(QString, name);
        QFETCH(QByteArray, contents);
        const mesh::Mesh mesh = read(name.toStdString(), contents.toStdString()).mesh;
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

    void twoCoordinatesGiveTwoDimensions()
    {
        folder_.write("flat.node", "3 2 0 1\n1 0 0 1\n2 0.1 0 1\n3 0 2 1\n");
        const Numbers expected{0, 0, 0.1, 0, 0, 2};
        for (const io::LoadedMesh& loaded :
             {read("flat.ele", "1 3 0\n1 1 2 3\n"), read("a.off", "nOFF\n2\n3 1 0\n0 0\n0.1 0\n0 2\n3 0 1 2"),
              read("a.mesh",
                   "MeshVersionFormatted 1 Dimension 2 Vertices 3 0 0 0 .1 0 0 0 2 0 Triangles 1 1 2 3 0"),
              read("a.obj", "v 0 0 0\nv 0.1 0 0\nv 0 2 0\nf 1 2 3", 2), read("a.csv", "0,0,0.1,0,0,2")}) {
            QVERIFY(loaded.mesh.shape == (SimplexShape{3, 2}));
            QCOMPARE(loaded.mesh.points, expected);
            QCOMPARE(loaded.mesh.cells, (std::vector<std::uint32_t>{0, 1, 2}));
        }
        QVERIFY(!io::looksLikeMeshFile(folder_.path("a.csv")));
        VERIFY_CONTAINS(test::errorOf([&] { read("a.off", textOff, 2); }), "`dim` says 2");
    }

    void stripsAndLinesKeepTheirDirection()
    {
        using Cells = std::vector<std::uint32_t>;
        QCOMPARE(read("a.vtk", textGrid("CELLS 1 7\n6 1 2 0 3 3 3\nCELL_TYPES 1\n6")).mesh.cells,
                 (Cells{1, 2, 0, 0, 2, 3}));
        const std::string strips =
            edited(edited(textPly, "face 1", "tristrips 1"), "4 0 1 2 3", "8 1 2 0 3 -1 3 2 1");
        QCOMPARE(read("a.ply", strips).mesh.cells, (Cells{1, 2, 0, 0, 2, 3, 3, 2, 1}));
        QCOMPARE(read("a.obj", objCorners + "l 1 2 4").mesh.cells, (Cells{0, 1, 1, 3}));
    }

    void whatIsLeftOutIsNoted()
    {
        const std::vector<std::string> notes = read("a.msh", textGmsh2).notes;
        VERIFY_CONTAINS(notes.at(0), "1 repeated element");
        VERIFY_CONTAINS(notes.at(1), "2 cells of lower dimension");
        VERIFY_CONTAINS(read("a.mesh", textMedit).notes.at(0), "no End");
        VERIFY_CONTAINS(read("a.stl", binaryStl(1)).notes.at(0), "from byte offset 134");
        VERIFY_CONTAINS(read("a.off", edited(textOff, "4 2", "4 1")).notes.at(0), "from line 8");
        VERIFY_CONTAINS(read("a.obj", objCorners + "f 1 2 3\nf1 3 4").notes.at(0), "'f1' on line 6");
        VERIFY_CONTAINS(
            read("a.obj", "v 0 0 0\nv 1 1 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3 4\nf 1 2 5").notes.at(0),
            "overlap");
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

    void readingCanBeCancelled()
    {
        const Progress stop{[] { return true; }, {}};
        QCOMPARE(test::errorOf([&] { io::readMesh(folder_.write("a.stl", binaryStl()), 0, stop); }),
                 "cancelled.");
    }

    void vtkIsWrittenWithCellData()
    {
        const std::string path = folder_.path("out.vtk");
        const SimplexSet set{{3, 2}, {0, 0, 0.1, 0, 0, 1, 0.1, 0, 1, 1, -0.0, 1}, {}, {}};
        io::saveVtk(path, set, {{"mass %\n", {0.1, 1e-300}}});
        QCOMPARE(readFile(path), "# vtk DataFile Version 4.2\nTessera: triangles in 2-D\nASCII\n"
                                 "DATASET UNSTRUCTURED_GRID\nPOINTS 4 double\n0 0 0\n0.1 0 0\n0 1 0\n1 1 0\n"
                                 "CELLS 2 8\n3 0 1 2\n3 1 3 2\nCELL_TYPES 2\n5\n5\n"
                                 "CELL_DATA 2\nFIELD FieldData 1\nmass%20%25%0A 1 2 double\n0.1\n1e-300\n");

        io::saveVtk(path, set, {{"a", {1, INFINITY}}});
        VERIFY_CONTAINS(readFile(path), "a 1 2 double\n" + stored<double>({1, INFINITY}, true));
        QCOMPARE(io::readSimplices(path, 2).simplices.coordinates, set.coordinates);
        VERIFY_CONTAINS(test::errorOf([&] { io::saveVtk(path, set, {{"a", {1}}}); }), "1 values for 2");
        VERIFY_CONTAINS(test::errorOf([&] {
                            io::saveVtk(path, randomSimplices({2, 4}, 1), {});
                        }),
                        "cannot hold");
    }

    void theTerminalWritesChosenColumns()
    {
        const std::string out = folder_.path("chosen.vtk");
        const std::string in = folder_.write("in.obj", "v 0 0\nv 3 0\nv 3 6\nv 0 6\nf 1 2 3 4");
        const auto taylor = [&](std::vector<std::string> words) {
            words.insert(words.begin(),
                         {"taylor", in, "--order", "1", "--formula", "1 + dot(u, sum(v, axis=0))"});
            return test::runProgram(TESSERA_PROGRAM, words);
        };
        QCOMPARE(taylor({"--columns", "c_0_1,c_1_0"}).out, "simplex,c_0_1,c_1_0\n0,6,6\n1,12,3\n");
        QCOMPARE(taylor({"-o", out}).status, 0);
        VERIFY_CONTAINS(readFile(out), "FieldData 3\nc_0_0 1 2 double\n1\n1\nc_1_0 1 2 double\n6\n3\n");
        QCOMPARE(taylor({"-o", out, "--shard", "1/2", "--columns", "c_0_1", "--precision", "f32"}).status, 0);
        QCOMPARE(io::readSimplices(out, 2).simplices.coordinates, (Numbers{0, 0, 3, 6, 0, 6}));
        const std::string kept = readFile(out);
        QVERIFY(kept.ends_with("FieldData 1\nc_0_1 1 1 double\n12\n"));

        QCOMPARE(taylor({"-o", out, "--sum"}).status, 2);
        VERIFY_CONTAINS(taylor({"-o", out, "--columns", "c_2_0"}).err, "no column 'c_2_0'");
        QCOMPARE(readFile(out), kept);
    }
};

const tessera::test::Registered<MeshFilesTest> registered("mesh_files");

} // namespace mesh_files_test

#include "mesh_files_test.moc"
