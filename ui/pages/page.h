#pragma once

#include "ui/common/job_runner.h"
#include "ui/plots/plot_export.h"
#include "ui/plots/plot_styles.h"

#include <QDir>
#include <QJsonObject>
#include <QTimer>
#include <QWidget>

class QAbstractItemView;
class QProgressDialog;
class QSplitter;

namespace tessera {
class DeviceRegistry;
}

namespace tessera::ui {

class Banner;
class JobBar;
class Stage;

/// What every page is given. The registry must outlive it.
struct PageContext {
    DeviceRegistry& devices;
    bool openGl = true;
};

/// Something that an animation can run through, from a share of 0 to one of 1.
struct Sweep {
    QString name; // what --animate takes
    QString label;
    int frames; // that suit it

    /// Sets the page's controls, after which its plot is the frame.
    std::function<void(double share)> go{};

    /// Or else makes the frame itself, on a worker thread.
    std::function<QImage(double share, QSize pixels, const Progress&)> picture{};
};

/// One for each slider in a widget, whose name is "slider NAME".
std::vector<Sweep> sweepsIn(const QWidget& widget);

/// One page of the window: controls at the left, results at the right, and under those the running job.
/// Its actions() appear in the File menu. Each table on it, and each widget that is a FigureSource, gets a
/// context menu that copies and exports.
class Page : public QWidget, public PlotHost {
    Q_OBJECT

public:
    virtual void open(const QString& file) = 0;
    virtual void openWithDialog() = 0;

    /// At once, and whether or not anything has changed.
    virtual void compute() = 0;

    /// Takes a position in PageKind::views.
    virtual void chooseView(int /*view*/) {}

    /// All that the user has chosen, for a workspace. Paths are relative to `folder`.
    virtual QJsonObject state(const QDir& folder) const = 0;

    /// Takes what state() gave, in this release or an earlier one. A member that is absent or of the wrong
    /// type keeps its default, and a missing file is reported in the banner. Undo calls it too, so it
    /// reads and computes only what the difference calls for.
    virtual void restore(const QJsonObject& state, const QDir& folder) = 0;

    /// The same with what the user has made of its plots. A zoom is saved, but is no change for Undo.
    QJsonObject wholeState(const QDir& folder, bool withZooms) const;
    void restoreWhole(const QJsonObject& state, const QDir& folder);

    PlotStyles& plotStyles() override { return styles_; }

    /// The words of the terminal command that computes what the page shows, from "tessera" on. Throws
    /// tessera::Error, with a remedy, if there is none.
    virtual QStringList command() const = 0;

    /// The main plot. Throws tessera::Error if there is none.
    virtual Figure figure() const = 0;

    /// The size of the last export.
    FigureFormat figureFormat() const { return format_.value_or(FigureFormat()); }

    /// Saves in the background, and reports a failure in the banner.
    void exportPlot(const QString& path);
    void exportPlotWithDialog();
    void exportAnimationWithDialog();

    /// What can be animated: by default, its sliders.
    virtual std::vector<Sweep> sweeps() const;

    /// Runs the event loop until the file is written, and then puts the controls back. Without a number of
    /// frames, it takes one that suits. Throws tessera::Error.
    void exportAnimation(const QString& path, const QString& slider, int frames, const FigureFormat& format);

    /// Shows only its plot and its sliders.
    void setStaged(bool on);
    bool staged() const { return staged_; }

    /// These take any plot on the page, or null for the main one.
    void exportFigureWithDialog(const FigureSource* source) override;
    void copyPlot(const FigureSource* source = nullptr);

    /// Saves any table or tree on the page, in the background.
    void exportCsv(const QAbstractItemView& table, const QString& path);

    /// Puts command() on the clipboard, quoted for a shell.
    void copyCommand();

    /// Whether the page is waiting for a result or a saved file.
    virtual bool busy() const;

    /// Whether one of its jobs is running.
    bool computing() const;

    /// The check is given each path before it is written, and throws tessera::Error to forbid that.
    void setOutputCheck(std::function<void(const QString&)> check) { outputCheck_ = std::move(check); }

    /// Why what is shown does not answer the controls; empty if it does.
    QString failure() const { return failure_; }

signals:
    /// In one of the page's own dialogs.
    void fileChosen(const QString& file);

    /// An example or other inputs are about to take the place of the user's.
    void aboutToReplace();

    /// The last running job has ended.
    void computed();

protected:
    Page();

    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

    /// What the stage shows: the plot, and under it the sliders.
    virtual QList<QWidget*> stageParts() = 0;

    /// Asks for a file, and opens it. `filter` is a QFileDialog's.
    void chooseAndOpen(const QString& title, const QString& filter);

    /// What to open of the file that was chosen there. Asks, if it holds several arrays; empty to open
    /// nothing.
    virtual QString inputIn(const QString& file);

    /// The width of the controls counts characters. `buttons` go beside the job bar.
    void arrange(QWidget* controls, int width, QLayout* results, std::initializer_list<QWidget*> buttons);

    void setControlsWidth(int width);

    /// Lays over a widget the veil that fades a result which does not answer the controls.
    QLayout* veiled(QWidget* results);

    /// For the page to place.
    Banner& banner() const { return *banner_; }
    JobBar& jobBar() const { return *jobBar_; }

    /// Calls start() once the user has stopped typing.
    void startAfterPause();
    void stopPause();
    virtual void start() = 0;

    void markUnfinished();
    void markDone(const QStringList& warnings = {}, const QStringList& notes = {});
    void markFailed(const QString& message);
    void markOutdated();

    /// Whether the path passes the output check. If not, the banner says why.
    bool mayWrite(const QString& path);

    /// Runs `write` in the background, and announces the file and the notes that it returns.
    void save(const QString& path, std::function<QStringList(const Progress&)> write);

    void note(const QString& message);

private:
    void shareWidth();
    void setVeiled(bool on);
    void confirm(const QString& message);
    bool attempt(const std::function<void()>& action);
    void saveFigure(const Figure& shown, const QString& path);
    void askAndExport(const FigureSource* source, bool animated);
    void animate(const Sweep& sweep, const FigureSource* source, const QString& path, int frames,
                 const FigureFormat& format, QProgressDialog* progress);

    std::function<void(const QString&)> outputCheck_;
    PlotStyles styles_;
    std::optional<FigureFormat> format_;
    JobRunner saver_;
    QTimer pause_;
    QString failure_;
    Banner* banner_;
    JobBar* jobBar_;
    QWidget* veil_ = nullptr;
    Stage* stage_;
    bool staged_ = false;
    QSplitter* halves_ = nullptr;
    int controlsWidth_ = 0; // in characters
};

} // namespace tessera::ui
