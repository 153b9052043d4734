// The window, driven by mouse and keyboard, under a locale that writes decimal commas.

#include "tests/ui/driver.h"

#include "tests/gpu/stand_in_fixture.h"
#include "tests/ui/dialogs.h"
#include "ui/common/choosers.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/plots/plot_widget.h"

#include <QClipboard>
#include <QMenuBar>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <sys/resource.h>

#include <clocale>
#include <csignal>

namespace window_test {

using namespace tessera;
using namespace tessera::ui;

namespace {

// While it lasts, no file of this process grows past a few bytes.
auto fillTheDisk()
{
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    ::getrlimit(RLIMIT_FSIZE, &before);
    const rlimit full{20, before.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &full);
    return qScopeGuard([before] { ::setrlimit(RLIMIT_FSIZE, &before); });
}

QString scriptIn(const QString& workspace)
{
    return readWorkspace(workspace).pages["arrays"].state["script"].toString();
}

} // namespace

class WindowTest : public QObject, test::Driver<TaylorPage> {
    Q_OBJECT

    QTableView* table() const { return find<QTableView>("coefficients"); }
    QString cell(int row, int column) const
    {
        return table()->model()->index(row, column).data(CoefficientTable::exactRole).toString();
    }

    bool openArrays(DeviceRegistry& devices, const Storage& storage = {})
    {
        window_ = std::make_unique<MainWindow>(PageContext{devices, false}, pageNamed("arrays"), QString(),
                                               storage);
        window_->show();
        window_->activateWindow();
        return QTest::qWaitForWindowActive(window_.get()) && settle();
    }

    // The script, which has failed, can be saved and gives its answer on another device.
    void verifyWorkIsKept()
    {
        const QString file = folder_.path("kept.tessera").c_str();
        QFile::remove(file);
        QVERIFY(window_->document().saveAs(file));
        QCOMPARE(scriptIn(file), "sum(arange(7)) * 2");
        QVERIFY(chooseReferenceDevice() && settle());
        QCOMPARE(window_->page().failure(), "");
        QCOMPARE(label("words"), "42");
    }

    std::unique_ptr<DeviceRegistry> faulty_;

private slots:
    void initTestCase()
    {
        QCOMPARE(
            test::runProgram("localedef", {"-i", "de_DE", "-f", "UTF-8", folder_.path("de_DE.UTF-8")}).status,
            0);
        qputenv("LOCPATH", folder_.path().c_str());
        QVERIFY(std::setlocale(LC_NUMERIC, "de_DE.UTF-8"));
        QCOMPARE(std::to_string(0.5), "0,500000");
        QLocale::setDefault(QLocale(QLocale::German));
    }

    void init() { QVERIFY(openWindow("taylor")); }

    void cleanup() { window_.reset(); }

    void itOpensOnAWorkingExample()
    {
        QCOMPARE(table()->model()->columnCount(), 36);
        QCOMPARE(table()->model()->headerData(4, Qt::Horizontal).toString(), "xy\nc_1_1");
        QCOMPARE(table()->model()->index(0, 0).data().toString(), "3.5");
        QCOMPARE(page().plot().plotData().series[0].points[0], QPointF(0, 3.5));
        QVERIFY(click("showTimings"));
        QVERIFY(find<QAbstractButton>("showTimings")->text().startsWith("On cpu in"));
        for (const char* phase : {"read", "compile", "upload", "compute", "download", "write"})
            QVERIFY(find<QLabel>("timings")->text().contains(phase));
    }

    void typingComputesWhatTheTerminalDoes()
    {
        const std::string file =
            folder_.write("a.json", "[[[1.5, 1], [2, 5], [3, 2]], [[0, 0], [-1.25, 0], [0, 1]]]");
        page().open(file.c_str());
        type("formula", "a * mgf(u) / 2.5");
        type("order", "3");
        type("at", "0.5, -1");
        type("parameters", "a=1.5");
        QTest::keyClick(find<QWidget>("derivatives"), Qt::Key_Space);
        QVERIFY(chooseReferenceDevice());
        QVERIFY(settle());
        QCOMPARE(page().result()->report.device.id, "reference");

        const std::string expected =
            test::runProgram(TESSERA_PROGRAM,
                             {"taylor", file, "--formula", "a * mgf(u) / 2.5", "--order", "3", "--at",
                              "0.5,-1", "--param", "a=1.5", "--derivatives", "--device", "reference"})
                .out;
        QCOMPARE(cell(1, 9).toDouble(), test::numbersOf(expected).at(1).at(9));
        page().exportTable(folder_.path("out.csv").c_str());
        QVERIFY(settle());
        QCOMPARE(readFile(folder_.path("out.csv")), expected);
    }

