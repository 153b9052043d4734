// The command line of `tessera-gui`.

#include "app/gui_measure.h"
#include "app/process.h"
#include "core/base/files.h"
#include "core/base/host.h"
#include "core/base/text.h"
#include "core/device/registry.h"
#include "ui/common/appearance.h"
#include "ui/common/input_files.h"
#include "ui/plots/movie.h"
#include "ui/plots/plot_export.h"
#include "ui/shell/main_window.h"
#include "ui/shell/page_kinds.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>

#include <cstdio>

namespace tessera::app {
namespace {

constexpr int failure = 1;
constexpr int wrongUsage = 2;

struct Options {
    QString file;
    QString exportFile;
    QString screenshotFile;
    bool openGl = true;
    std::optional<int> page{};
    std::optional<int> view{};
    std::optional<ui::Theme> theme{};
    QSize size{};
    bool presenting = false;
    bool measuring = false;
    std::optional<QString> figureSize{};
    std::optional<double> fontPoints{};
    std::optional<QString> animated{};
    int frames = 0;

    bool unattended() const { return !exportFile.isEmpty() || !screenshotFile.isEmpty() || measuring; }
};

int complain(const std::string& message, int status)
{
    std::fprintf(stderr, "error: %s\n", message.c_str());
    return status;
}

int viewNamed(const QString& name, const ui::PageKind& page)
{
    if (!page.views.contains(name))
        throw InputError("the " + page.name.toStdString() + " page has no view " + quote(name.toStdString()),
                         page.views.isEmpty()
                             ? "Leave out --view."
                             : "Its views are: " + page.views.join(", ").toStdString() + ".");
    return static_cast<int>(page.views.indexOf(name));
}

ui::Theme themeNamed(const QString& name)
{
    if (!ui::themeNames().contains(name))
        throw InputError("unknown theme " + quote(name.toStdString()),
                         "The themes are: " + ui::themeNames().join(", ").toStdString() + ".");
    return static_cast<ui::Theme>(ui::themeNames().indexOf(name));
}

QSize sizeNamed(const QString& text)
{
    constexpr int smallest = 320;
    constexpr int largest = 8192;
    const QSize size(text.section(u'x', 0, 0).toInt(), text.section(u'x', 1).toInt());
    if (size != size.expandedTo({smallest, smallest}).boundedTo({largest, largest}))
        throw InputError(quote(text.toStdString()) + " is not a window's size",
                         "Give a width and a height from 320 to 8192, as in 1366x768.");
    return size;
}

// What is not given is as in `usual`. Without a font size, a figure's type grows with it, from 8 points.
ui::FigureFormat formatOf(const Options& options, const ui::FigureFormat& usual)
{
    ui::FigureFormat format = usual;
    if (options.figureSize) {
        const ui::FigureFormat page;
        format.setSize(*options.figureSize);
        const double growth = std::min(format.inches().width() / page.inches().width(),
                                       format.inches().height() / page.inches().height());
        format.fontPoints = std::clamp(std::round(growth * page.fontPoints), 8.0, 100.0);
    }
    format.fontPoints = options.fontPoints.value_or(format.fontPoints);
    format.check();
    return format;
}

void readExportOptions(const QCommandLineParser& parser, Options& options)
{
    for (const std::string name : {"figure-size", "font-size", "animate", "frames"})
        if (parser.isSet(name.c_str()) && !parser.isSet("export"))
            throw InputError("--" + name + " is for an export", "Add --export FILE.");
    if (parser.isSet("figure-size"))
        options.figureSize = parser.value("figure-size");
    if (parser.isSet("font-size"))
        options.fontPoints = parseNumber(parser.value("font-size").toStdString()).value_or(0);
    if (parser.isSet("animate"))
        options.animated = parser.value("animate");
    const std::string extension = extensionOf(options.exportFile.toStdString());
    if (!options.animated && (parser.isSet("frames") || extension == ".gif" || extension == ".mp4"))
        throw InputError("an animation needs a slider", "Add --animate SLIDER.");
    options.frames = parser.value("frames").toInt();
    if (parser.isSet("frames") && (options.frames < 2 || options.frames > ui::mostFrames))
        throw InputError(quote(parser.value("frames").toStdString()) + " is not a number of frames",
                         "Give a whole number from 2 to " + std::to_string(ui::mostFrames) + ".");
    if (parser.isSet("export"))
        (options.animated ? ui::checkMovieExtension : ui::checkPlotExtension)(options.exportFile);
    formatOf(options, {});
}

// Without a page or a file, the first page that has the view.
int pageForView(const QString& name, const Options& options)
{
    if (options.page || !options.file.isEmpty())
        return options.page ? *options.page : ui::pageFor(options.file, 0);
    const auto has = [&](const ui::PageKind& kind) { return kind.views.contains(name); };
    const auto found = std::ranges::find_if(ui::pageKinds(), has);
    return found == ui::pageKinds().end() ? 0 : static_cast<int>(found - ui::pageKinds().begin());
}

void printUsage()
{
    QStringList pages;
    QString views;
    for (const ui::PageKind& kind : ui::pageKinds()) {
        pages.append(kind.name);
        if (!kind.views.isEmpty())
            views += "                           " + kind.name + ": " + kind.views.join(", ") + "\n";
    }
    std::printf(
        "Usage: tessera-gui [FILE] [OPTIONS]\n\n"
        "  --page NAME            Open on this page: %s\n"
        "  --view NAME            Open on this view of the page\n%s"
        "  --export FILE          Save the page's plot (.png, .svg, .pdf) or its data (.csv), and exit\n"
        "  --figure-size SIZE     Of the export, such as 85x60mm, 3.5x2.5in or 1280x720px\n"
        "  --font-size POINTS     Of the export's text\n"
        "  --animate SLIDER       Export a sweep of this slider, or the fractal's zoom, as .gif or .mp4\n"
        "  --frames N             Of the animation\n"
        "  --screenshot FILE.png  Save a picture of the window, and exit\n"
        "  --no-opengl            Draw without OpenGL\n"
        "  --theme NAME           system, light or dark\n"
        "  --size WIDTHxHEIGHT    The size of the window\n"
        "  --present              Start on the stage: the plot and its sliders alone\n"
        "  --measure              Time the opening, and each page's stalls and cancelling, and exit\n"
        "  --version\n",
        qPrintable(pages.join(", ")), qPrintable(views));
}

// Before Qt starts, so that it needs no display. Gives nothing if there is no more to do.
std::optional<Options> parseOptions(const QStringList& arguments)
{
    QCommandLineParser parser;
    parser.addOptions({{{"h", "help"}, ""},
                       {"version", ""},
                       {"page", "", "NAME"},
                       {"view", "", "NAME"},
                       {"export", "", "FILE"},
                       {"figure-size", "", "SIZE"},
                       {"font-size", "", "POINTS"},
                       {"animate", "", "SLIDER"},
                       {"frames", "", "N"},
                       {"screenshot", "", "FILE"},
                       {"no-opengl", ""},
                       {"theme", "", "NAME"},
                       {"size", "", "SIZE"},
                       {"present", ""},
                       {"measure", ""}});
    if (!parser.parse(arguments))
        throw InputError(parser.errorText().chopped(1).toStdString(),
                         "Run 'tessera-gui --help' for the usage.");
    if (parser.isSet("help")) {
        printUsage();
        return std::nullopt;
    }
    if (parser.isSet("version")) {
        std::printf("tessera-gui %s\n", std::string(version()).c_str());
        return std::nullopt;
    }

    Options options{parser.positionalArguments().value(0), parser.value("export"), parser.value("screenshot"),
                    !parser.isSet("no-opengl")};
    if (parser.positionalArguments().size() > 1)
        throw InputError("the window opens one file at a time");
    if (parser.isSet("page"))
        options.page = ui::pageNamed(parser.value("page"));
    if (parser.isSet("view")) {
        if (!options.page && ui::looksLikeWorkspace(options.file))
            throw InputError("--view needs a page", "Add --page.");
        options.page = pageForView(parser.value("view"), options);
        options.view = viewNamed(parser.value("view"), ui::pageKinds()[*options.page]);
    }
    if (parser.isSet("theme"))
        options.theme = themeNamed(parser.value("theme"));
    if (parser.isSet("size"))
        options.size = sizeNamed(parser.value("size"));
    options.presenting = parser.isSet("present");
    options.measuring = parser.isSet("measure");
    readExportOptions(parser, options);
    if (parser.isSet("screenshot") && extensionOf(options.screenshotFile.toStdString()) != ".png")
        throw InputError("a screenshot is a PNG file", "End the name with .png.");
    if (!options.openGl)
        qputenv("QT_XCB_GL_INTEGRATION", "none");
    return options;
}

void choosePlatform(const Options& options)
{
    const bool hasX = !qEnvironmentVariableIsEmpty("DISPLAY");
    const bool hasWayland = !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
    if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        return;
    if (!options.unattended()) {
        if (hasX || hasWayland)
            return;
        throw Error("there is no display to open the window on",
                    "Use the terminal program: ./run taylor --help.");
    }
    // Qt takes the first that starts. A display may be gone, as after an ssh session.
    qputenv("QT_QPA_PLATFORM", hasX ? "xcb;offscreen" : hasWayland ? "wayland;offscreen" : "offscreen");
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
        if (!text.contains("propagateSizeHints")) // which that platform lacks, to no effect on a picture
            std::fputs(qPrintable(qFormatLogMessage(type, context, text) + u'\n'), stderr);
    });
}

