// Plots that the user styles, pins, draws from a script, and exports for print.

#include "tests/ui/figure_driver.h"

#include "ui/common/typeset.h"

#include <QCheckBox>

namespace figures_test {

using namespace tessera;
using namespace tessera::ui;

class FiguresTest : public QObject, test::FigureDriver {
    Q_OBJECT

    static void chooseOneColumn(QDialog& dialog)
    {
        QTest::keyClick(dialog.findChild<QWidget*>("preset"), Qt::Key_Home);
        QTRY_VERIFY(!dialog.findChild<QLabel*>("preview")->pixmap().isNull());
    }

    bool exportFigure(const std::string& name, const std::function<void(QDialog&)>& choose = {}) const
    {
        test::exportAs(folder_.path(name), choose);
        return click("exportPlot") && activate() && QFile::exists(path(name));
    }

    std::string printed(const char* program, std::vector<std::string> options) const
    {
        options.insert(options.begin(), folder_.path("figure.pdf"));
        return test::runProgram(program, options).out;
    }

    bool relabel(LabelPlace::Kind kind, const QString& text) const
    {
        const std::vector<LabelPlace> labels = plot().canvas()->labels();
        const auto label = std::ranges::find(labels, kind, &LabelPlace::kind);
        if (label == labels.end())
            return false;
        // An absent title shares its row with the legend.
        QTest::mouseDClick(plot().canvas(), Qt::LeftButton, {},
                           QPointF(label->box.left() + 4, label->box.center().y()).toPoint());
        return find("labelField") && enter("labelField", text);
    }

private slots:
    void cleanup() { window_.reset(); }

    void aFigureForOneColumn()
    {
        QVERIFY(openWindow("functions") && write("functions", "exp(-x)\n1 / (1 + x^2)") &&
                click("showSeries"));
        QVERIFY(click("stylePlot") && click("yLog") && enter("xFrom", "0") && enter("xTo", "2*pi"));
        QVERIFY(enter("yFrom", "1e-4") && enter("yTo", "2") && write("xLabel", R"(Time $\omega t$)"));
        QVERIFY(write("yLabel", R"($\sqrt{\frac{E}{E_0}}$)") && write("seriesName1", "Decay <b>&"));
        QVERIFY(press("seriesLine2", Qt::Key_Down) && press("seriesLine2", Qt::Key_Down));
        QVERIFY(click("closeStyle") && activate());
        QCOMPARE(plot().view(), QRectF(QPointF(0, -4), QPointF(2 * M_PI, std::log10(2))));

        QVERIFY(exportFigure("figure.pdf", chooseOneColumn));
        VERIFY_CONTAINS(printed("pdfinfo", {}), "241 x 170 pts"); // 85 mm by 60
        const QStringList fonts =
            QString::fromStdString(printed("pdffonts", {})).trimmed().split('\n').mid(2);
        QVERIFY(!fonts.isEmpty() && fonts.filter(QRegularExpression(R"( yes +\w+ +yes )")) == fonts);
        for (const char* text : {"Decay <b>&", "Time", "ω"})
            VERIFY_CONTAINS(printed("pdftotext", {"-"}), text);
        const QString sizes = QString::fromStdString(printed("pdftohtml", {"-xml", "-stdout", "-zoom", "1"}));
        QCOMPARE(QRegularExpression(R"re(fontspec id="0" size="(\d+)")re").match(sizes).captured(1), "8");

        QVERIFY(exportFigure("figure.svg"));
        const QString svg = QString::fromStdString(readFile(folder_.path("figure.svg")));
        QVERIFY(svg.contains(R"(width="85mm" height="60mm")"));
        QCOMPARE(svg.count("<path"), 2);
        const QString texts = test::textsOfSvg(folder_.path("figure.svg")).join('|');
        QVERIFY2(texts.contains("10⁻⁴") && texts.contains("ω") && !texts.contains('$'), qPrintable(texts));

        QVERIFY(exportFigure("figure.png") && exportFigure("figure.csv"));
        QCOMPARE(QImage(path("figure.png")).size(), QSize(1004, 709));
        VERIFY_CONTAINS(readFile(folder_.path("figure.csv")), "Decay <b>&,0,1,\n");
        VERIFY_CONTAINS(readFile(folder_.path("figure.csv")), "1 / (1 + x^2),0,1,\n");
    }

