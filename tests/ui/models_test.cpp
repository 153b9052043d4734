#include "tests/support/support.h"

#include "ui/pages/arrays/arrays_model.h"
#include "ui/pages/fractal/fractal_model.h"
#include "ui/pages/taylor/taylor_model.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QThread>

namespace models_test {

using namespace tessera;
using namespace tessera::ui;

class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void theNewestJobWins()
    {
        QSemaphore started;
        QSemaphore noticed;
        QStringList delivered;
        JobRunner runner;
        runner.start([&](const Progress& progress) -> JobRunner::Delivery {
            started.release();
            while (!progress.cancelled())
                QThread::msleep(1);
            noticed.release();
            return [&] { delivered.append("old"); };
        });
        started.acquire();
        runner.start([&](const Progress&) -> JobRunner::Delivery {
            noticed.acquire();
            QThread* worker = QThread::currentThread();
            return [&, worker] {
                delivered.append(worker != thread() && QThread::currentThread() == thread() ? "new"
                                                                                            : "wrong thread");
            };
        });
        QTRY_VERIFY(!runner.busy());
        QTest::qWait(50);
        QCOMPARE(delivered, QStringList{"new"});
    }

    void runningOutOfMemoryIsAFailure()
    {
        JobRunner runner;
        QString message;
        connect(&runner, &JobRunner::failed, this,
                [&](const Failure& failure) { message = failure.message; });
        runner.start([](const Progress&) -> JobRunner::Delivery { throw std::bad_alloc(); });
        QTRY_VERIFY(message.startsWith("out of memory"));
        QVERIFY(!runner.busy());
    }

