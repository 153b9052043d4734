// The Benchmarks and Devices pages.

#include "tests/ui/driver.h"

#include "core/bench/analysis.h"
#include "core/bench/report.h"
#include "tests/support/saved_run.h"
#include "ui/common/ticks.h"
#include "ui/pages/bench/bench_page.h"
#include "ui/pages/bench/bench_views.h"
#include "ui/pages/devices/devices_page.h"
#include "ui/plots/plot_widget.h"

#include <QJsonArray>
#include <QListWidget>
#include <QPushButton>
#include <QSignalSpy>
#include <QTabBar>
#include <QTableView>
#include <QTreeWidget>

namespace machine_pages_test {

using namespace tessera;

class MachinePagesTest : public QObject, test::Driver<ui::BenchPage> {
    Q_OBJECT

    const ui::Cells& cells(const char* table) const
    {
        return static_cast<ui::CellTable*>(find<QTableView>(table)->model())->cells();
    }

    // As shown, with | between the cells.
    QStringList rows(const char* table) const
    {
        QStringList lines;
        for (const QList<ui::TableCell>& row : cells(table).rows) {
            QStringList texts;
            for (const ui::TableCell& cell : row)
                texts.append(cell.text);
            lines.append(texts.join(u'|'));
        }
        return lines;
    }

    bool clickTab(QTabBar* bar, int tab) const
    {
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        return settle();
    }

    bool openSavedRun()
    {
        const QString file = QString::fromStdString(folder_.write("server.json", test::madeUpRun));
        window_ =
            std::make_unique<ui::MainWindow>(ui::PageContext{test::devices()}, ui::pageFor(file, 0), file);
        window_->show();
        window_->activateWindow();
        return QTest::qWaitForWindowActive(window_.get()) && settle();
    }

    QTreeWidgetItem* selectInRuns(const QString& text) const
    {
        auto* tree = find<QTreeWidget>("runs");
        QTreeWidgetItem* item = tree->findItems(text, Qt::MatchRecursive).value(0);
        if (item)
            QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualItemRect(item).center());
        return item;
    }

    ui::DevicesPage& devicesPage() const { return dynamic_cast<ui::DevicesPage&>(window_->page()); }

    void selectDevice(const QString& id) const
    {
        auto* list = find<QListWidget>("devices");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualItemRect(list->findItems(id, Qt::MatchStartsWith).at(0)).center());
    }

    std::string exported(const char* name) const
    {
        window_->page().exportPlot(QString::fromStdString(folder_.path(name)));
        return settle() ? folder_.path(name) : "";
    }