    void theDialogRefusesWhatCannotBePrinted()
    {
        QVERIFY(openWindow("functions"));
        test::whenAsked<ExportDialog>([](ExportDialog& dialog) {
            const auto leave = qScopeGuard([&] { dialog.reject(); });
            for (const auto& [width, expected] :
                 {std::pair("1e9", "too large"), {"2", "too small"}, {"wide", "wide"}}) {
                test::typeOver(dialog.findChild<QWidget*>("width"), width);
                VERIFY_CONTAINS(dialog.findChild<QLabel*>("remark")->text().toStdString(), expected);
                QVERIFY(!dialog.findChild<QWidget*>("saveFigure")->isEnabled());
            }
            test::typeOver(dialog.findChild<QWidget*>("width"), "2 * 25.4");
            QCOMPARE(dialog.format().inches().width(), 2.0);
        });
        QVERIFY(click("exportPlot"));
    }

    void theProgramTakesAFiguresSize()
    {
        const auto status = [&](std::vector<std::string> options) {
            options.insert(options.end(), {"--export", folder_.path("sized.png")});
            return test::runProgram(TESSERA_GUI_PROGRAM, options, {"DISPLAY="}).status;
        };
        QCOMPARE(status({"--figure-size", "3.5x2in", "--font-size", "7"}), 0);
        QCOMPARE(QImage(path("sized.png")).size(), QSize(1050, 600));
        for (const char* size : {"85x60", "85mm", "0x0mm", "99999x99999px"})
            QCOMPARE(status({"--figure-size", size}), 2);
        QCOMPARE(status({"--font-size", "nan"}), 2);
    }

    void anExportOutlivesItsDisplay()
    {
        const test::Outcome outcome = test::runProgram(
            TESSERA_GUI_PROGRAM, {"--figure-size", "300x200px", "--export", folder_.path("alone.png")},
            {"DISPLAY=no display", "QT_QPA_PLATFORM="});
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        QCOMPARE(QImage(path("alone.png")).size(), QSize(300, 200));
    }

