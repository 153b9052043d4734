#include "tests/support/support.h"

#include "ui/models/plot_data.h"
#include "ui/models/taylor_model.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QThread>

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

    void thinningKeepsExtremesAndGaps()
    {
        PlotSeries line{"line"};
        for (int k = 0; k < 1'000'000; ++k)
            line.points.append(QPointF(k, k == 123'457                          ? 9
                                          : k / 1000 == 500 || k / 10'000 == 70 ? NAN
                                                                                : std::sin(k)));
        const auto runs = thin(line, {0, -10, 1e6, 20}, {200, 100});
        QCOMPARE(runs.size(), 2); // the narrower gap lies within a pixel
        QVERIFY(runs[0].size() + runs[1].size() <= 4 * 201);
        QVERIFY(runs[0].contains(QPointF(123'457, 9)));

        const PlotData data{"", "", "", {line}};
        QCOMPARE(data.leftOut(), 11'000);
        QVERIFY(data.bounds().bottom() > 9 && data.bounds().bottom() < 10);

        line.style = PlotSeries::Style::Circles;
        const auto markers = thin(line, {0, -10, 1e6, 20}, {200, 100});
        QVERIFY(markers[0].size() < 300 && markers[0].contains(QPointF(123'457, 9)));
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