    void aMeshOpensAndExportsAsVtk()
    {
        const std::string file =
            folder_.write("a.OBJ", "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 1\nf 1 2 3 4\n");
        page().open(file.c_str());
        type("formula", "volume * mgf(u)");
        type("order", "1");
        QVERIFY(settle());
        QCOMPARE(cell(0, 0), "1.5");
        page().exportTable(folder_.path("window.vtk").c_str());
        QVERIFY(settle());
        test::runProgram(TESSERA_PROGRAM, {"taylor", file, "--formula", "volume * mgf(u)", "--order", "1",
                                           "-o", folder_.path("terminal.vtk")});
        QCOMPARE(readFile(folder_.path("window.vtk")), readFile(folder_.path("terminal.vtk")));
    }

    void clickingARowPlotsItWithItsSigns()
    {
        QTest::mouseClick(table()->viewport(), Qt::LeftButton, {},
                          table()->visualRect(table()->model()->index(2, 0)).center());
        const PlotData& plot = page().plot().plotData();
        QVERIFY(plot.title.endsWith("simplex 2"));
        QCOMPARE(plot.series[1].name, "Negative");
        QCOMPARE(plot.series[1].describe(0), "c_1_0 (x) = " + cell(2, 1));
        QCOMPARE(plot.series[2].points[0].y(), 5.5);

        QTest::keyClick(table(), Qt::Key_Up, Qt::ShiftModifier);
        table()->actions().constFirst()->trigger();
        QCOMPARE(QApplication::clipboard()->text(), "0.5\n5.5\n");
    }

    void mistakesAreShownAndLoseNothing()
    {
        const auto selectionColour = [&] {
            const QPoint corner = table()->visualRect(table()->currentIndex()).topLeft() + QPoint(5, 5);
            return window_->grab().toImage().pixelColor(table()->viewport()->mapTo(window_.get(), corner));
        };
        const QColor fresh = selectionColour();
        type("formula", "2 * volum");
        QVERIFY(settle());
        QVERIFY(message().contains("Did you mean 'volume'?"));
        QCOMPARE(find<QPlainTextEdit>("formula")->extraSelections().constFirst().cursor.selectedText(),
                 "volum");
        QCOMPARE(cell(0, 0), "3.5");
        QVERIFY(selectionColour().lightness() > fresh.lightness());

        QTest::keyClick(find<QWidget>("formula"), 'e');
        QVERIFY(settle());
        QVERIFY(find<QLabel>("message")->isHidden());
        QCOMPARE(cell(0, 0), "7");

        page().open(folder_.write("bad.csv", "1,2,3,4,5,6\n1,2\n").c_str());
        QVERIFY(settle());
        QVERIFY(message().contains("bad.csv:2: ragged row"));
        QCOMPARE(cell(0, 0), "7");
    }

