// The Body page, driven by mouse and keyboard.

#include "tests/ui/driver.h"

#include "core/io/mesh/meshes.h"
#include "core/moments/moments_text.h"
#include "ui/pages/body/body_page.h"
#include "ui/pages/body/body_view.h"
#include "ui/pages/taylor/taylor_page.h"

#include <QMenu>
#include <QPushButton>
#include <QSlider>
#include <QTableView>

namespace body_page_test {

using namespace tessera;
using namespace tessera::ui;

class BodyPageTest : public QObject, test::Driver<BodyPage> {
    Q_OBJECT

    BodyView* view() const { return &page().view(); }
    const BodyInputs& inputs() const { return page().model().inputs(); }
    const LoadedBody& loaded() const { return *page().model().result()->loaded; }
    BodyInks inks() const { return BodyInks(view()->palette()); }
    QRgb colourOn(const mesh::Vector& point) const
    {
        return test::colourAt(view(), view()->positionOf(point));
    }

    double cell(const char* table, int row, int column) const
    {
        return find<QTableView>(table)->model()->index(row, column).data(Qt::ToolTipRole).toDouble();
    }

    bool change(const std::function<void(BodyInputs&)>& how) const
    {
        BodyInputs changed = inputs();
        how(changed);
        page().setInputs(changed);
        return settle();
    }

    bool chooseExample(int example) const
    {
        find<QPushButton>("examples")->menu()->actions().at(example)->trigger();
        return settle();
    }

    bool clickOn(const mesh::Vector& point) const
    {
        QTest::mouseClick(view(), Qt::LeftButton, {}, view()->positionOf(point).toPoint());
        return settle();
    }

    // A box of 4 by 2 by 1 with its top last, seen without marks.
    bool openBox(const std::string& top = "f 5 6 7 8\n")
    {
        page().open(
            folder_
                .write("box.obj", "v 0 0 0\nv 4 0 0\nv 4 2 0\nv 0 2 0\nv 0 0 1\nv 4 0 1\nv 4 2 1\nv 0 2 1\n"
                                  "f 4 3 2 1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n" +
                                      top)
                .c_str());
        return change(
            [](BodyInputs& in) { in.display.axes = in.display.ellipsoid = in.display.edges = false; });
    }

    static int distance(QRgb a, QRgb b)
    {
        return std::abs(qRed(a) - qRed(b)) + std::abs(qGreen(a) - qGreen(b)) + std::abs(qBlue(a) - qBlue(b));
    }

private slots:
    void cleanup() { window_.reset(); }

    void aCutShowsTheSectionAndTheCavity_data() { test::addRenderers(); }
    void aCutShowsTheSectionAndTheCavity()
    {
        QFETCH(bool, openGl);
        QVERIFY(openWindow("body", openGl));
        QCOMPARE(view()->usesOpenGl(), openGl);
        VERIFY_CONTAINS(label("contents").toStdString(), "solid, 1 cavity");
        QVERIFY(change([](BodyInputs& in) {
            in.display = {.axes = false, .ellipsoid = false, .cut = {2, false, 0.5}, .orbit = Orbit{0, 90}};
        }));
        // The ring lies round (3, 2, 1), and is 1.15 thick about its cavity of radius 0.75 at x = 5.
        QCOMPARE(colourOn({5.95, 2, 1}), inks().section.rgb());
        QCOMPARE(colourOn({3, 2, 1}), inks().paper.rgb());
        QVERIFY(colourOn({5.1, 2.1, 1}) != inks().section.rgb() &&
                colourOn({5.1, 2.1, 1}) != inks().paper.rgb());
        QVERIFY(clickOn({5.1, 2.1, 1}));
        QVERIFY(inputs().picked >= 80 * 32 * 2); // the cavity comes after the ring
        QVERIFY(clickOn({5.95, 2, 1}));
        QVERIFY(!inputs().picked);
        QVERIFY(press("slider cut", Qt::Key_Home));
        QCOMPARE(colourOn({5.95, 2, 1}), inks().paper.rgb());
    }

