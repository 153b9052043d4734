// Sliders and zooms that become GIF and MP4 files, and the stage on which they are shown live.

#include "tests/ui/figure_driver.h"

#include "ui/common/appearance.h"
#include "ui/pages/fractal/fractal_page.h"
#include "ui/pages/fractal/fractal_view.h"
#include "ui/plots/movie.h"

#include <QImageReader>
#include <QMenuBar>
#include <QProgressDialog>
#include <QSlider>
#include <QSpinBox>

namespace animation_test {

using namespace tessera;
using namespace tessera::ui;

class AnimationTest : public QObject, test::FigureDriver {
    Q_OBJECT

    QList<QImage> framesOf(const std::string& name) const
    {
        QList<QImage> frames;
        for (QImageReader reader(path(name)); reader.canRead();)
            frames.append(reader.read());
        return frames;
    }

    void animateFirstSlider(const std::string& name, int frames) const
    {
        test::exportAs(folder_.path(name), [frames](QDialog& dialog) {
            QTest::keyClick(dialog.findChild<QWidget*>("animate"), Qt::Key_Down);
            QTest::keyClick(dialog.findChild<QWidget*>("preset"), Qt::Key_Home);
            test::typeOver(dialog.findChild<QWidget*>("frames"), QString::number(frames));
        });
        QTest::mouseClick(find("exportPlot"), Qt::LeftButton);
    }

    static int brightestIn(const QImage& image, const QRect& part)
    {
        int brightest = 0;
        for (int y = part.top(); y <= part.bottom(); ++y)
            for (int x = part.left(); x <= part.right(); ++x)
                brightest = std::max(brightest, qGray(image.pixel(x, y)));
        return brightest;
    }

    test::Outcome runWindow(std::vector<std::string> options, const std::string& name,
                            const std::string& variable = "DISPLAY=") const
    {
        options.insert(options.end(), {"--figure-size", "321x241px", "--export", folder_.path(name)});
        return test::runProgram(TESSERA_GUI_PROGRAM, options, {variable});
    }

private slots:
    void cleanup()
    {
        window_.reset();
        setPresentationMode(false);
    }

    void aGifOfTheHeatEquation()
    {
        QVERIFY(openWindow("arrays") && clickExample("Heat") && click("heatmap"));
        const QJsonObject before = window_->page().state({});
        animateFirstSlider("heat.gif", 5);
        QVERIFY(settle());
        QCOMPARE(window_->page().state({}), before);

        // By the maximum principle the hottest point cools, and one scale of colours serves every frame.
        const QList<QImage> frames = framesOf("heat.gif");
        QCOMPARE(frames.size(), 5);
        QCOMPARE(frames[0].size(), QSize(640, 452));
        const QRect middle(220, 120, 180, 200);
        for (qsizetype k = 1; k < frames.size(); ++k)
            QVERIFY(brightestIn(frames[k], middle) < brightestIn(frames[k - 1], middle));
    }

    void cancelLeavesNoFile()
    {
        QVERIFY(openWindow("functions"));
        const QJsonObject before = window_->page().state({});
        const QStringList entries = folder_.entries();
        test::whenAsked<QProgressDialog>([](QProgressDialog& progress) {
            QTimer::singleShot(200, &progress, [&progress] {
                QTest::mouseClick(progress.findChild<QPushButton*>(), Qt::LeftButton);
            });
        });
        animateFirstSlider("long.gif", mostFrames);
        QVERIFY(settle());
        QTRY_COMPARE(folder_.entries(), entries);
        QCOMPARE(window_->page().state({}), before);
    }

    void anMp4NeedsFfmpeg()
    {
        const std::vector<std::string> options{"--animate", "order", "--frames", "6"};
        const test::Outcome without = runWindow(options, "none.mp4", "PATH=/nonexistent");
        QCOMPARE(without.status, 2);
        VERIFY_CONTAINS(without.err, "needs the program ffmpeg");
        if (!canWriteMp4())
            QSKIP("There is no ffmpeg.");
        QCOMPARE(runWindow(options, "-it's.mp4").status, 0);
        QCOMPARE(test::runProgram("ffprobe", {"-v", "error", "-count_frames", "-show_entries",
                                              "stream=width,height,nb_read_frames", "-of", "csv=p=0",
                                              folder_.path("-it's.mp4")})
                     .out,
                 "322,242,6\n");
    }

