// The Lessons page: that each lesson shows what its text says, and that a teacher's file works.

#include "tests/ui/figure_driver.h"

#include "core/bench/experiments.h"
#include "core/sparse/examples.h"
#include "ui/pages/lessons/lessons_page.h"
#include "ui/plots/plot_widget.h"

#include <QListWidget>
#include <QTextEdit>

namespace lessons_page_test {

using namespace tessera;
using namespace tessera::ui;

class LessonsPageTest : public QObject, test::Driver<LessonsPage> {
    Q_OBJECT

    const PlotData& plotted() const { return page().plot().plotData(); }
    QString facts() const { return label("facts").replace(QChar::Nbsp, ' '); }

    bool choose(const QString& name) const
    {
        auto* list = find<QListWidget>("lessons");
        QTest::mouseClick(
            list->viewport(), Qt::LeftButton, {},
            list->visualItemRect(list->item(static_cast<int>(builtInLessonNames().indexOf(name)))).center());
        return settle() && page().failure().isEmpty() && wholeText().contains("Try it");
    }

    QString wholeText() const
    {
        QString all;
        for (const QTextEdit* text : page().findChildren<QTextEdit*>("text"))
            all += text->toPlainText();
        return all;
    }

    const PlotData& plotOfControl(int index) const
    {
        return page().findChildren<PlotWidget*>().at(index)->plotData();
    }

    bool openLesson(const std::string& text) const
    {
        page().open(folder_.write("own.md", text).c_str());
        return settle();
    }

    qsizetype compiled() const
    {
        const auto files = std::filesystem::recursive_directory_iterator(folder_.path("kernels"));
        return std::distance(begin(files), end(files));
    }

private slots:
    void initTestCase()
    {
        qputenv("TESSERA_CACHE_DIR", folder_.path("kernels").c_str());
        qputenv("XDG_CACHE_HOME", folder_.path("cache").c_str());
    }

    void init() { QVERIFY(openWindow("lessons")); }
    void cleanup() { window_.reset(); }

    void theFirstMomentIsTheCentroid()
    {
        QVERIFY2(facts().contains("c_1_0 = 0.5,  c_0_1 = 0.5,  c_2_0 = 0.625,"), qPrintable(facts()));
        const qsizetype before = compiled();
        for (int step = 0; step < 3; ++step)
            QVERIFY(press("simplex", Qt::Key_Right));
        QVERIFY2(facts().contains("c_1_0 = 0.6,"), qPrintable(facts()));
        QCOMPARE(compiled(), before);
        QCOMPARE(test::numbersOf(runCommand()).at(0).at(1), 0.6);
    }

    void theNormLosesItsSeriesWithTheGap()
    {
        QVERIFY(choose("norm"));
        QCOMPARE(plotted().series[0].points.last().y(), std::hypot(1.5, 1));
        QCOMPARE(plotted().series[1].points.last().y(),
                 1 + 2.25 / 2 - std::pow(2.25, 2) / 8 + std::pow(2.25, 3) / 16);
        const qsizetype before = compiled();
        QVERIFY(press("slider gap", Qt::Key_Home));
        QVERIFY(message().contains("'norm(u)' is not analytic at u = (0, 0)"));
        QVERIFY(press("slider gap", Qt::Key_End));
        QCOMPARE(page().failure(), "");
        QCOMPARE(plotted().series[0].points.last().y(), 2.5);
        QCOMPARE(compiled(), before);
    }

    void fusionIsMeasured()
    {
        QVERIFY(choose("fusion"));
        const qsizetype before = compiled();
        QVERIFY(press("slider size", Qt::Key_Home));
        QVERIFY(plotted().title.startsWith("Measured") && plotted().title.contains("4096"));
        QVERIFY2(facts().contains("Fused: 1 kernel in") && facts().contains("Step by step: 6 kernels in") &&
                     facts().endsWith("results: 0"),
                 qPrintable(facts()));
        QCOMPARE(compiled(), before);
    }

