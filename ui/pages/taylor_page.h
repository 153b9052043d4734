#pragma once

#include "ui/models/coefficient_table.h"
#include "ui/models/taylor_model.h"

#include <QTimer>
#include <QWidget>

class QTableView;

namespace tessera::ui {

class Banner;
class JobBar;
class PlotWidget;
class TaylorControls;

/// A formula's coefficients for a file of simplices, computed again whenever a control changes.
class TaylorPage : public QWidget {
    Q_OBJECT

public:
    /// Opens on the first example, or on its settings with `file` if one is given.
    TaylorPage(DeviceRegistry& devices, const QString& file, QWidget* parent = nullptr);

    void open(const QString& file);
    void openWithDialog();

    /// Reads the file again too.
    void compute();

    /// Saves in the background.
    void exportTable(const QString& path);
    void exportTableWithDialog();

    PlotWidget& plot() const { return *plot_; }
    const SharedResult& result() const { return model_.result(); }

    /// Whether the page is waiting for a result or a saved file.
    bool busy();

    /// Why what is shown does not answer the controls; empty if it does.
    QString failure() const { return failure_; }

private:
    QLayout* createResults();
    void connectModel();
    void start(bool reread);
    void showResult();
    void showFailure(const Failure& failure);
    void showRow(bool keepView);
    void copySelection();

    TaylorModel model_;
    CoefficientTable coefficients_;
    JobRunner deviceSearch_;
    JobRunner saver_;
    QTimer pause_; // in typing
    QString failure_;
    TaylorControls* controls_;
    Banner* banner_;
    PlotWidget* plot_;
    QTableView* table_;
    JobBar* jobBar_;
    QWidget* veil_; // fades a result that does not answer what is typed now
};

} // namespace tessera::ui
