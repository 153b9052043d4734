// The Taylor page's sliders, drawing and views, driven by mouse and keyboard. window_test has its form.

#include "tests/ui/driver.h"

#include "core/bench/compare.h"
#include "core/taylor/formula.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/pages/taylor/taylor_views.h"
#include "ui/plots/plot_widget.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QDialog>
#include <QDirIterator>
#include <QJsonDocument>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QTableView>

namespace taylor_page_test {

using namespace tessera;
using namespace tessera::ui;

class TaylorPageTest : public QObject, test::Driver<TaylorPage> {
    Q_OBJECT

    QTableView* table() const { return find<QTableView>("coefficients"); }
    SimplexView* drawing() const { return find<SimplexView>(); }
    const PlotData& plotted() const { return page().plot().plotData(); }

    double cell(int row, int column) const
    {
        return table()->model()->index(row, column).data(CoefficientTable::exactRole).toString().toDouble();
    }

    std::vector<double> shownRow(int row) const
    {
        std::vector<double> values(table()->model()->columnCount());
        for (int column = 0; double& x : values)
            x = cell(row, column++);
        return values;
    }

    bool chooseView(TaylorView view) const
    {
        return click(qPrintable(taylorViewNames()[static_cast<int>(view)]));
    }

    bool chooseCell(int row, int column) const
    {
        QTest::mouseClick(table()->viewport(), Qt::LeftButton, {},
                          table()->visualRect(table()->model()->index(row, column)).center());
        return settle();
    }

    bool paste(const QString& text) const
    {
        QApplication::clipboard()->setText(text);
        QTest::keyClick(table(), Qt::Key_V, Qt::ControlModifier);
        return settle();
    }

    // Each kernel that is compiled goes into the cache, which starts empty.
    int compiled() const
    {
        int count = 0;
        for (QDirIterator files(folder_.path("kernels").c_str(), QDir::Files, QDirIterator::Subdirectories);
             files.hasNext(); files.next())
            ++count;
        return count;
    }

private slots:
    void initTestCase()
    {
        qputenv("TESSERA_CACHE_DIR", folder_.path("kernels").c_str());
        qputenv("XDG_CACHE_HOME", folder_.path("cache").c_str());
    }

    void init() { QVERIFY(openWindow("taylor")); }
    void cleanup() { window_.reset(); }

    void theCoefficientsFollowAVertex()
    {
        const int before = compiled();
        QVERIFY(before > 0);
        const QPoint target = drawing()->place({0.5, 3}).toPoint();
        QTest::mousePress(drawing(), Qt::LeftButton, {}, drawing()->vertexPosition(0).toPoint());
        QTest::mouseMove(drawing(), target + QPoint(9, 9));
        QTest::mouseMove(drawing(), target);
        QVERIFY(settle()); // with the button still down
        const std::vector<double> v = drawing()->moves().at(0);
        VERIFY_AT_MOST(std::hypot(v[0] - 0.5, v[1] - 3), 0.1);
        QCOMPARE(cell(0, 0), std::fabs((2 - v[0]) * (2 - v[1]) - (3 - v[0]) * (5 - v[1])) / 2);
        QCOMPARE(shownRow(0),
                 test::expand({{"volume * mgf(u)"}, 7}, test::simplicesOf({{{v[0], v[1]}, {2, 5}, {3, 2}}}))
                     .row(0));
        QCOMPARE(plotted().series[0].points[0].y(), cell(0, 0));
        QTest::mouseRelease(drawing(), Qt::LeftButton, {}, target);

        QVERIFY(press("simplex", Qt::Key_PageDown));
        QCOMPARE(table()->currentIndex().row(), 1);
        QVERIFY(press("simplex", Qt::Key_Space) && press("simplex", Qt::Key_Right));
        QCOMPARE(drawing()->moves().at(1), (std::vector<double>{0, 0, 1.02, 0, 0, 1}));
        QCOMPARE(cell(1, 0), 0.51);
        QCOMPARE(compiled(), before);
        QCOMPARE(test::numbersOf(runCommand()).at(1), shownRow(1));

        QVERIFY(click("putBack"));
        QCOMPARE(cell(0, 0), 3.5);
        QCOMPARE(cell(1, 0), 0.5);
    }

