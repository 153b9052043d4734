// Reading meshes, whole and damaged.

#include "tests/core/mesh_samples.h"

#include "core/io/mesh/meshes.h"
#include "core/io/simplices.h"
#include "tests/support/registry.h"

#include <fmt/format.h>

#include <random>

namespace mesh_files_test {

using namespace tessera;
using namespace tessera::test::samples;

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

    void readingCanBeCancelled()
    {
        const Progress stop{[] { return true; }, {}};
        QCOMPARE(test::errorOf([&] { io::readMesh(folder_.write("a.stl", binaryStl()), 0, stop); }),
                 "cancelled.");
    }
};

const tessera::test::Registered<MeshFilesTest> registered("mesh_files");

} // namespace mesh_files_test

#include "mesh_files_test.moc"