// Waits for the page, and saves what was asked for. A screenshot shows an error too.
int saveAndExit(ui::MainWindow& window, const Options& options)
{
    for (const QString& output : {options.exportFile, options.screenshotFile}) {
        ui::checkIsNoInput(output, {options.file}); // which a page may not have read yet
        window.document().checkOutput(output);
    }
    ui::Page& page = window.page();
    QApplication::processEvents(); // the layout, which a picture's size depends on
    while (page.busy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    for (int turn = 0; turn < 8; ++turn) // a layout settles one level in each
        QApplication::processEvents();
    if (!options.screenshotFile.isEmpty()) {
        QBuffer png;
        window.grab().save(&png, "PNG");
        writeFile(options.screenshotFile.toStdString(), png.data().toStdString());
    }
    if (!window.failure().isEmpty())
        return complain(window.failure().toStdString(), failure);
    if (!page.failure().isEmpty())
        return complain(page.failure().toStdString(), failure);
    const ui::FigureFormat format = formatOf(options, page.figureFormat());
    if (options.animated)
        page.exportAnimation(options.exportFile, *options.animated, options.frames, format);
    else if (!options.exportFile.isEmpty())
        ui::exportFigure(page.figure(), options.exportFile, format);
    return 0;
}

int runWindow(const Options& options)
{
    DeviceRegistry devices;
    ui::installStyle();
    ui::setPresentationMode(options.presenting); // before the widgets measure their text
    ui::MainWindow window({devices, options.openGl}, options.page, options.file,
                          options.unattended() ? ui::Storage() : ui::Storage::ofUser());
    if (options.presenting && !options.unattended() && !options.size.isValid())
        window.presentOnScreen(true);
    else
        window.setPresenting(options.presenting);
    if (options.theme)
        window.setTheme(*options.theme);
    if (options.size.isValid()) {
        window.setWindowState(Qt::WindowNoState);
        window.resize(options.size);
    }
    if (options.view) {
        window.page().chooseView(*options.view);
        window.document().markUnchanged();
    }
    window.show();
    if (options.measuring)
        return measureWindow(window, options.page);
    return options.unattended() ? saveAndExit(window, options) : QApplication::exec();
}

} // namespace
} // namespace tessera::app

int main(int argc, char** argv)
{
    using namespace tessera;
    app::prepareForFailedWrites();
    std::optional<app::Options> options;
    try {
        options = app::parseOptions(QStringList(argv, argv + argc));
    } catch (const std::exception& error) {
        return app::complain(describe(error), app::wrongUsage);
    }
    if (!options)
        return 0;
    try {
        app::choosePlatform(*options);
        const QApplication application(argc, argv);
        QApplication::setApplicationName(QStringLiteral("Tessera"));
        return app::runWindow(*options);
    } catch (const std::exception& error) {
        return app::complain(describe(error), app::failure);
    }
}
