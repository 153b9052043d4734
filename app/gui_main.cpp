// The command line of `tessera-gui`.

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/device/registry.h"
#include "ui/main_window.h"
#include "ui/pages/page_kinds.h"
#include "ui/plots/plot_export.h"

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
    int page = 0;
    std::optional<int> view{};

    bool unattended() const { return !exportFile.isEmpty() || !screenshotFile.isEmpty(); }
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
        "  --screenshot FILE.png  Save a picture of the window, and exit\n"
        "  --no-opengl            Draw without OpenGL\n"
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
                       {"screenshot", "", "FILE"},
                       {"no-opengl", ""}});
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
    options.page = parser.isSet("page") ? ui::pageNamed(parser.value("page")) : ui::pageFor(options.file, 0);
    if (parser.isSet("view"))
        options.view = viewNamed(parser.value("view"), ui::pageKinds()[options.page]);
    if (parser.isSet("export"))
        ui::checkPlotExtension(options.exportFile);
    if (parser.isSet("screenshot") && extensionOf(options.screenshotFile.toStdString()) != ".png")
        throw InputError("a screenshot is a PNG file", "End the name with .png.");
    if (!options.openGl)
        qputenv("QT_XCB_GL_INTEGRATION", "none");
    return options;
}

void choosePlatform(const Options& options)
{
    for (const char* variable : {"QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"})
        if (!qEnvironmentVariableIsEmpty(variable))
            return;
    if (!options.unattended())
        throw Error("there is no display to open the window on",
                    "Use the terminal program: ./run taylor --help.");
    qputenv("QT_QPA_PLATFORM", "offscreen");
}

// Waits for the page, and saves what was asked for. A screenshot shows an error too.
int saveAndExit(ui::MainWindow& window, const Options& options)
{
    ui::Page& page = window.page();
    QApplication::processEvents(); // the layout, which a picture's size depends on
    while (page.busy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
    if (!options.screenshotFile.isEmpty()) {
        QBuffer png;
        window.grab().save(&png, "PNG");
        writeFile(options.screenshotFile.toStdString(), png.data().toStdString());
    }
    if (!page.failure().isEmpty())
        return complain(page.failure().toStdString(), failure);
    if (!options.exportFile.isEmpty())
        ui::exportFigure(page.figure(), options.exportFile);
    return 0;
}

} // namespace
} // namespace tessera::app

int main(int argc, char** argv)
{
    using namespace tessera;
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
        DeviceRegistry devices;
        ui::MainWindow window({devices, options->openGl}, options->page, options->file);
        if (options->view)
            window.page().chooseView(*options->view);
        window.show();
        return options->unattended() ? app::saveAndExit(window, *options) : QApplication::exec();
    } catch (const std::exception& error) {
        return app::complain(describe(error), app::failure);
    }
}
