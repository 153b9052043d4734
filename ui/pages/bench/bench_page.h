#pragma once

#include "ui/common/cell_table.h"
#include "ui/pages/bench/bench_model.h"
#include "ui/pages/page.h"

class QCheckBox;
class QComboBox;
class QButtonGroup;

namespace tessera::ui {

class BenchControls;
class PlotWidget;
class RunList;

/// Races the devices against the standard library and Thrust, and lays saved runs over the curves.
class BenchPage : public Page {
    Q_OBJECT

public:
    /// Opens on a short run, or on `file` alone if one is given.
    BenchPage(const PageContext& context, const QString& file);

    /// Adds a saved run to those that are shown.
    void open(const QString& file) override;
    void openWithDialog() override;
    void compute() override;
    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;
    bool busy() const override;

    /// This machine's results, as `tessera bench -o` writes them: .json or .csv.
    void saveRun(const QString& path);

    static QStringList viewNames() { return {"time", "speedup", "phases"}; }

    PlotWidget& plot() const { return *plot_; }
    const BenchModel& model() const { return model_; }

private:
    QLayout* createResults();
    void connectControls();
    void connectModel();
    QList<QWidget*> stageParts() override;
    void start() override;
    void measure(const QStringList& names);
    void showBenchmark();
    void followRestored(const BenchInputs& before);
    void showFiles(const QStringList& problems);
    void refresh(bool keepView);
    void saveWithDialog();

    BenchModel model_;
    CellTable results_;
    CellTable overtakings_;
    BenchControls* controls_;
    RunList* runs_;
    QButtonGroup* views_;
    QCheckBox* transfers_;
    QComboBox* phaseSize_;
    PlotWidget* plot_;
    QTimer redraw_;              // gathers results that come close together
    std::size_t chosenSize_ = 0; // for the phases; 0 for the largest
    bool measures_ = false;      // whether this machine's run is wanted
    bool opening_ = false;       // a file that the user has just chosen is being read
    QStringList problems_;       // with files, to stay in the banner when a run ends
};

} // namespace tessera::ui