    void allThatIsChosenIsSaved()
    {
        QVERIFY(openWindow("arrays") && run("x = arange(5)\nplot(x, x^2, label='squares')") &&
                click("pinPlot"));
        QVERIFY(run("x = arange(5)\nplot(x, x^3, label='cubes')"));
        QVERIFY(relabel(LabelPlace::Kind::Title, "Powers") && relabel(LabelPlace::Kind::Y, "$x^n$"));
        QVERIFY(relabel(LabelPlace::Kind::Series, "third"));
        const QRectF whole = plot().view();
        const QPointF underTheAxis = plot().positionOf({2, whole.top()}) + QPointF(0, 8);
        test::scroll(plot().canvas(), underTheAxis, 1);
        const QRectF zoomed = plot().view();
        QCOMPARE(zoomed.size(), QSizeF(whole.width() / 1.25, whole.height()));

        QVERIFY(window_->document().saveAs(path("styled.tessera")) && start(path("styled.tessera")));
        QCOMPARE(drawn().title + drawn().yTitle, "Powers$x^n$");
        QCOMPARE(curve("third").points.value(4), QPointF(4, 64));
        QCOMPARE(curve("squares, pinned").points.value(4), QPointF(4, 16));
        QCOMPARE(plot().view(), zoomed);

        QVERIFY(click("pinPlot"));
        QCOMPARE(drawn().series.size(), 1U);
        QTest::keyClick(window_.get(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(settle());
        QCOMPARE(drawn().series.size(), 2U);
    }

    void everyPageWithAPlotHasThePanel()
    {
        for (const char* name : {"taylor", "body", "sparse", "arrays", "fractal", "lessons"}) {
            QVERIFY(openWindow(name));
            QVERIFY2(find("stylePlot") && click("stylePlot") && write("plotTitle", "Mine"), name);
            QVERIFY(click("closeStyle") && activate() && exportFigure("titled.svg"));
            QVERIFY2(test::textsOfSvg(folder_.path("titled.svg")).contains("Mine"), name);
            QFile::remove(path("titled.svg"));
        }
    }

    void theHeatIsSeenToCool()
    {
        QVERIFY(openWindow("arrays") && clickExample("Heat") && click("heatmap") &&
                press("slider steps", Qt::Key_Home));
        const QRgb hot = test::colourAt(plot().canvas(), plot().positionOf({83, 83}));
        QVERIFY(press("slider steps", Qt::Key_End));
        QCOMPARE(drawn().raster.value_or(Raster()).scale.high, 1.0);
        QVERIFY(qGray(test::colourAt(plot().canvas(), plot().positionOf({83, 83}))) < qGray(hot) - 50);
        QVERIFY(click("resetView"));
        QVERIFY(drawn().raster.value_or(Raster()).scale.high < 0.5);
    }

    void aScriptDrawsPanels()
    {
        QVERIFY(openWindow("arrays"));
        QVERIFY(run("r = slider('r', 1, 3)\nt = linspace(0, 2 * pi, 5)\n"
                    "subplot(1, 2, 1); plot(r * cos(t), r * sin(t), 'r--', label='ring'); xlim(-4, 4)\n"
                    "subplot(1, 2, 2); title('Logs')\n"
                    "for k in range(1, 3):\n    semilogy([1, 2], [10.0^-k, 0], label='k')"));
        QVERIFY(find("play r") && press("slider r", Qt::Key_End));
        const PlotSeries ring = curve("ring");
        QVERIFY(ring.parametric && ring.pen == Qt::DashLine && ring.ink == QColor(Qt::red));
        QCOMPARE(ring.points.value(2).x(), -3.0);
        QCOMPARE(plot().view().width(), 8.0);
        QVERIFY(exportFigure("panels.csv"));
        VERIFY_CONTAINS(readFile(folder_.path("panels.csv")), ",k,1,0.01,");

        QVERIFY(run("plot([1, 2], 'mauvish')"));
        VERIFY_CONTAINS(message().toStdString(), "unknown colour or format 'mauvish'");
    }

    void mathsIsSetAndOtherTextIsNot()
    {
        const QFont font = scalableFont(QApplication::font(), 2);
        const auto set = [&](const QString& tex) { return setMaths(tex, font, true).value_or(TypeBox()); };
        QVERIFY(set("x^2").runs.at(1).at.y() < 0 && set("x_2").runs.at(1).at.y() > 0);
        QCOMPARE(set(R"(\alpha\Omega)").runs.at(1).text, "Ω");
        const TypeBox fraction = set(R"(\frac{1}{n + 1})");
        QVERIFY(fraction.runs.at(0).at.y() < fraction.strokes.at(0).points[0].y());
        QVERIFY(fraction.runs.at(1).at.y() > fraction.strokes.at(0).points[0].y());
        QVERIFY(set(R"(\sqrt{x})").strokes.at(0).points.last().y() < -set("x").ascent);
        QVERIFY(set(R"(\sum_{k=0}^n)").descent > set(R"(\sum)").descent + 0.5 * font.pixelSize());
        QCOMPARE(set(R"(\int_0^1)").runs.at(0).text, "∫");

        for (const QString& wrong :
             QStringList{"x^", "{x", "x}", R"(\frac{1})", R"(\input{a})", QString(999, '{')})
            QVERIFY2(!setMaths(wrong, font, false), qPrintable(wrong));
        for (const char* plain : {"$5 or $10", R"(\$x\$)", "`$x$`", "$"})
            QVERIFY2(mathsIn(plain).empty(), plain);
    }
};

const tessera::test::Registered<FiguresTest> registered("figures");

} // namespace figures_test

#include "figures_test.moc"
