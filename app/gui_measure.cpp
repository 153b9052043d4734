#include "app/gui_measure.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/base/simplex_set.h"
#include "core/io/array/arrays.h"
#include "ui/common/job_bar.h"
#include "ui/pages/functions/functions_page.h"
#include "ui/plots/plot_widget.h"
#include "ui/shell/main_window.h"
#include "ui/shell/page_kinds.h"

#include <QApplication>
#include <QJsonDocument>
#include <QMouseEvent>
#include <QTemporaryDir>
#include <QWindow>

#include <cmath>
#include <cstdio>
#include <ctime>
#include <unistd.h>

namespace tessera::app {
namespace {

// A state for each page that keeps it busy for a second or more. A page without one computes its example.
constexpr const char* heavyStates = R"json({
  "functions": {"text": "tan(sin(x)) / (2 + cos(3 * x))\nlog(4 + x^2) * erf(x)", "order": 30, "view": "complex"},
  "taylor": {"random": {"count": 500000}, "order": 8, "formula": "volume * log(mgf(u))", "at": "0.5, 0.5"},
  "body": {"example": 3, "coefficient": 1, "order": 6},
  "sparse": {"source": "poisson", "side": 300, "view": "solution"},
  "arrays": {"script": "x = linspace(-4, 4, 3000)\nsort(sin(x[:, None] * x) * cos(x), axis=0)"},
  "fractal": {"iterations": 30000}
})json";

double clockSeconds(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// With the loading of libraries, before main().
double secondsSinceLaunch()
{
    constexpr int startField = 20; // after the program's name
    const QString status = QString::fromStdString(readFile("/proc/self/stat")).section(u')', -1);
    return clockSeconds(CLOCK_BOOTTIME) - status.section(u' ', startField, startField).toDouble() /
                                              static_cast<double>(sysconf(_SC_CLK_TCK));
}

// Follows the longest time for which the event loop could not serve a timer.
class StallMeter {
public:
    StallMeter()
    {
        QObject::connect(&ticks_, &QTimer::timeout, [this] { tick(); });
        ticks_.setTimerType(Qt::PreciseTimer);
        ticks_.start(2);
    }

    void runUntil(const std::function<bool()>& done)
    {
        while (!done())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents(); // paints the result
        tick();
    }

    double longest = 0;
    double longestOwn = 0; // counts only the time in which the thread was running

private:
    void tick()
    {
        const double used = clockSeconds(CLOCK_THREAD_CPUTIME_ID);
        longest = std::max(longest, watch_.lap());
        longestOwn = std::max(longestOwn, used - std::exchange(used_, used));
    }

    Stopwatch watch_;
    double used_ = clockSeconds(CLOCK_THREAD_CPUTIME_ID);
    QTimer ticks_;
};

struct Cancelling {
    double idle = 0;    // until the page is painted as ready for another job
    double stopped = 0; // until its workers have stopped too
};

// The slowest of several moments while Cancel is offered. A view that redraws on its own thread holds up
// no job, and is not waited for.
Cancelling secondsToCancel(ui::Page& page, StallMeter& meter)
{
    auto& bar = *page.findChild<ui::JobBar*>();
    Stopwatch watch;
    const auto runFor = [&](double seconds) {
        meter.runUntil([&] { return !page.busy(); });
        watch.lap();
        page.compute();
        meter.runUntil([&] { return watch.seconds() > seconds || !bar.busy(); });
        return watch.lap();
    };
    const double jobSeconds = runFor(INFINITY);
    Cancelling slowest;
    for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) {
        runFor(share * jobSeconds);
        if (!bar.busy())
            continue;
        bar.cancel();
        meter.runUntil([&] { return !bar.busy(); });
        slowest.idle = std::max(slowest.idle, watch.seconds());
        meter.runUntil([&] { return !bar.working(); });
        slowest.stopped = std::max(slowest.stopped, watch.seconds());
    }
    return slowest;
}

// Counts the paintings that show a new result.
struct FrameCounter : QObject {
    bool fresh = false;
    int frames = 0;