    void aMillionRows()
    {
        const SimplexSet simplices = randomSimplices({3, 2}, 1'000'000);
        page().open(folder_.writeNpy("million.npy", simplices).c_str());
        type("formula", "v[2, 1]");
        type("order", "1");
        QVERIFY(settle());
        QTest::keyClick(table(), Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(table()->currentIndex().row(), 999'999);
        QVERIFY(table()->viewport()->rect().intersects(table()->visualRect(table()->currentIndex())));
        QCOMPARE(cell(999'999, 0).toDouble(), simplices.coordinates.back());
    }

    void aLongJobShowsProgressAndCanBeCancelled()
    {
        QVERIFY(chooseReferenceDevice());
        QTest::keyClick(find<QWidget>("sum"), Qt::Key_Space);
        type("order", "40");
        page().open(folder_.writeNpy("long.npy", randomSimplices({3, 2}, 300'000)).c_str());
        QTRY_VERIFY_WITH_TIMEOUT(find<QProgressBar>("progress")->isVisible() &&
                                     find<QProgressBar>("progress")->value() > 0,
                                 60'000);
        QTest::mouseClick(find<QPushButton>("cancel"), Qt::LeftButton);
        QVERIFY(!page().busy());
        QCOMPARE(message(), "Cancelled.");
        QCOMPARE(cell(0, 0), "3.5");

        QTest::mouseClick(find<QPushButton>("compute"), Qt::LeftButton);
        QTRY_VERIFY(find<QPushButton>("cancel")->isVisible()); // and the window closes in mid-job
    }

    void pagesKeepTheirStateAndOwnTheMenus()
    {
        const auto fileMenu = [&] {
            QStringList entries;
            for (const QAction* action : window_->menuBar()->actions().constFirst()->menu()->actions())
                entries.append(action->text());
            return entries;
        };
        auto* tabs = window_->findChild<QTabBar*>("pages");
        type("order", "2");
        QVERIFY(settle());
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(pageNamed("arrays")).center());
        QVERIFY(window_->page().inherits("tessera::ui::ArraysPage"));
        QVERIFY(fileMenu().contains("Export &result…") && !fileMenu().contains("Export &table…"));
        QTest::keyClick(window_.get(), Qt::Key_2, Qt::ControlModifier);
        QCOMPARE(tabs->currentIndex(), pageNamed("taylor"));
        QVERIFY(fileMenu().contains("Export &table…"));
        QCOMPARE(table()->model()->columnCount(), 6);
    }

    void aDroppedScriptFindsItsPage()
    {
        QMimeData file;
        file.setUrls({QUrl::fromLocalFile(folder_.write("sum.tsr", "sum(arange(101))").c_str())});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &file, {}, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &file, {}, {});
        QApplication::sendEvent(window_.get(), &enter);
        QApplication::sendEvent(window_.get(), &drop);
        QVERIFY(window_->page().inherits("tessera::ui::ArraysPage"));
        QVERIFY(settle());
        QCOMPARE(label("words"), "5050");
    }

    void aFullDiskLosesNoWork()
    {
        const QString file = folder_.path("full.tessera").c_str();
        const QDir recovery(folder_.path("recovery").c_str());
        QVERIFY(openArrays(test::devices(), {{}, recovery.path()}) && chooseReferenceDevice());
        QVERIFY(run("arange(40) * 2") && window_->document().saveAs(file));
        const std::string plots[] = {folder_.write("full.png", "old"), folder_.write("full.svg", "old"),
                                     folder_.write("full.pdf", "old"), folder_.write("full.csv", "old")};
        {
            const auto full = fillTheDisk();
            QVERIFY(run("arange(40) * 3"));
            QTRY_VERIFY(window_->failure().contains("would not survive a crash"));
            test::answer(QMessageBox::Save);
            QVERIFY(!window_->close());
            VERIFY_CONTAINS(window_->failure().toStdString(), "full.tessera: cannot write");
            for (const std::string& plot : plots) {
                window_->page().exportPlot(plot.c_str());
                QVERIFY(settle());
                VERIFY_CONTAINS(message().toStdString(), plot + ": cannot write");
                QCOMPARE(readFile(plot), "old");
            }
        }
        QCOMPARE(scriptIn(file), "arange(40) * 2");

        // Once there is room, the copy is made without a further change.
        const auto copies = [&] { return QDir(recovery.path()).entryInfoList({"*.tessera"}); };
        QTRY_COMPARE(copies().size(), 1);
        QCOMPARE(scriptIn(copies().value(0).filePath()), "arange(40) * 3");
        QVERIFY(window_->document().save());
        QCOMPARE(scriptIn(file), "arange(40) * 3");
    }

    void aBackEndThatFailsToLoadLosesNoWork()
    {
        folder_.write("cpu.so", "not a library");
        faulty_ = std::make_unique<DeviceRegistry>("", folder_.path());
        QVERIFY(openArrays(*faulty_) && run("sum(arange(7)) * 2"));
        for (const char* name : {"taylor", "fractal", "arrays"}) {
            window_->showPage(pageNamed(name));
            QVERIFY(settle());
            VERIFY_CONTAINS(window_->page().failure().toStdString(), "cpu.so");
        }
        verifyWorkIsKept();
    }

    // The GPU is a stand-in. Its libraries, once loaded, answer to the names of NVIDIA's.
    void aLostDeviceLosesNoWork()
    {
        const QDir standIns(TESSERA_BUILD_DIR "/tests/stand-ins");
        if (!standIns.exists("libcuda.so.1") ||
            !test::errorOf([] { const SharedLibrary real({"libcuda.so.1"}, ""); }).starts_with("libcuda"))
            QSKIP("There is no CUDA Toolkit, or a real driver is in the way.");
        for (const QFileInfo& library : standIns.entryInfoList({"libcuda.so.1", "libnvrtc.so.*"}))
            const SharedLibrary loaded({library.filePath().toStdString()}, "");
        faulty_ = std::make_unique<DeviceRegistry>("");
        QVERIFY(openArrays(*faulty_) && run("sum(arange(7))"));
        find<DeviceChooser>("device")->setDevice("cuda:0");
        QVERIFY(run("sum(arange(7))"));
        QCOMPARE(label("words"), "21");
        test::loadStandIn().loseAfter = 3;
        QVERIFY(run("sum(arange(7)) * 2"));
        VERIFY_CONTAINS(message().toStdString(), "lost until Tessera is started again");
        verifyWorkIsKept();
    }

    void theProgramExportsAndExits()
    {
        const std::string file = folder_.write("one.csv", "x0,x1\n0,100\n");
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM,
                                  {file, "--page", "taylor", "--no-opengl", "--export", folder_.path("p.csv"),
                                   "--screenshot", folder_.path("s.png")},
                                  {"QT_SCALE_FACTOR=1.5"})
                     .status,
                 0);
        VERIFY_CONTAINS(readFile(folder_.path("p.csv")), "Positive,0,100,c_0 = 100\n");
        QCOMPARE(QImage(folder_.path("s.png").c_str()).width(), 1920);

        const test::Outcome failed = test::runProgram(
            TESSERA_GUI_PROGRAM, {"absent.csv", "--export", folder_.path("p.csv")}, {"DISPLAY="});
        QCOMPARE(failed.status, 1);
        VERIFY_CONTAINS(failed.err, "absent.csv: cannot open");
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM, {"--page", "nowhere"}).status, 2);
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM, {"--view", "sideways"}).status, 2);
    }
};

const tessera::test::Registered<WindowTest> registered("window");

} // namespace window_test

#include "window_test.moc"