    void bothRenderersDrawTheSamePicture()
    {
        QList<QImage> pictures;
        for (const bool openGl : {true, false}) {
            QVERIFY(openWindow("body", openGl) && chooseExample(1));
            QVERIFY(change([](BodyInputs& in) { in.display.cut = {1, true, 0.45}; }));
            pictures.append(view()->grab().toImage());
        }
        int different = 0;
        for (int y = 0; y < pictures[0].height(); ++y)
            for (int x = 0; x < pictures[0].width(); ++x)
                different += distance(pictures[0].pixel(x, y), pictures[1].pixel(x, y)) > 60;
        VERIFY_AT_MOST(different, 0.01 * pictures[0].width() * pictures[0].height());

        QVERIFY(clickOn({0.6, 1.35, 1.5})); // an inner tetrahedron, on the plane
        VERIFY_AT_MOST(std::fabs(cell("simplex", 0, 1) - 4 / 3.0), 1e-15);
    }

    void itTurnsPansAndZooms()
    {
        QVERIFY(openWindow("body") && openBox());
        const mesh::Vector corner{4, 0, 1};
        const QPointF home = view()->positionOf(corner);
        test::scroll(view(), home, 2);
        QCOMPARE(inputs().display.orbit->zoom, 1.5625F);
        VERIFY_AT_MOST(QLineF(view()->positionOf(corner), home).length(), 0.01);
        QTest::keyClick(view(), Qt::Key_Left, Qt::ShiftModifier);
        VERIFY_AT_MOST(QLineF(view()->positionOf(corner), home - QPointF(30, 0)).length(), 0.01);
        test::drag(view(), {100, 100}, {160, 120});
        QCOMPARE(inputs().display.orbit->yaw, 0.0F);
        QCOMPARE(inputs().display.orbit->pitch, 45.0F);
        QVERIFY(click("resetView") && !inputs().picked);
        QCOMPARE(view()->positionOf(corner), home);
    }

    void theTablesFollowTheControls()
    {
        QVERIFY(openWindow("body") && openBox());
        QCOMPARE(cell("properties", 0, 0), 8.0);
        QCOMPARE(cell("properties", 1, 0), 2.0);
        QCOMPARE(cell("moments", 20, 2), -256 / 120.0);
        QVERIFY(press("treatment", Qt::Key_End));
        QCOMPARE(cell("properties", 0, 0), 28.0);
        QVERIFY(press("coefficient", Qt::Key_End));
        type("order", "1");
        QVERIFY(settle());
        QCOMPARE(find<QTableView>("moments")->model()->rowCount(), 4);
        QCOMPARE(find<QComboBox>("coefficient")->currentText(), "c_0_0_0");

        type("formula", "centroid[2] + nonsense");
        QVERIFY(settle() && page().failure().contains("nonsense"));
        QCOMPARE(cell("properties", 0, 0), 28.0);
        type("formula", "centroid[2]");
        QVERIFY(settle() && page().failure().isEmpty());
        QCOMPARE(page().model().result()->colours->values.back(), 1.0);
        QVERIFY(qGray(colourOn({2, 1, 1})) > qGray(colourOn({3, 0, 0.2})) + 40);
    }

    void aClickedSimplexShowsItsValuesAndOpensOnTheTaylorPage()
    {
        QVERIFY(openWindow("body") && openBox("f 5 6 7\nf 5 7 8\n"));
        QVERIFY(clickOn({1, 1.5, 1}));
        QCOMPARE(label("pickedName"), "Simplex 11");
        QVERIFY(find("simplex")->isVisible());
        QCOMPARE(cell("simplex", 1, 0), 4.0);
        QCOMPARE(cell("simplex", 3, 0), 4.0);
        QCOMPARE(cell("simplex", 4, 0), 16 / 3.0);

        const auto taylorShows = [&](const std::string& name, double moment) {
            QVERIFY(settle());
            const SharedResult& result = dynamic_cast<TaylorPage&>(window_->page()).result();
            QCOMPARE(result->table.rows(), 1);
            QCOMPARE(result->label(0), name);
            QCOMPARE(result->table.at(0, 1), moment);
        };
        QVERIFY(click("toTaylor"));
        taylorShows("11", 16 / 3.0);
        QTest::keyClick(window_.get(), Qt::Key_3, Qt::ControlModifier);
        QTest::mouseDClick(view(), Qt::LeftButton, {}, view()->positionOf({3, 0.5, 1}).toPoint());
        taylorShows("10", 32 / 3.0);
    }