    // The sweeps cross zero, and land on whole and on fractional exponents.
    void slidersCompileNothingAfterTheFirstMove()
    {
        const std::string formula = "(2 + sin(u[0]) * u[1])^p * mgf(u)";
        type("formula", formula.c_str());
        type("parameters", "p=2");
        type("order", "4");
        QVERIFY(chooseView(TaylorView::Direction) && press("slider u[0]", Qt::Key_Right));
        const int before = compiled();
        QVERIFY(press("slider u[0]", Qt::Key_Left));
        QCOMPARE(find<QLineEdit>("at")->text(), "0, 0");
        for (const Qt::Key key : {Qt::Key_PageUp, Qt::Key_Right, Qt::Key_Home, Qt::Key_End})
            for (const char* name : {"slider p", "slider u[1]"}) {
                QVERIFY(press(name, key));
                taylor::Expansion plain = page().result()->job.expansion;
                plain.adjustable = false;
                VERIFY_AT_MOST(bench::rowError(shownRow(0),
                                               test::expand(plain, test::triangle(), "reference").row(0), 2),
                               1e-12);
            }
        QCOMPARE(find<QLineEdit>("parameters")->text(), "p=5");
        QCOMPARE(page().result()->job.expansion.at, (std::vector<double>{0, 2}));

        auto* slider = find<QSlider>("slider p");
        test::drag(slider, {slider->width() - 4, slider->height() / 2}, slider->rect().center());
        QVERIFY(settle());
        VERIFY_AT_MOST(std::fabs(page().result()->job.expansion.parameters.at("p")), 1);
        QVERIFY(chooseView(TaylorView::Degrees));
        QCOMPARE(compiled(), before);

        QVERIFY(press("slider the order", Qt::Key_Right));
        QCOMPARE(table()->model()->columnCount(), 21);
        QCOMPARE(compiled(), before + 1);
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Right}) {
            QVERIFY(press("slider the order", key));
            QCOMPARE(page().result()->report.kernelOrigin, CompiledKernel::Origin::Memory);
        }
    }

    void aPowerOfZeroStaysRight()
    {
        type("formula", "u[0]^p");
        type("parameters", "p=2");
        type("order", "3");
        QVERIFY(settle() && press("slider p", Qt::Key_Right));
        QVERIFY(message().contains("fractional power of zero"));
        QVERIFY(press("slider p", Qt::Key_Left) && press("slider p", Qt::Key_PageUp));
        QCOMPARE(page().failure(), "");
        QCOMPARE(shownRow(0), (std::vector<double>{0, 0, 0, 0, 0, 0, 1, 0, 0, 0}));
    }

    void rowsThatNeededMorePrecisionAreCounted()
    {
        QVERIFY(paste("x0\tx1\n0\t1\n2\t5\n"));
        type("formula", "sin(u[0]) / u[0]");
        type("order", "12");
        type("at", "0.01");
        QVERIFY(settle());
        VERIFY_CONTAINS(message().toStdString(), "needed more precision");
        VERIFY_AT_MOST(std::fabs(cell(0, 6) * 5040 + 1), 1e-4); // as at zero, nearly
        type("formula", "volume");
        QVERIFY(settle());
        QVERIFY(!message().contains("precision"));
    }

    void playingMovesASliderAndTurnsAtItsEnd()
    {
        type("formula", "a + u[0]");
        type("parameters", "a=4.9");
        QVERIFY(settle());
        QTest::keyClick(find("play a"), Qt::Key_Space);
        QTRY_VERIFY_WITH_TIMEOUT(cell(0, 0) < 4.8, 60'000);
        QVERIFY(click("play a"));
        QCOMPARE(find<QLineEdit>("parameters")->text(), "a=" + QString::number(cell(0, 0)));
    }

    void theHeatMapHasACellForEachPairOfPowers()
    {
        type("formula", "1000 * u[0]^2 * u[1] - 0.01 * u[1]");
        QVERIFY(chooseView(TaylorView::HeatMap));
        const auto at = [&](int i, int j) { return plotted().raster->values.at(8 * i + j).real(); };
        QCOMPARE(at(2, 1), 3.0);
        QCOMPARE(at(0, 1), -2.0);
        QVERIFY(std::isnan(at(1, 2)));
        QVERIFY(click("signs"));
        QCOMPARE(at(0, 1), -0.01);
        QVERIFY(at(1, 2) == 0 && std::isnan(at(7, 1)));

        QVERIFY(paste("[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]") && press("variables", Qt::Key_End));
        QVERIFY(plotted().xTitle.startsWith("Power of u[2]"));
        QCOMPARE(at(1, 0), 1000.0);
    }

    void oneCoefficientAcrossTheBatch()
    {
        QVERIFY(chooseView(TaylorView::Batch) && chooseCell(2, 1));
        QCOMPARE(plotted().yTitle, "c_1_0");
        QCOMPARE(plotted().title, "c_1_0 (x) of volume * mgf(u)");
        for (int row = 0; row < 10; ++row)
            QCOMPARE(plotted().series[0].points[row], QPointF(row, cell(row, 1)));
        QCOMPARE(plotted().series[1].points, QList{QPointF(2, -11.0 / 3)});

        QVERIFY(click("histogram"));
        const PlotSeries& bars = plotted().series.at(0);
        for (const QPointF bar : bars.points) {
            int count = 0;
            for (int row = 0; row < 10; ++row)
                count += std::fabs(cell(row, 1) - bar.x()) <= 0.500001 * bars.barWidth;
            QCOMPARE(bar.y(), count);
        }
        QVERIFY(bars.points.size() >= 5);
        const int before = compiled();
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Up, Qt::Key_Up})
            QVERIFY(press("simplex", key) && press("coefficients", Qt::Key_Right));
        QCOMPARE(compiled(), before);

        QVERIFY(click("sum"));
        QVERIFY(label("words").contains("added into one"));
        VERIFY_CONTAINS(test::errorOf([&] { page().figure(); }), "no plot");
    }

    // Along u[0], the formula is density / (1 - t / 2), whose series leaves (t / 2)^(n + 1) of it out.
    void theSeriesBesideTheFormula()
    {
        type("formula", "density / (1 - u[0] / 2 - u[1])");
        QTest::keyClick(window_.get(), Qt::Key_4, Qt::AltModifier);
        type("along", "3, 0");
        QVERIFY(settle() && chooseCell(1, 0));
        QCOMPARE(plotted().series[0].points.last(), QPointF(1, 5));
        QCOMPARE(plotted().series[1].points.last(), QPointF(1, 5 - 5.0 / 256));
        const PlotData& errors = find<PlotWidget>("errors")->plotData();
        for (int order = 0; order <= 7; ++order)
            QCOMPARE(errors.series[0].points[order].y(), 5 * std::pow(0.5, order + 1));
        page().exportPlot(folder_.path("line.csv").c_str());
        QVERIFY(settle());
        VERIFY_CONTAINS(readFile(folder_.path("line.csv")), "Formula,1,5,");

        QVERIFY(click("sum"));
        QCOMPARE(plotted().series[0].points.last().y(), 2 * 20.6);
        type("along", "0, 0");
        QVERIFY(settle());
        QVERIFY(label("words").contains("direction is zero"));
    }

    void theKernelInEachDialect()
    {
        QVERIFY(chooseView(TaylorView::Kernel));
        for (const char* dialect : {"cuda", "opencl", "llvm"}) {
            const kernel::Kernel kernel = taylor::makePlan({{"volume * mgf(u)"}, 7}, test::triangle(),
                                                           DeviceRegistry::budgetOf(dialect))
                                              .kernel;
            const std::string expected = test::devices().source(kernel, dialect);
            QVERIFY(find<QPlainTextEdit>("kernelText")
                        ->toPlainText()
                        .startsWith(expected.substr(0, 5000).c_str()));
            page().saveKernel(folder_.path("kernel").c_str());
            QVERIFY(settle());
            QCOMPARE(readFile(folder_.path("kernel")), expected);
            QCOMPARE(runCommand(), expected);
            QVERIFY(press("dialect", Qt::Key_Down));
        }
    }

    void pastingFromASpreadsheet()
    {
        type("formula", "mass * volume");
        QVERIFY(paste("simplex\tx0\ty0\tx1\ty1\tx2\ty2\tmass\r\n="
                      "a\t0\t0\t4\t0\t0\t1\t3\r\nb\t0\t0\t1\t0\t0\t1\t8\r\n"));
        QCOMPARE(table()->model()->rowCount(), 2);
        QCOMPARE(cell(0, 0), 6.0);
        QCOMPARE(test::numbersOf(runCommand()).at(1).at(0), 4.0);

        QVERIFY(paste("1\t2\t3\t4\t5\t6\n1\t2\n"));
        QVERIFY2(message().contains("Pasted text:2:"), qPrintable(message()));
        page().actions().at(2)->trigger();
        QVERIFY(settle());
        QCOMPARE(page().failure(), "");
        QCOMPARE(cell(1, 0), 4.0);
    }

    void randomSimplicesCanBeSavedAndOpened()
    {
        QTimer::singleShot(0, this, [this] {
            auto* dialog = page().findChild<QDialog*>();
            for (const auto& [name, text] : {std::pair("count", "5000"), {"dimension", "3"}}) {
                dialog->findChild<QSpinBox*>(name)->selectAll();
                QTest::keyClicks(dialog->findChild<QSpinBox*>(name), text);
            }
            QTest::keyClick(dialog, Qt::Key_Return);
        });
        QVERIFY(click("random"));
        const std::shared_ptr<const SimplexSet> random = page().result()->simplices;
        QCOMPARE(random->size(), 5000U);
        QCOMPARE(random->shape, (SimplexShape{4, 3}));
        QCOMPARE(shownRow(4999), test::expand({{"volume * mgf(u)"}, 7}, *random).row(4999));
        page().saveSimplices(folder_.path("random.csv").c_str());
        QVERIFY(settle());
        QCOMPARE(io::readSimplices(folder_.path("random.csv")).simplices.coordinates, random->coordinates);
    }

    void aLongJobShowsFirstResults()
    {
        QVERIFY(chooseReferenceDevice() && settle());
        page().openInputs({.file = "many",
                           .random = {.count = 20'000},
                           .formula = "log(mgf(u))",
                           .order = 25,
                           .at = "1, 1"});
        QTRY_VERIFY_WITH_TIMEOUT(plotted().title.endsWith("(first results)"), 60'000);
        QVERIFY(page().busy() && !page().failure().isEmpty());
        QCOMPARE(table()->model()->rowCount(), 20'000);
        QCOMPARE(table()->model()->index(0, 350).data().toString(), "…");
        QCOMPARE(table()->model()->index(19'999, 0).data().toString(), "…");

        QTest::keyClick(table(), Qt::Key_End, Qt::ControlModifier);
        QTRY_VERIFY_WITH_TIMEOUT(cell(19'999, 1) != 0, 60'000);
        const RowTable expected = test::expand(
            {{"log(mgf(u))"}, 1, {1, 1}}, loadSimplices({.file = {}, .random = {.count = 20'000}}).simplices);
        QCOMPARE(cell(19'999, 1), expected.at(19'999, 1));

        QTest::keyClick(window_.get(), Qt::Key_Escape);
        QTRY_VERIFY(!page().busy());
        QCOMPARE(cell(0, 0), 3.5);
    }

    void theStateSurvivesARoundTrip()
    {
        const QDir folder(folder_.path().c_str());
        page().open(folder_.writeNpy("solids.npy", randomSimplices({4, 3}, 5)).c_str());
        type("formula", "-a * mgf(u)");
        type("parameters", "a=2");
        type("at", "-0.5, 0, 1");
        type("order", "2");
        QVERIFY(press("precision", Qt::Key_Down) && chooseReferenceDevice() && click("derivatives") &&
                chooseCell(3, 1));
        QVERIFY(press("plane", Qt::Key_End) && press("simplex", Qt::Key_Up));
        QVERIFY(chooseView(TaylorView::HeatMap) && press("variables", Qt::Key_Down));
        const QJsonObject state =
            QJsonDocument::fromJson(QJsonDocument(page().state(folder)).toJson()).object();
        const std::vector<double> row = shownRow(3);
        QCOMPARE(state["file"].toString(), "solids.npy");
        QCOMPARE(test::numbersOf(runCommand()).at(3), row);

        QVERIFY(openWindow("taylor"));
        page().restore(state, folder);
        QCOMPARE(page().state(folder), state);
        QVERIFY(settle());
        QCOMPARE(page().state(folder), state);
        QCOMPARE(shownRow(3), row);
        QCOMPARE(table()->currentIndex(), table()->model()->index(3, 1));
        QVERIFY(plotted().xTitle.startsWith("Power of u[2]"));

        page().restore({{"order", "high"}, {"moves", QJsonObject{{"0", 3}}}, {"simplex", 99}, {"view", 1}},
                       folder);
        QVERIFY(settle());
        QCOMPARE(cell(0, 0), 3.5);
        page().restore({{"file", "gone.csv"}}, folder);
        QVERIFY(settle());
        QVERIFY(message().contains("gone.csv: cannot open"));
    }
};

const tessera::test::Registered<TaylorPageTest> registered("taylor_page");

} // namespace taylor_page_test

#include "taylor_page_test.moc"