    void transfersAreLabelledAsAModel()
    {
        QVERIFY(choose("transfers"));
        QCOMPARE(plotted().title, "A model, not a measurement");
        QCOMPARE(plotted().series[1].name, "GPU with transfers");
        QCOMPARE(plotted().series[1].points.last(), QPointF(9, std::log10(20e-6 + 10.0 / 50 + 1.6)));
        const qsizetype before = compiled();
        QVERIFY(press("slider work", Qt::Key_Home) && press("slider link", Qt::Key_Home));
        QCOMPARE(plotted().series[1].points.last().y(), std::log10(20e-6 + 0.5 / 50 + 16));
        QCOMPARE(compiled(), before);
        page().exportPlot(folder_.path("model.svg").c_str());
        QVERIFY(settle());
        QVERIFY(test::textsOfSvg(folder_.path("model.svg")).contains("A model, not a measurement"));
    }

    void aStartingValueCountsOnceForEachPart()
    {
        QVERIFY(choose("reductions"));
        const qsizetype before = compiled();
        QVERIFY(press("slider start", Qt::Key_Right));
        QCOMPARE(plotted().series[0].points.last(), QPointF(12, 300 + 12 * 5.5));
        QCOMPARE(plotted().series[1].points.last(), QPointF(12, 305.5));
        QCOMPARE(compiled(), before);
        VERIFY_CONTAINS(runCommand(), "[12.0,366.0,305.5]");
    }

    void theWrongWayRoundMeetsAZeroPivot()
    {
        QVERIFY(choose("pivoting"));
        QVERIFY(facts().contains("Refactorisation: done") && facts().contains("L U equals P A Q"));
        QVERIFY(click("switch wrong"));
        const bench::PivotTrial trial = bench::tryPivots(sparse::resistorNetwork(8), true, test::devices());
        QVERIFY(facts().contains(QStringLiteral("zero pivot at step %1.").arg(trial.zeroPivot.value_or(-1))));
        QVERIFY(facts().contains("p is inverted"));
        QVERIFY(std::isnan(plotted().raster->values.at(10L * trial.zeroPivot.value_or(0)).real()));
        QVERIFY(press("slider n", Qt::Key_Home)); // where p is its own inverse
        QVERIFY(facts().contains("L U equals P A Q"));
    }

    void aTeachersLessonHasControlsAndIsRestored()
    {
        QVERIFY(openLesson(
            "\xEF\xBB\xBF# Squares\r\n\r\n````\r\n```control taylor\r\n```\r\n````\r\n\r\n"
            "```control script\r\nslider: a = 2 from 0 to 4 by 0.5\r\nswitch: flip = 0 \"Flip\"\r\n"
            "script:\r\n\tx = arange(4)\r\n\r\n\t(1 - 2 * flip) * a * x^2\r\n```\r\n"));
        QCOMPARE(find<QListWidget>("lessons")->currentItem()->text(), "11.  Squares");
        QVERIFY(press("slider a", Qt::Key_Right) && press("switch flip", Qt::Key_Space));
        QCOMPARE(plotted().series.at(0).points.last(), QPointF(3, -22.5));

        const QDir folder(folder_.path().c_str());
        const QJsonObject state = page().state(folder);
        QCOMPARE(state["current"].toString(), "own.md");
        QVERIFY(openWindow("lessons"));
        page().restore(state, folder);
        QVERIFY(settle());
        QCOMPARE(page().state(folder), state);
        QCOMPARE(plotted().series.at(0).points.last(), QPointF(3, -22.5));

        page().restore(state, QDir(folder.filePath("elsewhere")));
        QVERIFY(settle());
        QVERIFY(message().contains("own.md: cannot open"));
        QVERIFY(facts().contains("c_1_0"));
    }

