// The Arrays page, driven by mouse and keyboard.

#include "tests/ui/driver.h"

#include "core/io/array/arrays.h"
#include "ui/pages/arrays/arrays_page.h"
#include "ui/plots/plot_widget.h"
#include "ui/plots/surface_view.h"

#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <QTextBlock>
#include <QTreeView>

namespace arrays_page_test {

using namespace tessera;
using namespace tessera::ui;

class ArraysPageTest : public QObject, test::Driver<ArraysPage> {
    Q_OBJECT

    QPlainTextEdit* editor() const { return find<QPlainTextEdit>("script"); }
    PlotWidget* plot() const { return find<PlotWidget>(); }
    const HostArray& value() const { return page().model().outcome()->value; }
    double number(std::int64_t position = 0) const { return value().at(position).real(); }
    View view() const { return page().model().presentation().view; }
    QRgb colourAt(QPointF point) const { return test::colourAt(plot()->canvas(), plot()->positionOf(point)); }

    QString cell(int row, int column) const
    {
        return find<QTableView>("numbers")->model()->index(row, column).data().toString();
    }

    QString readoutAt(QPointF point) const
    {
        test::hover(plot()->canvas(), plot()->positionOf(point));
        return label("readout");
    }

    bool chooseExample(const QString& name) const
    {
        for (QAction* action : find<QPushButton>("examples")->menu()->actions())
            if (action->text().startsWith(name))
                action->trigger();
        return settle() && page().failure().isEmpty();
    }

    double total() const
    {
        double sum = 0;
        for (std::int64_t k = 0; k < value().size(); ++k)
            sum += number(k);
        return sum;
    }

private slots:
    void init() { QVERIFY(openWindow("arrays")); }
    void cleanup() { window_.reset(); }

    void theExamplesAreRight()
    {
        const double d = 10.0 / 399 + 0.6 * std::sin(15.0 / 399);
        QCOMPARE(view(), View::HeatMap);
        QCOMPARE(number(1), std::exp(-d * d / (2 * 0.8 * 0.8)));

        QVERIFY(chooseExample("Scaling"));
        QCOMPARE(plot()->plotData().series[1].points.last(),
                 QPointF(12, 2 * std::exp(-2.4) * std::sin(36) + 1));

        QVERIFY(chooseExample("Root-mean"));
        VERIFY_AT_MOST(std::fabs(label("words").toDouble() - 0.25), 1e-3);

        QVERIFY(chooseExample("Heat")); // is conserved
        QCOMPARE(view(), View::Surface);
        const double spread = total();
        QVERIFY(press("slider steps", Qt::Key_Home));
        QCOMPARE(total(), spread);

        QVERIFY(chooseExample("Game of Life"));
        QVERIFY(press("slider turns", Qt::Key_Home));
        const HostArray before = value();
        QVERIFY(press("slider turns", Qt::Key_Right));
        for (int k = 161; k < 319; ++k) {
            double around = -before.at(k).real();
            for (const int offset : {-161, -160, -159, -1, 0, 1, 159, 160, 161})
                around += before.at(k + offset).real();
            QCOMPARE(number(k) == 1, around == 3 || (around == 2 && before.at(k).real() == 1));
        }

        QVERIFY(chooseExample("Image filters"));
        QVERIFY(press("slider noise", Qt::Key_Home));
        for (const int centre :
             {80 * 480 + 80, 80 * 480 + 320, 240 * 480 + 80}) // of the disc, in three panels
            VERIFY_AT_MOST(std::fabs(number(centre) - 0.6), 1e-9);

        QVERIFY(chooseExample("Sums"));
        VERIFY_AT_MOST(std::fabs(total() / value().size() - 2), 0.01);

        QVERIFY(chooseExample("Training"));
        QCOMPARE(view(), View::HeatMap);
    }

    void liveModeCanBeSwitchedOff()
    {
        type("script", "6 * 7");
        QVERIFY(settle());
        QCOMPARE(label("words"), "42");
        QVERIFY(click("live"));
        type("script", "6 * 8");
        QVERIFY(!page().busy() && !page().failure().isEmpty());
        QCOMPARE(label("words"), "42");
        QVERIFY(click("compute"));
        QCOMPARE(label("words"), "48");
    }

