#include "tests/core/mesh_samples.h"

#include "core/io/mesh/vtk_writer.h"
#include "core/io/simplices.h"

namespace vtk_writer_test {

using namespace tessera;
using namespace tessera::test::samples;

class VtkWriterTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

private slots:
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

const tessera::test::Registered<VtkWriterTest> registered("vtk_writer");

} // namespace vtk_writer_test

#include "vtk_writer_test.moc"