    void theDiscEndsAtThePoles()
    {
        QVERIFY(choose("radius"));
        // The sum of (-x^2)^k up to k = 4 is (1 + x^10) / (1 + x^2).
        const auto sum =
            std::ranges::find(plotOfControl(0).series, "series of 1 / (1 + x^2)", &PlotSeries::name);
        QVERIFY(sum != plotOfControl(0).series.end() && sum->points.size() > 100);
        for (const QPointF& point : sum->points) {
            const double x = point.x();
            VERIFY_AT_MOST(std::abs(point.y() * (1 + x * x) / (1 + std::pow(x, 10)) - 1), 1e-12);
        }
        QVERIFY(plotOfControl(1).raster.has_value());
    }

    void thePlainRecurrenceLosesItsDigits()
    {
        QVERIFY(choose("digits"));
        const QList<QPointF>& forward = plotOfControl(0).series.at(0).points;
        const double bestStep = std::ranges::min(forward, {}, &QPointF::y).x();
        QVERIFY(bestStep > 1e-10 && bestStep < 1e-7);

        // Coefficient 14 of sin(x) / x is -1/15! at zero, and within 1% of that at 0.1.
        const double truth = 1 / std::tgamma(16);
        VERIFY_AT_MOST(std::abs(plotOfControl(1).series.at(1).points.last().y() / truth - 1), 0.01);
        QVERIFY(plotOfControl(1).series.at(0).points.last().y() > 1000 * truth);
    }

    void descentMultipliesEachCoordinate()
    {
        QVERIFY(choose("gradients"));
        const QPointF end = plotOfControl(1).series.back().points.last();
        VERIFY_AT_MOST(std::abs(end.x() + 2.6 * std::pow(0.8, 20)), 1e-14);
        VERIFY_AT_MOST(std::abs(end.y() - std::pow(0.6, 20)), 1e-14);
    }

    void aMapMissesByThePowerAfterItsOrder()
    {
        QVERIFY(choose("orbits"));
        for (const int k : {0, 1}) {
            const QList<QPointF>& miss = plotOfControl(1).series.at(k).points;
            const double slope =
                std::log(miss[15].y() / miss[10].y()) / std::log(miss[15].x() / miss[10].x());
            VERIFY_AT_MOST(std::abs(slope - (2 * k + 2)), 0.05);
        }
    }

    void eachControlHasItsOwnSlidersAndMistakes()
    {
        QVERIFY(openLesson(
            "# Three\n```control script\nslider: a = 1 from 0 to 4 by 1\nscript: a * arange(3)\n```\n"
            "Between\n```control script\nscript: nothing\n```\n"
            "```control script\nslider: b = 5 from 0 to 9 by 1\nscript: b * arange(3)\n```\nAfter\n"));
        VERIFY_CONTAINS(message().toStdString(), "own.md:8:");
        QVERIFY(wholeText().contains("Between") && wholeText().contains("After"));
        QVERIFY(press("slider b", Qt::Key_Right));
        QCOMPARE(plotOfControl(0).series.at(0).points.last(), QPointF(2, 2));
        QCOMPARE(plotOfControl(2).series.at(0).points.last(), QPointF(2, 12));
    }

    void picturesComeOnlyFromTheLessonsFolder()
    {
        const test::Folder elsewhere;
        QImage red(60, 60, QImage::Format_RGB32);
        red.fill(Qt::red);
        QVERIFY(red.save(folder_.path("own.png").c_str()) && red.save(elsewhere.path("far.png").c_str()));
        std::filesystem::create_symlink(elsewhere.path("far.png"), folder_.path("link.png"));
        const std::string upwards = std::filesystem::relative(elsewhere.path("far.png"), folder_.path());
        QVERIFY(openLesson("![a](own.png)\n\n![b](" + elsewhere.path("far.png") + ") ![c](link.png) ![d](" +
                           upwards + ")\n\n<img src=\"own.png\">\n"));
        QCOMPARE(test::colourAt(find("text"), {30, 30}), QColor(Qt::red).rgb());
        QCOMPARE(wholeText().count(QChar::ObjectReplacementCharacter), 1);
        QCOMPARE(wholeText().count("in the lesson's folder]"), 3);
        QVERIFY(wholeText().contains("<img"));
        QVERIFY(!find<QTextEdit>("text")->textInteractionFlags().testAnyFlags(Qt::LinksAccessibleByMouse |
                                                                              Qt::LinksAccessibleByKeyboard));
    }

