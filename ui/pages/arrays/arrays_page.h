#pragma once

#include "ui/pages/arrays/array_files.h"
#include "ui/pages/arrays/arrays_model.h"
#include "ui/pages/script_page.h"

class QAbstractButton;
class QCheckBox;

namespace tessera::ui {

class DeviceChooser;
class KernelPanel;
class PrecisionChooser;
class ResultView;

/// An array script, the files that it uses, its result in any view, and the kernels that it became.
class ArraysPage : public ScriptPage {
    Q_OBJECT

public:
    ArraysPage(const PageContext& context, const QString& file);

    /// A script takes the place of the page's. Any other file is loaded under a name, and shown.
    void open(const QString& file) override;
    void openWithDialog() override;
    void compute() override;
    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;
    bool busy() const override;

    /// Saves the whole result in the background, as `tessera eval -o` does.
    void exportResult(const QString& path);

    const ArraysModel& model() const { return model_; }

private:
    QWidget* createControls();
    QLayout* createResults();
    void connectControls();
    void connectModels();
    QString inputIn(const QString& file) override { return file; } // all its arrays are loaded
    QList<QWidget*> stageParts() override;
    void start() override;
    void noteChange();
    void followSlider();
    void followRestored();
    void openExample(const ArrayExample& example);
    void useLoaded(const QString& name, const QStringList& notes);
    void offerNames();
    void showOutcome();
    void showPresentation();
    void exportResultWithDialog();

    ArraysModel model_;
    ArrayFiles files_;
    QString given_;           // the script as the page last wrote it, which is no loss to replace
    bool showLoaded_ = false; // the file that is being read
    QStringList notes_;       // on the files that were read, for the next result to show
    bool answered_ = false;   // the outcome is of what the controls say
    Stopwatch sinceStart_;
    QTimer throttle_; // of a slider
    DeviceChooser* device_;
    PrecisionChooser* precision_;
    QCheckBox* live_;
    ResultView* result_;
    KernelPanel* kernels_;
    QAbstractButton* showKernels_;
};

} // namespace tessera::ui