    void faultsAreMarkedAndExplained()
    {
        QVERIFY(openWindow("body") && openBox("v 2 0 0\nf 1 9 2\n"));
        VERIFY_CONTAINS(message().toStdString(), "“Take as: Solid”");
        VERIFY_AT_MOST(distance(colourOn({2, 2, 1}), inks().open.rgb()), 40);
        VERIFY_AT_MOST(distance(colourOn({1, 0, 0}), inks().flat.rgb()), 40);
        QVERIFY(click("faults"));
        QVERIFY(distance(colourOn({2, 2, 1}), inks().open.rgb()) > 100);

        page().open(folder_.write("bad.obj", "v 0 0 0\nf 1 2 3\n").c_str());
        QVERIFY(settle());
        VERIFY_CONTAINS(message().toStdString(), "bad.obj:2");
        QCOMPARE(label("fileName"), "box.obj");
    }

    void overlappingPartsCountOnceUnlessAdded()
    {
        // A second box, of 1 by 4 by 2, shares 1 by 2 by 0.5 with the first.
        QVERIFY(openWindow("body"));
        QVERIFY(openBox("f 5 6 7 8\nv 1 -1 .5\nv 2 -1 .5\nv 2 3 .5\nv 1 3 .5\nv 1 -1 2.5\nv 2 -1 2.5\n"
                        "v 2 3 2.5\nv 1 3 2.5\nf 12 11 10 9\nf 9 10 14 13\nf 10 11 15 14\nf 11 12 16 15\n"
                        "f 12 9 13 16\nf 13 14 15 16\n"));
        VERIFY_AT_MOST(std::fabs(cell("properties", 0, 0) - 15), 1e-12);
        VERIFY_CONTAINS(message().toStdString(), "a volume of 1,");
        VERIFY_CONTAINS(message().toStdString(), "“Overlaps: Add”");
        QVERIFY(clickOn({3.5, 0.5, 1}));
        QCOMPARE(inputs().picked, 10U); // the file's triangle, of which a piece is drawn
        QVERIFY(press("overlaps", Qt::Key_Down));
        VERIFY_AT_MOST(std::fabs(cell("properties", 0, 0) - 16), 1e-12);
        QCOMPARE(runCommand(), momentsAsText(loaded().body, *page().model().result()->moments));
    }

    void curvesAndOtherDimensionsAreShown()
    {
        QVERIFY(openWindow("body"));
        page().open(folder_.write("bend.json", "[[[0,0],[3,4]],[[3,4],[3,9]]]").c_str());
        QVERIFY(settle() && clickOn({3, 8, 0}));
        QCOMPARE(inputs().picked, 1);
        page().open(folder_.writeNpy("five.npy", randomSimplices({6, 5}, 3)).c_str());
        QVERIFY(settle() && page().failure().isEmpty());
        QCOMPARE(loaded().scene.fine.strokes.size(), 45);
    }

    void aMillionTrianglesMoveCoarselyAndArePickedExactly()
    {
        QVERIFY(openWindow("body", false) && chooseExample(3));
        QVERIFY(loaded().body.simplices >= 1'000'000);
        VERIFY_AT_MOST(loaded().scene.coarse->facets.size(), 60'000);
        QVERIFY(change([](BodyInputs& in) { in.display = {.orbit = Orbit{0, 90}}; }));
        test::scroll(view(), view()->positionOf({3, 4, 1}), 20);
        QVERIFY(clickOn({3, 4, 1}));
        VERIFY_AT_MOST(std::hypot(cell("simplex", 0, 0) - 3, cell("simplex", 0, 1) - 4), 0.03);
        QVERIFY(cell("simplex", 0, 2) > 2);
        test::drag(view(), {100, 100}, {160, 120}); // and the window closes in mid-picture
    }

    void itsStateComesBackAndItsCommandGivesItsNumbers()
    {
        QVERIFY(openWindow("body") && openBox());
        QVERIFY(change([](BodyInputs& in) {
            in.source.treatment = mesh::Treatment::Surface;
            in.settings = {3, "reference", Type::F32, "mgf(u)", 2};
            in.display = {1, true, false, false, false, {1, true, 0.25}, Orbit{10, 20, 2, {0.5, 0}}};
            in.picked = 5;
        }));
        const BodyInputs before = inputs();
        const QDir folder(folder_.path().c_str());
        const QJsonObject state = page().state(folder);
        QCOMPARE(state["file"].toString(), "box.obj");
        QVERIFY(openWindow("body"));
        page().restore(state, folder);
        QVERIFY(settle() && inputs() == before);
        QCOMPARE(cell("properties", 0, 0), 28.0);
        std::vector<std::string> words;
        for (const QString& word : page().command().mid(1))
            words.push_back(word.toStdString());
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, words).out,
                 momentsAsText(loaded().body, *page().model().result()->moments));

