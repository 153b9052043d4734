// The Body page's creases, shadow, ellipsoid and fields.

#include "tests/ui/driver.h"

#include "core/mesh/creases.h"
#include "ui/pages/body/body_page.h"
#include "ui/pages/body/body_view.h"

#include <QTableView>

namespace body_looks_test {

using namespace tessera;
using namespace tessera::ui;

// A box of 4 by 2 by 1, whose top is a group of its own.
constexpr const char* box =
    "v 0 0 0\nv 4 0 0\nv 4 2 0\nv 0 2 0\nv 0 0 1\nv 4 0 1\nv 4 2 1\nv 0 2 1\ng walls\n"
    "f 4 3 2 1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\ng =<lid>\nf 5 6 7\nf 5 7 8\n";

class BodyLooksTest : public QObject, test::Driver<BodyPage> {
    Q_OBJECT

    BodyView* view() const { return &page().view(); }
    QRgb colourOn(const mesh::Vector& point) const
    {
        return test::colourAt(view(), view()->positionOf(point));
    }

    int darkestNear(const mesh::Vector& point) const
    {
        int darkest = 255;
        for (const int down : {-1, 0, 1})
            darkest = std::min(darkest,
                               qGray(test::colourAt(view(), view()->positionOf(point) + QPointF(0, down))));
        return darkest;
    }

    bool openPlainly(const std::string& name, const std::string& text)
    {
        page().setInputs({.source = {.file = folder_.write(name, text).c_str()},
                          .display = {.axes = false, .ellipsoid = false, .creases = false, .shadow = false}});
        return settle();
    }

private slots:
    void cleanup() { window_.reset(); }

    // Two triangles that share no point's number, with the second turned up from their common side.
    void aCreaseGoesByTheAngleAlone()
    {
        const auto folded = [](double z, bool borders) {
            const mesh::Mesh pair{
                {3, 3}, {0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, z}, {0, 1, 2, 3, 4, 5}};
            return mesh::creasesOf(pair, 45, borders);
        };
        QCOMPARE(folded(0.99, false), (std::vector<std::uint8_t>{0, 0}));
        QCOMPARE(folded(1.01, false), (std::vector<std::uint8_t>{1, 4}));
        QCOMPARE(folded(0, true), (std::vector<std::uint8_t>{6, 3}));
    }

    void creasesShowAndDiagonalsDoNot_data() { test::addRenderers(); }
    void creasesShowAndDiagonalsDoNot()
    {
        QFETCH(bool, openGl);
        QVERIFY(openWindow("body", openGl) && openPlainly("box.obj", box));
        QCOMPARE(view()->usesOpenGl(), openGl);
        const int edge = darkestNear({2, 0, 1});
        const int diagonal = darkestNear({2, 1, 1});
        const int hidden = darkestNear({2, 2, 0});
        QVERIFY(click("creases"));
        VERIFY_AT_MOST(darkestNear({2, 0, 1}), 0.7 * edge);
        QCOMPARE(darkestNear({2, 1, 1}), diagonal);
        QCOMPARE(darkestNear({2, 2, 0}), hidden);
    }

    void theShadowLiesUnderTheBody_data() { test::addRenderers(); }
    void theShadowLiesUnderTheBody()
    {
        QFETCH(bool, openGl);
        QVERIFY(openWindow("body", openGl) && openPlainly("box.obj", box));
        const QRgb paper = colourOn({2, -0.05, -0.1});
        const QRgb lid = colourOn({2, 1, 1});
        QVERIFY(click("shadow"));
        VERIFY_AT_MOST(qGray(colourOn({2, -0.05, -0.1})), qGray(paper) - 20);
        QCOMPARE(colourOn({2, -1, -0.1}), paper);
        QCOMPARE(colourOn({2, 1, 1}), lid);
    }

    // The semi-axes are sqrt(5 / 12) of the sides, so the glass covers the middle of a face and not a corner.
    void theEllipsoidTintsWhatIsBehindIt_data() { test::addRenderers(); }
    void theEllipsoidTintsWhatIsBehindIt()
    {
        QFETCH(bool, openGl);
        QVERIFY(openWindow("body", openGl) && openPlainly("box.obj", box));
        const std::array<mesh::Vector, 3> points{{{2.4, 1.2, 1}, {3.7, 0.1, 1}, {-0.3, 1, 0.6}}};
        std::array<QRgb, 3> before{};
        std::ranges::transform(points, before.begin(), [&](const mesh::Vector& p) { return colourOn(p); });
        QVERIFY(click("ellipsoid"));
        QVERIFY(colourOn(points[0]) != before[0] && colourOn(points[2]) != before[2]);
        VERIFY_AT_MOST(std::abs(qGray(colourOn(points[0])) - qGray(before[0])), 25);
        QCOMPARE(colourOn(points[1]), before[1]);
    }