    void mathsIsSetAndPricesAreNot()
    {
        QVERIFY(openLesson("It costs $5 or $6, and $\\sqrt{x}$ is `$x$`.\n"));
        QCOMPARE(wholeText(),
                 QString("It costs $5 or $6, and %1 is $x$.").arg(QChar(QChar::ObjectReplacementCharacter)));
    }

    void theEditorPreviewsAndSaves()
    {
        QVERIFY(openLesson("# Old\n") && click("editLesson"));
        const QString text = "# New\n```control script\nscript: 7 * arange(3)\n```";
        test::typeOver(find("lessonSource"), text);
        QVERIFY(settle());
        QCOMPARE(plotted().series.at(0).points.last(), QPointF(2, 14));
        QCOMPARE(readFile(folder_.path("own.md")), "# Old\n");

        const QJsonObject draft = page().state(QDir::root());
        QVERIFY(openWindow("lessons"));
        page().restore(draft, QDir::root());
        QVERIFY(settle());
        QCOMPARE(find<QPlainTextEdit>("lessonSource")->toPlainText(), text);
        test::chooseFile(folder_.path("new.md"));
        QVERIFY(click("saveLesson"));
        QCOMPARE(readFile(folder_.path("new.md")), text.toStdString());
    }

    void itFollowsThePaletteAndTheFont()
    {
        const auto textSize = [&] { return find<QTextEdit>("text")->document()->defaultFont().pointSizeF(); };
        const double before = textSize();
        page().setPalette(QPalette(QColor(50, 50, 50)));
        page().setFont(QFont(page().font().family(), 2 * page().font().pointSize()));
        QVERIFY(settle());
        QCOMPARE(test::colourAt(find("simplex"), {3, 3}), page().palette().base().color().rgb());
        QVERIFY(qGray(test::colourAt(find("text"), {5, 5})) < 60);
        QVERIFY(textSize() > 1.8 * before);
    }

    void mistakesNameTheirLine()
    {
        for (const auto& [block, expected] :
             {std::pair("shell\nrun: ls", "own.md:2: unknown kind of control 'shell'"),
              {"taylor\nformula: 1\nfile: a.csv", "own.md:4: a taylor control has no setting 'file'"},
              {"taylor\norder: 2", "own.md:2: this control has no 'formula'"},
              {"taylor\nformula: 1\norder: n", "own.md:4: 'n' is not a number"},
              {"taylor\nformula: 1\nsimplex: a.csv", "own.md:4: "},
              {"taylor\nslider: a = 0,5 from 0 to 1 by 0.1", "own.md:3: '0,5' is not a finite number"},
              {"taylor\nslider: a = 0 from 0 to 1 by 0", "own.md:3: a slider needs"},
              {"pivoting\nnodes: 1e9", "own.md:3: 'nodes' is out of range"},
              {"script\nswitch: a = 0\nscript:\n  b = a\n  open(b)", "own.md:6:1: "}}) {
            QVERIFY(openLesson(std::string("# Title\n```control ") + block + "\n```\n"));
            VERIFY_CONTAINS(message().toStdString(), expected);
        }
        QVERIFY(openLesson("```control script\nscript: 1\n"));
        QVERIFY(message().contains("own.md:1: this control block has no end"));
        QVERIFY(choose("norm"));
    }
};

const tessera::test::Registered<LessonsPageTest> registered("lessons_page");

} // namespace lessons_page_test

#include "lessons_page_test.moc"