    void mistakesAndCancellingLoseNothing()
    {
        QVERIFY(run("x = [1, 2, 3]\nx * x"));
        QVERIFY(run("x = [1, 2, 3]\nx * sqr(x)"));
        QVERIFY2(message().startsWith("script:2:5"), qPrintable(message()));
        QVERIFY(editor()->extraSelections().constFirst().cursor.selectedText().startsWith("sqr"));
        QCOMPARE(cell(2, 0), "9");

        const QString endless = "x = arange(9) / 9\nfor i in range(10^12):\n    x = roll(x, 1) * 0.5 + 1\nx";
        editor()->setPlainText(endless);
        QTRY_VERIFY_WITH_TIMEOUT(find("cancel")->isVisible(), 60'000);
        QVERIFY(click("cancel"));
        QCOMPARE(message(), "Cancelled.");
        QCOMPARE(cell(2, 0), "9");

        QVERIFY(chooseExample("Scaling"));
        QVERIFY(editor()->extraSelections().isEmpty());
        QTest::keyClick(editor(), Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(editor()->toPlainText(), endless);
    }

    void theEditorHighlightsAndCompletes()
    {
        editor()->setFocus();
        type("script", "width = 3; linsp");
        QVERIFY(QApplication::activePopupWidget());
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        QTest::keyClicks(editor(), "(0, 1, wi");
        QVERIFY(label("signature").startsWith("linspace("));
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Tab);
        QTest::keyClicks(editor(), ") # lin");
        QVERIFY(!QApplication::activePopupWidget());
        QCOMPARE(editor()->toPlainText(), "width = 3; linspace(0, 1, width) # lin");
        QVERIFY(settle());
        QCOMPARE(cell(1, 0), "0.5");

        QStringList coloured;
        for (const QTextLayout::FormatRange& range : editor()->document()->firstBlock().layout()->formats())
            coloured.append(editor()->toPlainText().mid(range.start, range.length));
        QCOMPARE(coloured, (QStringList{"3", "linspace", "0", "1", "# lin"}));
    }

    void slidersOutlastEdits()
    {
        QVERIFY(run("slider('k', 0, 10, step=1)^2"));
        QCOMPARE(number(), 25);
        QVERIFY(press("slider k", Qt::Key_Right));
        QCOMPARE(number(), 36);
        QVERIFY(run("k"));
        QVERIFY(message().contains("unknown name"));
        QVERIFY(run("slider('k', 0, 20, step=1)^3"));
        QCOMPARE(number(), 216);
        QVERIFY(run("slider('k', 0, 4, step=1)^3"));
        QCOMPARE(number(), 64);
        QVERIFY(run("1"));
        QVERIFY(!find("slider k"));
        QVERIFY(run("slider('k', 0, 100)"));
        QCOMPARE(number(), 6);
    }

    void filesLoadUnderNames()
    {
        page().open(folder_.write("2 runs.csv", "1,2\n3,4\n").c_str());
        QVERIFY(settle());
        QCOMPARE(editor()->toPlainText(), "data_2_runs");
        QCOMPARE(cell(1, 0), "3");

        const auto rename = [&](const QString& name) {
            auto* list = find<QTreeView>("files");
            QTest::keyClick(list, Qt::Key_F2);
            auto* field = list->findChildren<QLineEdit*>().constLast();
            QTest::keyClicks(field, name);
            QTest::keyClick(field, Qt::Key_Return);
            return settle();
        };
        QVERIFY(rename("sum"));
        QVERIFY(message().contains("already has a meaning"));
        QVERIFY(rename("m"));
        io::writeArray(folder_.path("v.npy"), HostArray::of<double>({10, 1}));
        QVERIFY(run("det(m)"));
        page().open(folder_.path("v.npy").c_str());
        QVERIFY(settle());
        QCOMPARE(editor()->toPlainText(), "det(m)\nv");
        QVERIFY(run("matmul(m, v)"));
        QCOMPARE(number(1), 34);

        page().open(folder_.path("absent.npy").c_str());
        QVERIFY(settle());
        QVERIFY(message().contains("absent.npy: cannot open"));
        QVERIFY(click("remove"));
        QVERIFY(message().contains("unknown name 'v'"));
    }

    void aColourImageShowsInColour()
    {
        QImage image(20, 10, QImage::Format_RGB32);
        image.fill(QColor(255, 0, 0));
        image.setPixelColor(15, 2, QColor(0, 51, 255));
        image.save(folder_.path("flag.png").c_str());
        page().open(folder_.path("flag.png").c_str());
        QVERIFY(settle());
        QCOMPARE(colourAt({15, 2}), qRgb(0, 51, 255));
        QCOMPARE(colourAt({15, 7}), qRgb(255, 0, 0));
        QCOMPARE(readoutAt({15, 2}), "[2, 15] = (0, 0.2, 1)");
    }

    void theHeatMapCanBeTouched()
    {
        QVERIFY(run("x = reshape(arange(200), [10, 20])\nwhere(x == 43, nan, x)"));
        QCOMPARE(label("summary"), "f64 (10, 20)  ·  0 to 199  ·  1 not finite");
        QVERIFY(plot()->positionOf({0, 0}).y() < plot()->positionOf({0, 9}).y());
        QCOMPARE(colourAt({0, 0}), colourMaps()[0].colours.first());
        QCOMPARE(colourAt({3, 2}), plot()->palette().base().color().rgb());
        QVERIFY(press("colours", Qt::Key_Down));
        QCOMPARE(colourAt({19, 9}), colourMaps()[1].colours.last());

        test::scroll(plot()->canvas(), plot()->positionOf({12, 4}), 5);
        const QPointF before = plot()->positionOf({12, 4});
        test::drag(plot()->canvas(), {400, 200}, {370, 220});
        QVERIFY((plot()->positionOf({12, 4}) - before - QPointF(-30, 20)).manhattanLength() < 8);
        QCOMPARE(readoutAt({12, 4}), "[4, 12] = 92.0");
    }

    void linesDotsAndBars()
    {
        QVERIFY(run("t = arange(20) / 2\nstack([t, t^2])"));
        QCOMPARE(view(), View::Line);
        QCOMPARE(readoutAt({3, 9}), "(3, 9)");
        QVERIFY(click("firstIsX"));
        QCOMPARE(readoutAt({18, 81}), "Row 1: (18, 81)");

        QVERIFY(click("scatter"));
        QVERIFY(run("exp(1j * pi * arange(12) / 6)"));
        QCOMPARE(colourAt({0.5, std::sqrt(0.75)}), 0xFF0072B2);
        QVERIFY(click("line"));
        QVERIFY(press("part", Qt::Key_Down));
        QCOMPARE(plot()->plotData().series[0].points[2].y(), 0.5);

        QVERIFY(click("histogram"));
        QVERIFY(run("i = arange(6)\n2 + i + i[:, None]")); // two dice
        QCOMPARE(plot()->plotData().series[0].points.size(), 11);
        QCOMPARE(readoutAt({7, 1}), "6 from 6.5 to 7.5");
        QCOMPARE(colourAt({7, 5.5}), 0xFF0072B2);
        QVERIFY(run("[0, 0.1, nan, 0.9, 1, 1, inf]"));
        type("bins", "2");
        QVERIFY(settle());
        QCOMPARE(plot()->plotData().series[0].points, (QList<QPointF>{{0.25, 2}, {0.75, 3}}));
    }

    void eachOfUnlikeResultsCanBeSeen()
    {
        QVERIFY(run("histogram([0, 1, 1, 4], bins=2)"));
        QVERIFY2(label("summary").startsWith("[0] of 2 arrays"), qPrintable(label("summary")));
        QCOMPARE(cell(0, 0), "3");
        QVERIFY(press("item", Qt::Key_Up));
        QCOMPARE(cell(2, 0).toDouble(), 4);
        page().exportResult(folder_.path("both.json").c_str());
        QVERIFY(settle());
        VERIFY_CONTAINS(readFile(folder_.path("both.json")), "[[3,1],[0.0,2.0,4.0]]");
        QVERIFY(run("7"));
        QVERIFY(!find("item")->isVisible());
    }

    void theTableTakesAnyArray()
    {
        QVERIFY(run("reshape(arange(24), [2, 3, 2, 2]) * (1 - 0.5j)"));
        type("slice", "4");
        QVERIFY(settle());
        QVERIFY(label("summary").endsWith("[1, 1, :, :]"));
        QCOMPARE(cell(1, 0), "18-9j");

        QVERIFY(run("[1, 2] / 3"));
        QTest::keyClick(find("numbers"), Qt::Key_A, Qt::ControlModifier);
        find("numbers")->actions().constFirst()->trigger();
        QCOMPARE(QApplication::clipboard()->text(), "0.3333333333333333\n0.6666666666666666\n");

        QVERIFY(run("zeros([0, 3])"));
        QCOMPARE(label("words"), "The result has no elements.");
        VERIFY_CONTAINS(test::errorOf([&] { page().figure(); }), "no plot to export");
    }

    void tenMillionElements()
    {
        QVERIFY(run("i = arange(10000000)\nwhere(i == 1234567, 3, sin(i))"));
        QCOMPARE(readoutAt({1'234'567, 3}), "(1234567, 3)");
        QVERIFY(click("table"));
        QVERIFY(press("numbers", Qt::Key_Down));
        QTest::keyClick(find("numbers"), Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(find<QTableView>("numbers")->currentIndex().row(), 9'999'999);
    }

    void theSurfaceTurnsAlikeWithAndWithoutOpenGl()
    {
        QList<QImage> pictures;
        for (const bool openGl : {true, false}) {
            QVERIFY(openWindow("arrays", openGl));
            QVERIFY(run("x = linspace(-2, 3, 60)\nexp(-x^2 - x[:, None]^2)"));
            QVERIFY(click("surface"));
            auto* surface = find<SurfaceView>();
            QCOMPARE(surface->usesOpenGl(), openGl);
            pictures.append(surface->grab().toImage());
            test::drag(surface, {200, 200}, {500, 180});
            QCOMPARE(surface->camera(), (Camera{120, 22, 1}));
            pictures.append(surface->grab().toImage());
            QVERIFY(click("resetView"));
            QCOMPARE(surface->camera(), Camera());
        }
        const auto unlike = [&](int a, int b) {
            int count = 0;
            for (int y = 0; y < pictures[a].height(); ++y)
                for (int x = 0; x < pictures[a].width(); ++x)
                    count += std::abs(qGray(pictures[a].pixel(x, y)) - qGray(pictures[b].pixel(x, y))) > 40;
            return count;
        };
        QVERIFY(unlike(0, 1) > 3000);
        VERIFY_AT_MOST(unlike(0, 2) + unlike(1, 3), unlike(0, 1) / 3.0);
    }

    void theKernelsShowInEachDialect()
    {
        QVERIFY(chooseReferenceDevice());
        QVERIFY(press("precision", Qt::Key_Down));
        QVERIFY(run("sort(tanh(linspace(1, 0, 50)))"));
        QCOMPARE(value().dtype(), DType::F32);
        QVERIFY(find<QAbstractButton>("showTimings")->text().contains("reference"));

        QVERIFY(!find("kernelText")->isVisible() && click("showKernels"));
        auto* steps = find<QTreeView>("steps");
        QVERIFY(steps->model()->index(0, 3).data().toString().endsWith("s"));
        auto* dialects = find("dialects");
        for (const char* mark : {"__global__", "__kernel", "define "}) {
            const QString text = find<QPlainTextEdit>("kernelText")->toPlainText();
            QVERIFY2(text.contains(mark) && text.contains("tanh"), qPrintable(text));
            QTest::keyClick(dialects, Qt::Key_Down);
            QVERIFY(settle());
        }
        QVERIFY(press("steps", Qt::Key_Down));
        QVERIFY(steps->currentIndex().data().toString().startsWith("sort"));
    }

    void everyViewExports()
    {
        const QString title = "a <b> & \"c\" </svg>";
        QVERIFY(run("# " + title + "\nreshape(arange(6), [2, 3])"));
        for (const QString& name :
             viewNames().first(viewNames().indexOf("plot"))) { // which only a script fills
            QVERIFY(click(qPrintable(name)));
            for (const char* file : {"v.svg", "v.pdf", "v.png", "v.csv"}) {
                page().exportPlot(folder_.path(file).c_str());
                QVERIFY(settle());
            }
            QVERIFY2(test::textsOfSvg(folder_.path("v.svg")).contains(title), qPrintable(name));
            VERIFY_CONTAINS(test::runProgram("pdftotext", {folder_.path("v.pdf"), "-"}).out,
                            title.toStdString());
            QCOMPARE(QImage(folder_.path("v.png").c_str()).width(), 2752);
            VERIFY_CONTAINS(readFile(folder_.path("v.csv")), name == "histogram"                   ? ",5,1,"
                                                             : name == "line" || name == "scatter" ? ",2,5,"
                                                                                                   : "3,4,5");
        }
        page().exportResult(folder_.path("r.npy").c_str());
        QVERIFY(settle());
        QCOMPARE(io::readArray(folder_.path("r.npy")).array.at(5).real(), 5);
        page().exportPlot(folder_.path("nowhere/v.png").c_str());
        QVERIFY(settle());
        VERIFY_CONTAINS(message().toStdString(), "nowhere/v.png: cannot");
    }

    void theProgramOpensScriptsAndData()
    {
        const auto program = [](const std::vector<std::string>& arguments) {
            return test::runProgram(TESSERA_GUI_PROGRAM, arguments, {"DISPLAY="});
        };
        QCOMPARE(program({folder_.write("s.tsr", "arange(20)^2"), "--export", folder_.path("s.csv")}).status,
                 0);
        VERIFY_CONTAINS(readFile(folder_.path("s.csv")), ",19,361,");
        QCOMPARE(program({folder_.write("m.csv", "1,2\n3,5\n"), "--page", "arrays", "--view", "surface",
                          "--export", folder_.path("m.svg")})
                     .status,
                 0);
        QVERIFY(test::textsOfSvg(folder_.path("m.svg")).contains("Column"));
        const test::Outcome failed =
            program({folder_.write("bad.tsr", "1 +"), "--export", folder_.path("bad.png")});
        QCOMPARE(failed.status, 1);
        VERIFY_CONTAINS(failed.err, "script:1:");
    }
};

const tessera::test::Registered<ArraysPageTest> registered("arrays_page");

} // namespace arrays_page_test

#include "arrays_page_test.moc"
