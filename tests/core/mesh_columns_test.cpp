// A mesh's groups and cell data, as columns of its simplices.

#include "tests/support/support.h"

#include "core/io/simplices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mesh_columns_test {

using namespace tessera;

class MeshColumnsTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    // Such as "group: 1 2; group: a b; ".
    std::string columnsOf(const std::string& name, const std::string& contents) const
    {
        const io::LoadedSimplices loaded = io::readSimplices(folder_.write(name, contents));
        std::string text;
        for (const auto& [column, values] : loaded.simplices.parameters)
            text += fmt::format("{}: {}; ", column, fmt::join(values, " "));
        for (const auto& [column, values] : loaded.simplices.texts)
            text += fmt::format("{}: {}; ", column, fmt::join(values, "|"));
        return text + fmt::format("{}", fmt::join(loaded.notes, "; "));
    }

    // Each file has a segment, which is left out, a square, which gives two triangles, and a triangle.
    const std::string points_ = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n";
    const std::string legacy_ =
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 double\n" + points_ +
        "CELLS 3 12\n2 0 1\n4 0 1 2 3\n3 1 4 2\nCELL_TYPES 3\n3 9 5\n";

private slots:
    void gmshHasGroupsEntitiesAndElementData()
    {
        const std::string names = "$PhysicalNames\n2\n1 7 \"edge\"\n2 7 \"cast iron\"\n$EndPhysicalNames\n";
        const std::string data =
            "$ElementData\n1\n\"rho\"\n1\n0\n3\n0\n1\n2\n3 2.5\n2 1.5\n$EndElementData\n";
        const std::string expected =
            "entity: 1 1 2; group: 7 7 7; rho: 1.5 1.5 2.5; group: cast iron|cast iron|cast iron & 8; ";
        VERIFY_CONTAINS(
            columnsOf("2.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + names +
                                   "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 2 0 0\n$EndNodes\n"
                                   "$Elements\n4\n1 1 2 7 1 1 2\n2 3 2 7 1 1 2 3 4\n3 2 2 7 2 2 5 3\n"
                                   "4 2 2 8 2 2 5 3\n$EndElements\n" +
                                   data),
            expected);
        VERIFY_CONTAINS(
            columnsOf("4.msh",
                      "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + names +
                          "$Entities\n1 1 2 0\n1 0 0 0 0\n1 0 0 0 1 0 0 1 7 1 1\n"
                          "1 0 0 0 1 1 0 1 7 0\n2 1 0 0 2 1 0 2 7 8 0\n$EndEntities\n"
                          "$Nodes\n1 5 1 5\n2 1 0 5\n1 2 3 4 5\n" +
                          points_ +
                          "$EndNodes\n"
                          "$Elements\n3 3 1 3\n1 1 1 1\n1 1 2\n2 1 3 1\n2 1 2 3 4\n2 2 2 1\n3 2 5 3\n"
                          "$EndElements\n" +
                          data),
            expected);
    }

    void vtkHasCellData()
    {
        VERIFY_CONTAINS(
            columnsOf("a.vtk",
                      legacy_ +
                          "POINT_DATA 5\nSCALARS p float\nLOOKUP_TABLE default\n1 2 3 4 5\n"
                          "CELL_DATA 3\nSCALARS my%20rho double 1\nLOOKUP_TABLE default\n9 1.5 2.5\n"
                          "FIELD f 3\nw 2 3 int\n0 0 1 2 3 4\nkind 1 3 string\nx\ny\nz\ne 1 3 int\n1 2 3\n"),
            "e_: 2 2 3; my rho: 1.5 1.5 2.5; w_0: 1 1 3; w_1: 2 2 4; kind: y|y|z; ");
        const auto piece = [&](const char* values) {
            const auto array = [](const char* name, const std::string& text) {
                return fmt::format("<DataArray type='Float64' Name='{}' format='ascii'>{}</DataArray>", name,
                                   text);
            };
            return "<Piece NumberOfPoints='5' NumberOfCells='3'><Points>" + array("p", points_) +
                   "</Points><Cells>" + array("connectivity", "0 1 0 1 2 3 1 4 2") +
                   array("offsets", "2 6 9") + array("types", "3 9 5") + "</Cells><CellData>" +
                   array("rho", values) + "</CellData></Piece>";
        };
        VERIFY_CONTAINS(columnsOf("a.vtu", "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>" +
                                               piece("1 2 3") + piece("4 5 6") +
                                               "</UnstructuredGrid></VTKFile>"),
                        "rho: 2 2 3 5 5 6; ");
    }

    void damagedCellDataCostsOnlyItself()
    {
        const std::string found =
            columnsOf("b.vtk", legacy_ + "CELL_DATA 3\nSCALARS a int\n1 2 3\nSCALARS b int\n1 x 3\n");
        VERIFY_CONTAINS(found, "a: 2 2 3; took triangles");
        VERIFY_CONTAINS(found, "left out the data from line 21");
    }

    void dataOfTheWrongLengthIsLeftOut()
    {
        for (const auto& [data, note] :
             {std::pair{"CELL_DATA 4\nSCALARS a int\n1 2 3 4\n", "4 values for 3 cells"},
              {"CELL_DATA 3\nFIELD f 1\na 1 2 int\n1 2\n", "2 values for 3 cells"}}) {
            const std::string found = columnsOf("c.vtk", legacy_ + data);
            VERIFY_CONTAINS(found, note);
            QVERIFY(found.find("a: ") == std::string::npos);
        }
    }

    void otherFormatsHaveGroups()
    {
        VERIFY_CONTAINS(columnsOf("a.obj",
                                  "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\no thing\nl 1 2\nf 1 2 3 4\n"
                                  "g lid\nusemtl red\nf 2 5 3\n"),
                        "group: none|none|lid; material: none|none|red; object: thing|thing|thing; ");
        VERIFY_CONTAINS(
            columnsOf("a.mesh",
                      "MeshVersionFormatted 2\nDimension 2\nVertices 5\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n"
                      "Edges 1\n1 2 9\nQuadrilaterals 1\n1 2 3 4 6\nTriangles 1\n2 5 3 4\nEnd\n"),
            "group: 6 6 4; ");
        VERIFY_CONTAINS(
            columnsOf("a.ply", "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
                               "property float z\nelement face 3\nproperty list uchar int vertex_indices\n"
                               "property float Heat\nend_header\n" +
                                   points_ + "2 0 1 9\n4 0 1 2 3 0.5\n3 1 4 2 8\n"),
            "Heat: 0.5 0.5 8; ");
        folder_.write("t.node", "4 2 0 0\n1 0 0\n2 1 0\n3 1 1\n4 0 1\n");
        VERIFY_CONTAINS(columnsOf("t.ele", "2 3 2\n1 1 2 3 10 0.5\n2 1 3 4 20 1.5\n"),
                        "attribute_1: 0.5 1.5; group: 10 20; ");
        const std::string facet =
            "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
        VERIFY_CONTAINS(columnsOf("a.stl", "solid inlet\n" + facet + "endsolid\nsolid side wall\n" + facet +
                                               "endsolid\n"),
                        "group: inlet|side wall; ");
    }
};

const tessera::test::Registered<MeshColumnsTest> registered("mesh_columns");

} // namespace mesh_columns_test

#include "mesh_columns_test.moc"