    void everyExampleWorks()
    {
        TaylorModel model(test::devices());
        QSignalSpy results(&model, &TaylorModel::resultChanged);
        for (const TaylorExample& example : taylorExamples()) {
            model.compute(example.inputs);
            QVERIFY2(results.wait(30'000), qPrintable(example.name));
            QVERIFY(model.result()->report.warnings.empty());
        }
        // The last is the unit cube, whose integral of x^2 is 1/3.
        QCOMPARE(model.result()->table.at(0, 4), 1.0 / 3);
    }

    void aFileIsReadAgainOnlyWhenAsked()
    {
        const test::Folder folder;
        TaylorModel model(test::devices());
        QSignalSpy results(&model, &TaylorModel::resultChanged);
        const auto length = [&](const char* contents, bool reread) {
            model.compute({.file = folder.write("a.csv", contents).c_str(), .formula = "volume"}, reread);
            return results.wait(30'000) ? model.result()->table.at(0, 0) : -1;
        };
        QCOMPARE(length("x0,x1\n0,2", false), 2.0);
        QCOMPARE(length("x0,x1\n0,3", false), 2.0);
        QCOMPARE(length("x0,x1\n0,3", true), 3.0);
    }

    void colourMapsGrowLighterInEvenSteps()
    {
        // CIE lightness, which is independent of the space that the maps are made in.
        const auto lightness = [](QRgb colour) {
            const auto linear = [](int c) {
                return c < 11 ? c / 3294.6 : std::pow((c / 255.0 + 0.055) / 1.055, 2.4);
            };
            return 116 * std::cbrt(0.2126 * linear(qRed(colour)) + 0.7152 * linear(qGreen(colour)) +
                                   0.0722 * linear(qBlue(colour))) -
                   16;
        };
        for (const ColourMap& map : colourMaps()) {
            const int last = map.diverging ? ColourMap::levels / 2 : ColourMap::levels - 1;
            const double mean = (lightness(map.colours[last]) - lightness(map.colours[0])) / 8;
            QVERIFY(mean > 7);
            for (int k = 0; k < 8; ++k)
                VERIFY_AT_MOST(std::fabs(lightness(map.colours[(k + 1) * last / 8]) -
                                         lightness(map.colours[k * last / 8]) - mean),
                               0.3 * mean);
        }
        const ColourScale scale{&colourMaps().back(), -1, 4};
        QCOMPARE(scale.level(0), ColourMap::levels / 2);
        QCOMPARE(scale.level(INFINITY), ColourMap::levels - 1);
        QCOMPARE(qAlpha(scale.colour(NAN)), 0);
    }

    void theViewSuitsTheShape()
    {
        const auto viewOf = [](const Shape& shape) {
            return viewFor(HostArray::of(std::vector<double>(elementCount(shape)), shape));
        };
        for (const Shape& shape : {Shape{}, {0, 30}, {5}, {4, 4}, {100, 3, 3}})
            QCOMPARE(viewOf(shape), View::Table);
        for (const Shape& shape : {Shape{50}, {50, 1}, {3, 50}})
            QCOMPARE(viewOf(shape), View::Line);
        for (const Shape& shape : {Shape{20, 30}, {2, 20, 30}})
            QCOMPARE(viewOf(shape), View::HeatMap);
        QCOMPARE(viewOf({50, 2}), View::Scatter);
    }

    void aVolumeIsNoColourPicture()
    {
        const HostArray volume = HostArray::of(std::vector<double>(1800), {20, 30, 3});
        QCOMPARE(viewFor(volume.asPicture()), View::HeatMap);
        QVERIFY(present(volume.asPicture(), {}, {}, test::devices()).plot.raster->inColour());
        const Presentation sliced = present(volume, {}, {View::HeatMap}, test::devices());
        QVERIFY(!sliced.plot.raster->inColour());
        QCOMPARE(sliced.slices, 20);
    }

    void everyViewTakesAwkwardArrays()
    {
        for (const char* text :
             {"3", "zeros([0, 3])", "[nan, nan]", "[[1, inf], [-inf, nan]]", "[-1e308, 1e308]",
              "full([3, 3], 1e300)", "[[1j, 2], [3, 4]]", "arange(9) > 4", "[1, 1 + 2e-16]"}) {
            const HostArray value = array::run({.source = {text}}, test::devices()).value;
            for (int view = 0; view < viewNames().size(); ++view) {
                const Presentation shown = present(value, {}, {static_cast<View>(view)}, test::devices());
                const QRectF bounds = shown.plot.bounds();
                QVERIFY2(bounds.isValid() && std::isfinite(bounds.width() + bounds.height()), text);
                QVERIFY2(!shown.obstacle.isEmpty() || shown.table.size() > 0 || shown.plot.raster ||
                             !shown.plot.series.empty(),
                         text);
            }
        }
    }

    void aFractalComesCoarseFirstAndKeepsUpWithADrag()
    {
        FractalModel model(test::devices());
        QList<std::pair<int, double>> frames;
        connect(&model, &FractalModel::frameChanged, this, [&] {
            frames.emplaceBack(model.frame()->coarseness, model.frame()->request.viewport.centre.x());
        });
        for (const double x : {1, 2, 3})
            model.request({.settings = {"x + 0 * y[:, None]"}, .viewport = {{x, 0}, 2, {10, 10}}});
        QTRY_VERIFY_WITH_TIMEOUT(model.complete(), 60'000);
        QCOMPARE(frames.first(), std::pair(4, 1.0));
        QVERIFY(frames[1].first > 1 && frames[1].second == 3);
        QCOMPARE(frames.last(), std::pair(1, 3.0));
        QCOMPARE(model.frame()->outcome.value.at(0).real(), 2.1);
    }

    void thinningKeepsExtremesAndGaps()
    {
        PlotSeries line{"line"};
        for (int k = 0; k < 1'000'000; ++k)
            line.points.append(QPointF(k, k == 123'457                          ? 9
                                          : k / 1000 == 500 || k / 10'000 == 70 ? NAN
                                                                                : std::sin(k)));
        const auto runs = thinLine(line, {0, -10, 1e6, 20}, {200, 100});
        QCOMPARE(runs.size(), 2); // the narrower gap lies within a pixel
        QVERIFY(runs[0].size() + runs[1].size() <= 4 * 201);
        QVERIFY(runs[0].contains(QPointF(123'457, 9)));

        const PlotData data{"", "", "", {line}};
        QCOMPARE(data.leftOut(), 11'000);
        QVERIFY(data.bounds().bottom() > 9 && data.bounds().bottom() < 10);

        const auto markers = thinMarkers(line.points, {0, -10, 1e6, 20}, {40, 20});
        QVERIFY(markers.size() < 300 && markers.contains(123'457));
    }
};

const tessera::test::Registered<ModelsTest> registered("models");

} // namespace models_test

#include "models_test.moc"