    bool eventFilter(QObject*, QEvent* event) override
    {
        frames += event->type() == QEvent::Paint && std::exchange(fresh, false);
        return false;
    }
};

// Drags the point to and fro for two seconds, with a move at each turn of the event loop, and counts the
// pictures.
double framesPerSecond(ui::FunctionsPage& page, const QString& view)
{
    page.restore({{"text", view == "contours" ? "sin(x) * cos(x * y)" : "sin(x) / (2 + x^2)"},
                  {"order", 12},
                  {"view", view}},
                 {});
    StallMeter meter;
    meter.runUntil([&] { return !page.busy(); });
    ui::PlotPane* canvas = page.plot().canvas();
    const auto send = [&](QEvent::Type type, QPointF at) {
        QMouseEvent event(type, at, canvas->mapToGlobal(at), Qt::LeftButton, Qt::LeftButton, {});
        QApplication::sendEvent(canvas, &event);
    };
    const QPointF start = page.plot().positionOf(*page.plot().shownData().handle);
    send(QEvent::MouseButtonPress, start);
    FrameCounter counter;
    canvas->installEventFilter(&counter);
    QObject::connect(&page, &ui::FunctionsPage::plotted, &counter, [&] { counter.fresh = true; });
    const Stopwatch watch;
    meter.runUntil([&] {
        send(QEvent::MouseMove, start + QPointF(150 * std::sin(3 * watch.seconds()), 0));
        return watch.seconds() > 2;
    });
    send(QEvent::MouseButtonRelease, start);
    return counter.frames / watch.seconds();
}

bool measurePage(ui::MainWindow& window, int index, const QDir& inputs)
{
    const QString name = ui::pageKinds()[index].name;
    Stopwatch watch;
    ui::Page& page = window.showPage(index);
    QApplication::processEvents();
    const double showing = watch.seconds();
    const auto idle = [&] { return !page.busy(); };
    StallMeter meter;
    meter.runUntil(idle);

    const QJsonValue heavy = QJsonDocument::fromJson(heavyStates)[name];
    watch.lap();
    if (heavy.isObject())
        page.restore(heavy.toObject(), inputs);
    else
        page.compute();
    meter.runUntil(idle);
    const double job = watch.seconds();
    if (!page.failure().isEmpty()) {
        std::fprintf(stderr, "error: %s: %s\n", qPrintable(name), qPrintable(page.failure()));
        return false;
    }
    const Cancelling cancelling = secondsToCancel(page, meter);
    std::printf("%-10s %8.0f %8.0f %8.0f %10.0f %8.0f %8.0f\n", qPrintable(name), 1e3 * showing, 1e3 * job,
                1e3 * meter.longest, 1e3 * meter.longestOwn, 1e3 * cancelling.idle, 1e3 * cancelling.stopped);
    std::fflush(stdout);
    return true;
}

} // namespace

int measureWindow(ui::MainWindow& window, std::optional<int> page)
{
    StallMeter().runUntil([&] { return window.windowHandle()->isExposed(); });
    const double painted = secondsSinceLaunch();
    StallMeter().runUntil([&] { return !window.page().busy(); });
    std::printf("%s, %d cores; times in ms\nopen %.0f, first result %.0f\n\n", processorName().c_str(),
                processorCount(), 1e3 * painted, 1e3 * secondsSinceLaunch());

    const QTemporaryDir inputs;
    std::printf("%-10s %8s %8s %8s %10s %8s %8s\n", "page", "show", "job", "stall", "stall-cpu", "cancel",
                "stopped");
    bool measured = true;
    for (int index = 0; index < std::ssize(ui::pageKinds()); ++index)
        if (page.value_or(index) == index)
            measured &= measurePage(window, index, inputs.path());
    if (const int functions = ui::pageNamed("functions"); page.value_or(functions) == functions) {
        std::printf("\nframes a second while the point is dragged:");
        for (const char* view : {"graph", "complex", "contours"})
            std::printf(" %s %.0f", view,
                        framesPerSecond(static_cast<ui::FunctionsPage&>(window.showPage(functions)), view));
        std::printf("\n");
    }
    return measured ? 0 : 1;
}

} // namespace tessera::app