    void groupsColourTheBodyAndHaveALegend()
    {
        QVERIFY(openWindow("body") && openPlainly("box.obj", box));
        QVERIFY(press("coefficient", Qt::Key_Down));
        QCOMPARE(find<QComboBox>("coefficient")->currentText(), "group");
        QVERIFY(qRed(colourOn({2, 1, 1})) > qRed(colourOn({2, 0, 0.5})) + 100); // the two ends of the map
        QTest::mouseClick(view(), Qt::LeftButton, {}, view()->positionOf({1, 1.5, 1}).toPoint());
        QVERIFY(settle());
        QCOMPARE(label("readout"), "group = =<lid>");
        for (const char* name : {"groups.svg", "groups.csv"}) {
            page().exportPlot(folder_.path(name).c_str());
            QVERIFY(settle());
        }
        const QStringList texts = test::textsOfSvg(folder_.path("groups.svg"));
        QVERIFY(texts.contains("walls") && texts.contains("=<lid>") && texts.contains("box.obj: group"));
        VERIFY_CONTAINS(readFile(folder_.path("groups.csv")), "\n11,0,0,1,4,2,1,0,2,1,\"'=<lid>\"\n");

        const QDir folder(folder_.path().c_str());
        const QJsonObject state = page().state(folder);
        QVERIFY(openWindow("body"));
        page().restore(state, folder);
        QVERIFY(settle());
        QCOMPARE(page().state(folder), state);
        QCOMPARE(page().model().result()->colours->textOf(0), "walls");
    }

    void eachSimplexOfACellHasItsData()
    {
        QVERIFY(openWindow("body"));
        QVERIFY(openPlainly("plate.vtk",
                            "# vtk DataFile Version 3.0\nplate\nASCII\nDATASET POLYDATA\nPOINTS 5 double\n"
                            "0 0 0 1 0 0 1 1 0 0 1 0 2 0 0\nPOLYGONS 2 9\n4 0 1 2 3\n3 1 4 2\n"
                            "CELL_DATA 2\nSCALARS heat double\nLOOKUP_TABLE default\n20 70.5\n"));
        QVERIFY(press("coefficient", Qt::Key_Down));
        QCOMPARE(page().model().result()->colours->values, (std::vector<double>{20, 20, 70.5}));
        QVERIFY(press("coefficient", Qt::Key_Down) && press("coefficient", Qt::Key_Down));
        QCOMPARE(find<QComboBox>("coefficient")->currentText(), "c_1_0_0 (x)");
        QCOMPARE(page().model().result()->colours->values.back(), 0.5 * 4 / 3);
        QCOMPARE(find<QTableView>("moments")->model()->headerData(5, Qt::Vertical).toString(),
                 "m_1_1_0 (xy)");
    }

    // Two triangles, with 0, 3 and 6 at the vertices of one, and 3, 12 and 6 at those of the other.
    void aSimplexHasTheMeanOfItsPoints()
    {
        const auto piece = [](const std::string& points, const std::string& values) {
            const auto array = [](const std::string& attributes, const std::string& numbers) {
                return "<DataArray type='Int32' format='ascii' " + attributes + ">" + numbers +
                       "</DataArray>";
            };
            return "<Piece NumberOfPoints='3' NumberOfPolys='1'><PointData>" + array("Name='T'", values) +
                   "</PointData><Points>" + array("NumberOfComponents='3'", points) + "</Points><Polys>" +
                   array("Name='connectivity'", "0 1 2") + array("Name='offsets'", "3") + "</Polys></Piece>";
        };
        const std::string legacy =
            "# vtk DataFile Version 3.0\nplate\nASCII\nDATASET POLYDATA\nPOINTS 4 double\n"
            "0 0 0 1 0 0 0 1 0 1 1 0\nPOLYGONS 2 8\n3 0 1 2\n3 1 3 2\n";
        const std::string atCells = "CELL_DATA 2\nSCALARS T double\nLOOKUP_TABLE default\n20 70\n";
        const std::string atPoints = "POINT_DATA 4\nSCALARS T double\nLOOKUP_TABLE default\n0 3 6 12\n";
        const std::pair<std::string, std::string> files[] = {
            {"first.vtk", legacy + atPoints + atCells},
            {"last.vtk", legacy + atCells + atPoints},
            {"pieces.vtp", "<VTKFile type='PolyData'><PolyData>" + piece("0 0 0 1 0 0 0 1 0", "0 3 6") +
                               piece("1 0 0 1 1 0 0 1 0", "3 12 6") + "</PolyData></VTKFile>"},
            {"tags.msh",
             "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n9 0 0 0\n7 1 0 0\n5 0 1 0\n2 1 1 0\n"
             "$EndNodes\n$Elements\n2\n1 2 0 9 7 5\n2 2 0 7 2 5\n$EndElements\n"
             "$NodeData\n1\n\"T\"\n1\n0\n3\n0\n1\n4\n2 12\n5 6\n7 3\n9 0\n$EndNodeData\n"},
            {"scan.ply", "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
                         "property float z\nproperty float nx\nproperty float T\nelement face 2\n"
                         "property list uchar int vertex_indices\nend_header\n"
                         "0 0 0 -1.#IND 0\n1 0 0 0 3\n0 1 0 0 6\n1 1 0 0 12\n3 0 1 2\n3 1 3 2\n"}};
        QVERIFY(openWindow("body"));
        for (const auto& [name, text] : files) {
            QVERIFY2(openPlainly(name, text), name.c_str());
            const auto* chooser = find<QComboBox>("coefficient");
            for (int row = 0; row < chooser->count() && chooser->currentText() != "T (at points)"; ++row)
                QVERIFY(press("coefficient", Qt::Key_Down));
            QVERIFY2(chooser->currentText() == "T (at points)", name.c_str());
            QCOMPARE(page().model().result()->colours->values, (std::vector<double>{3, 7}));
        }
    }
};

const tessera::test::Registered<BodyLooksTest> registered("body_looks");

} // namespace body_looks_test

#include "body_looks_test.moc"