        page().restore({{"example", 99},
                        {"colours", 4},
                        {"cutAxis", 7},
                        {"order", "x"},
                        {"orbit", QJsonObject{{"zoom", -1}}}},
                       folder);
        QVERIFY(settle() && page().failure().isEmpty());
    }

    void thePictureFollowsThePalette()
    {
        QVERIFY(openWindow("body") && openBox());
        QVERIFY(press("coefficient", Qt::Key_Home));
        const QRgb light = colourOn({2, 1, 1});
        QPalette dark = view()->palette();
        dark.setColor(QPalette::Base, Qt::black);
        dark.setColor(QPalette::Text, Qt::white);
        dark.setColor(QPalette::Highlight, Qt::darkGreen);
        view()->setPalette(dark);
        QVERIFY(settle());
        QCOMPARE(test::colourAt(view(), {10, 60}), 0xFF000000);
        QVERIFY(qBlue(colourOn({2, 1, 1})) < qBlue(light) - 40);
    }

    void tablesAndTheMeshExport()
    {
        QVERIFY(openWindow("body") && openBox());
        const auto exported = [&](const char* name) {
            page().exportTable(folder_.path(name).c_str());
            return settle() ? readFile(folder_.path(name)) : "";
        };
        VERIFY_CONTAINS(exported("properties.csv"), "measure,8,,\ncentroid,2,1,0.5\n");
        QVERIFY(click("showMoments"));
        const std::vector<std::string> same{"moments", folder_.path("box.obj"), "--order", "4",
                                            "-o",      folder_.path("m.csv")};
        QCOMPARE(test::runProgram(TESSERA_PROGRAM, same).status, 0);
        QCOMPARE(exported("moments.csv"), readFile(folder_.path("m.csv")));
        VERIFY_CONTAINS(exported("all.json"), "\"kind\": \"solid\"");
        VERIFY_CONTAINS(exported("box.vtk"), "c_0_0_4");
        QCOMPARE(io::readMesh(folder_.path("box.vtk")).mesh.size(), 12);
    }

    void theCommandLineExportsEveryFormat()
    {
        const std::string file = folder_.write("a<b>&.off", "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n"
                                                            "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n");
        for (const char* name : {"p.png", "p.svg", "p.pdf", "p.csv"}) {
            const test::Outcome outcome =
                test::runProgram(TESSERA_GUI_PROGRAM, {file, "--no-opengl", "--export", folder_.path(name)});
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
        }
        const QImage picture(folder_.path("p.png").c_str());
        QVERIFY(picture.pixel(picture.rect().center() + QPoint(-60, 150)) != 0xFFFFFFFF);
        QVERIFY(test::textsOfSvg(folder_.path("p.svg")).contains("a<b>&.off"));
        VERIFY_CONTAINS(readFile(folder_.path("p.pdf")), "/Font");
        VERIFY_CONTAINS(test::runProgram(TESSERA_PROGRAM, {"moments", folder_.path("p.csv")}).out, "solid");
        QCOMPARE(
            test::runProgram(TESSERA_GUI_PROGRAM, {"--page", "body", "--screenshot", folder_.path("w.png")})
                .status,
            0);
        QVERIFY(!QImage(folder_.path("w.png").c_str()).isNull());
    }
};

const tessera::test::Registered<BodyPageTest> registered("body_page");

} // namespace body_page_test

#include "body_page_test.moc"