private slots:
    void cleanup() { window_.reset(); }

    void logAxesHaveRoundLabels()
    {
        const auto labels = [](double low, double high) {
            QStringList all;
            for (const ui::Tick& tick : ui::logTicksBetween(low, high, 7))
                all.append(tick.label);
            return all.join(u' ');
        };
        QCOMPARE(labels(-5.5, -1.5), "10⁻⁵ 10⁻⁴ 10⁻³ 10⁻²");
        QCOMPARE(labels(-0.1, 1.1), "1 2 5 10");
        QCOMPARE(labels(0.99, 1.2), "10 11 12 13 14 15");
        QVERIFY(labels(-1e9, 1e9).contains("10²⁰⁰"));
    }

    void benchmarksOpenOnARunWhoseNumbersAreCores()
    {
        QVERIFY(openWindow("benchmarks"));
        QCOMPARE(page().failure(), "");
        const bench::Run& run = *page().model().measured();
        const std::vector<bench::Curve> curves = bench::curvesOf(run.results, "exp");
        QVERIFY(curves.size() >= 4); // the baseline, cpu, and OpenCL twice
        QCOMPARE(page().plot().plotData().series.size(), curves.size());
        for (std::size_t k = 0; k < curves.size(); ++k) {
            const ui::PlotSeries& line = page().plot().plotData().series[k];
            const bench::Result& largest = *curves[k].at(1'000'000);
            QCOMPARE(line.name.toStdString(), curves[k].label());
            QCOMPARE(line.points.size(), 4);
            QCOMPARE(line.points.last(), QPointF(6, std::log10(largest.median)));
            QCOMPARE(line.spans.last(), std::pair(std::log10(largest.min), std::log10(largest.max)));
        }
        QCOMPARE(cells("results").rows.size(), std::ssize(run.results));
        QCOMPARE(cells("results").rows[1][8].number,
                 curves[0].results.back().median / curves[1].results.back().median);
        for (const DeviceInfo& device : test::devices().list())
            QCOMPARE(selectInRuns(QString::fromStdString(device.id) + ": absent") == nullptr, device.usable);

        page().saveRun(QString::fromStdString(folder_.path("mine.json")));
        QVERIFY(settle());
        QCOMPARE(bench::resultsAsCsv(bench::readRun(folder_.path("mine.json")).results),
                 bench::resultsAsCsv(run.results));
    }

    void aServersFileIsShownAndNothingIsRun()
    {
        QVERIFY(openSavedRun());
        QVERIFY(!page().model().measured());
        QCOMPARE(label("runDetails"),
                 "Made-up CPU, 64 cores\nMade-up <b>GPU</b>\nTessera 0.1.0, f64, 64 threads");
        QVERIFY(selectInRuns("opencl: absent"));
        QCOMPARE(label("runDetails"), "no driver. Install one.");
        QCOMPARE(rows("results")[2], "cuda:0|100,000|31.3 ms|30.0 ms|40.0 ms|156 ms|62.5 ms|–|16×|2×");
        QCOMPARE(
            rows("overtakings").mid(1),
            QStringList({"cuda:0|near 10,000 (between 1,000 and 100,000)|near 2,500 (between 1,000 and "
                         "100,000)",
                         "cuda:0 with transfers|not by 100,000|near 17,000 (between 1,000 and 100,000)"}));
        test::hover(page().plot().canvas(), page().plot().positionOf({5, std::log10(0.125)}));
        QCOMPARE(label("readout"), "cpu at 100,000: 125 ms, from 100 ms to 200 ms");
        VERIFY_CONTAINS(readFile(exported("time.csv")), "server,sum,100000,cuda:0,with,0.25,");
        const QStringList texts = test::textsOfSvg(exported("time.svg"));
        QVERIFY(texts.contains("10⁴") && texts.contains("cuda:0 with transfers"));

        QVERIFY(click("transfers"));
        QCOMPARE(page().plot().plotData().series.size(), 3U);
        QVERIFY(click("speedup"));
        QCOMPARE(page().plot().plotData().series[2].points.last(), QPointF(5, std::log10(16)));

        QVERIFY(click("phases"));
        const ui::PlotData& bars = page().plot().plotData();
        QCOMPARE(bars.categories, QStringList({"baseline", "cpu", "cuda:0"}));
        QCOMPARE(bars.series[1].spans[2], std::pair(156.25, 187.5));
        QSet<QRgb> colours;
        for (const double height : {80, 170, 220, 400})
            colours.insert(test::colourAt(page().plot().canvas(), page().plot().positionOf({2.1, height})));
        QCOMPARE(colours.size(), 4);
        QVERIFY(press("phaseSize", Qt::Key_Up));
        VERIFY_CONTAINS(readFile(exported("phases.csv")), "server,sum,1000,cuda:0,0.001,0.004,0.001,1.5\n");

        QVERIFY(selectInRuns("baseline") && press("runs", Qt::Key_Space));
        QCOMPARE(bars.categories, QStringList({"cpu", "cuda:0"}));
        QVERIFY(click("removeRun"));
        QVERIFY_THROWS_EXCEPTION(InputError, page().figure());
    }

    void thisMachineJoinsAFileAndTheWorkspaceKeepsBoth()
    {
        QVERIFY(openSavedRun());
        type("sizes", "2e3, lots");
        QVERIFY(press("sizes", Qt::Key_Return));
        QVERIFY(message().contains("'lots' is not a whole number"));
        type("sizes", "2e3 500");
        QVERIFY(chooseReferenceDevice() && press("precision", Qt::Key_Down));
        QCOMPARE(page().failure(), "");
        QCOMPARE(page().plot().plotData().series[1].name, "This machine, f32: reference");
        QCOMPARE(page().plot().plotData().series[2].name, "server, f64: baseline");
        QCOMPARE(page().command().join(u' '),
                 "tessera bench sum --sizes 500,2000 --device reference --precision f32");

        page().open(QString::fromStdString(folder_.write("cut.json", "{\"results\": [")));
        QVERIFY(settle());
        QVERIFY(message().contains("cut.json:1: the file ends too early"));
        QCOMPARE(page().model().runs().size(), 2U);

        QVERIFY(selectInRuns("cuda:0") && press("runs", Qt::Key_Space) && click("transfers"));
        const QDir folder(QString::fromStdString(folder_.path()));
        QJsonObject saved = page().state(folder);
        QCOMPARE(saved["files"].toArray(), QJsonArray{"server.json"});
        page().restore({{"measure", false}, {"sizes", 3}, {"threads", "many"}}, folder);
        QVERIFY(settle() && page().model().runs().empty());
        page().restore(saved, folder);
        QCOMPARE(page().state(folder), saved);
        QVERIFY(settle());
        QCOMPARE(page().state(folder), saved);
        QCOMPARE(page().plot().plotData().series.size(), 4U);
        saved["files"] = QJsonArray{"gone.json"};
        page().restore(saved, folder);
        QVERIFY(settle());
        QVERIFY(message().contains("gone.json: cannot open"));
        QCOMPARE(page().state(folder), saved); // so that saving does not drop it
    }

    void curvesGrowAndCancellingKeepsThem()
    {
        QVERIFY(openSavedRun());
        page().restore(
            {{"benchmark", "sort"}, {"device", "cpu"}, {"sizes", QJsonObject{{"sort", "99, 1e7"}}}}, {});
        QVERIFY(QTest::qWaitFor([&] { return rows("results").size() == 2 && find("cancel")->isVisible(); },
                                120'000));
        QVERIFY(click("cancel"));
        QVERIFY(message().startsWith("Cancelled") && page().failure().isEmpty());
        QCOMPARE(rows("results").size(), 2);

        // Another benchmark runs when it is chosen, and the first keeps its results.
        QVERIFY(press("benchmark", Qt::Key_Down));
        QCOMPARE(rows("results").size(), 8);
        QVERIFY(press("benchmark", Qt::Key_Up));
        QCOMPARE(rows("results").size(), 2);
    }

    void theProgramWaitsAndExports()
    {
        const auto run = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.end(), {"--export", folder_.path("out.csv")});
            return test::runProgram(TESSERA_GUI_PROGRAM, arguments);
        };
        QCOMPARE(run({"--page", "benchmarks"}).status, 0);
        VERIFY_CONTAINS(readFile(folder_.path("out.csv")), "This machine,exp,1000000,cpu,without,");
        VERIFY_CONTAINS(run({"--page", "benchmarks", folder_.write("list.json", "[1]")}).err,
                        "not a saved run");
        QCOMPARE(run({"--page", "devices", "--view", "memory"}).status, 0);
        QVERIFY(QByteArray::fromStdString(readFile(folder_.path("out.csv"))).count('\n') > 4);
    }

    void devicesAreDescribedWatchedAndTested()
    {
        QVERIFY(openWindow("devices"));
        for (const DeviceReport& device : describeDevices(test::devices())) {
            selectDevice(QString::fromStdString(device.info.id));
            QCOMPARE(find("runCheck")->isEnabled(), device.info.usable && !device.info.interpreted);
            if (!device.info.usable)
                VERIFY_CONTAINS(label("noHistory").toStdString(), device.info.reason);
            for (const Fact& fact : device.facts)
                QVERIFY2(fact.key == "clock" || // which moves
                             rows("facts").contains(QString::fromStdString(fact.label + "|" + fact.text())),
                         fact.label.c_str());
        }
        QVERIFY(press("devices", Qt::Key_Home) && click("memory"));
        const ui::WatchedDevice& cpu = devicesPage().model().devices().front();
        QCOMPARE(devicesPage().plot().plotData().series.back().points.last(),
                 QPointF(0, *cpu.now.memoryUsed / (1 << 30)));
        QVERIFY(press("power", Qt::Key_Space));
        QCOMPARE(find<QPushButton>("power")->text(), "Power\nnot available");
        QVERIFY_THROWS_EXCEPTION(InputError, devicesPage().figure());

        QVERIFY(rows("bandwidths")[0].contains("not measured") && click("measureBandwidth"));
        QCOMPARE(cells("bandwidths").rows[0][1].number, cpu.bandwidth->onDevice);
        QCOMPARE(devicesPage().command().join(u' '), "tessera devices --device cpu --bandwidth");
        QVERIFY(press("runCheck", Qt::Key_Space));
        QCOMPARE(devicesPage().command().join(u' '), "tessera check --device cpu");
        VERIFY_CONTAINS(test::runProgram(TESSERA_PROGRAM, {"check", "--device", "cpu"}).out,
                        "\n" + label("checkSummary").toStdString());
        QCOMPARE(cells("checks").rows[0][2].number, cpu.verdicts[0].error);

        const QJsonObject saved = devicesPage().state({});
        devicesPage().restore({{"device", "cuda:99"}, {"view", 7}}, {});
        QVERIFY(message().contains("no device 'cuda:99'") && find<QPushButton>("load")->isChecked());
        devicesPage().restore(saved, {});
        QCOMPARE(devicesPage().state({}),
                 QJsonObject({{"device", "cpu"}, {"view", "power"}, {"table", "check"}}));
    }

    void aHiddenDevicesPageDoesNotPoll()
    {
        QVERIFY(openWindow("devices"));
        ui::DevicesPage& shown = devicesPage();
        QVERIFY(clickTab(window_->findChild<QTabBar*>("pages"), ui::pageNamed("taylor")));
        QSignalSpy readings(&shown.model(), &ui::DevicesModel::sampled);
        QTest::qWait(1700);
        QVERIFY(readings.size() <= 1); // one may have been under way
        QVERIFY(clickTab(window_->findChild<QTabBar*>("pages"), ui::pageNamed("devices")));
        QTRY_COMPARE_WITH_TIMEOUT(shown.plot().plotData().series.size(), 2U, 60'000); // with a gap between
    }

    void aStandInGpuIsWatchedThroughNvml()
    {
        if (!qEnvironmentVariableIsSet("TESSERA_TEST_STAND_IN"))
            QSKIP("This runs apart, with the stand-ins for NVIDIA's libraries.");
        QVERIFY(openWindow("devices"));
        QVERIFY(rows("facts").contains("Multiprocessors|132"));
        QCOMPARE(find<QPushButton>("power")->text(), "Power\n123 W of 300 W");
        QVERIFY(click("temperature"));
        QCOMPARE(devicesPage().plot().plotData().series[0].points.last(), QPointF(0, 61));
        QVERIFY(click("showProcesses"));
        QCOMPARE(rows("processes").mid(0, 2),
                 QStringList({"trainer|1000|3 GiB", "not available|1001|not available"}));
        selectDevice("cuda:1");
        QVERIFY(label("noHistory").contains("too old"));
    }
};

const tessera::test::Registered<MachinePagesTest> registered("machine_pages");

} // namespace machine_pages_test

#include "machine_pages_test.moc"