    void aSliderThatIsAbsentOrFailsIsNamed()
    {
        VERIFY_CONTAINS(runWindow({"--animate", "speed"}, "none.gif").err, "It has: order, point.");
        const std::string script =
            folder_.write("fails.tsr", "arange(3)[slider('k', 0, 4, step=1)] * arange(20)");
        const test::Outcome outcome = runWindow({script, "--animate", "k"}, "none.gif");
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "no picture at 75% of the way along 'k'");
        QVERIFY(!QFile::exists(path("none.gif")));
    }

    void theFractalZoomsToATypedPlace()
    {
        QVERIFY(openWindow("fractal") && enter("mandelbrotCentre", "-1/8, 0") &&
                enter("mandelbrotZoom", "2^10"));
        const FractalView& view = dynamic_cast<FractalPage&>(window_->page()).view(FractalPage::Mandelbrot);
        QCOMPARE(view.viewport().centre, QPointF(-0.125, 0));
        QCOMPARE(view.magnification(), 1024.0);

        // That place is deep inside the set, which is black.
        animateFirstSlider("zoom.gif", 3);
        const QList<QImage> frames = framesOf("zoom.gif");
        QCOMPARE(frames.size(), 3);
        QVERIFY(brightestIn(frames[0], frames[0].rect()) > 100);
        QCOMPARE(brightestIn(frames[2], frames[2].rect()), 0);
    }

    void theStageGivesThePlotTheScreen_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"functions", "taylor", "body", "sparse", "arrays", "fractal", "devices", "lessons"})
            QTest::newRow(name) << name;
    }

    void theStageGivesThePlotTheScreen()
    {
        QFETCH(const QString, name);
        QVERIFY(openWindow(name));
        const auto inSight = [&] {
            QTest::qWait(20); // a layout answers in several turns of the event loop
            QList<QWidget*> all = window_->findChildren<QWidget*>();
            all.removeIf(
                [](const QWidget* widget) { return !widget->isVisible() || widget->size().isEmpty(); });
            std::ranges::sort(all);
            return all;
        };
        const QList<QWidget*> before = inSight();
        QTest::keyClick(window_.get(), Qt::Key_F5);
        window_->setWindowState(Qt::WindowNoState);
        window_->resize(1280, 720);
        QTRY_COMPARE(window_->size(), QSize(1280, 720));
        QVERIFY(settle());

        QRegion plots;
        for (QWidget* widget : inSight()) {
            for (const char* kind : {"QPlainTextEdit", "QAbstractItemView", "QPushButton", "QTabBar"})
                QVERIFY2(!widget->inherits(kind), qPrintable(widget->objectName()));
            if (qobject_cast<PlotPane*>(widget) ||
                (dynamic_cast<FigureSource*>(widget) && !qobject_cast<PlotWidget*>(widget)))
                plots += QRect(widget->mapTo(window_.get(), QPoint()), widget->size());
            if (const auto* pane = qobject_cast<PlotPane*>(widget))
                for (const LabelPlace& label : pane->labels())
                    QVERIFY(pane->rect().marginsAdded({1, 1, 1, 1}).contains(label.box.toRect()));
            if (const auto* label = qobject_cast<QLabel*>(widget); label && !label->wordWrap())
                QVERIFY2(label->width() >= label->sizeHint().width(), qPrintable(label->text()));
        }
        double area = 0;
        for (const QRect& part : plots)
            area += part.width() * part.height();
        VERIFY_AT_MOST(0.7 * 1280 * 720 / area, 1);

        QTest::keyClick(window_.get(), Qt::Key_Escape);
        QVERIFY(settle());
        QVERIFY(!window_->page().staged());
        const QList<QWidget*> after = inSight();
        for (QWidget* widget : before)
            QVERIFY2(after.contains(widget) || widget->objectName().isEmpty(),
                     qPrintable(widget->objectName()));
    }
};

const tessera::test::Registered<AnimationTest> registered("animation");

} // namespace animation_test

#include "animation_test.moc"
