#pragma once

#include "ui/models/coefficient_table.h"
#include "ui/models/taylor_model.h"
#include "ui/pages/page.h"

namespace tessera::ui {

class NumberTable;
class PlotWidget;
class TaylorControls;

/// A formula's coefficients for a file of simplices, computed again whenever a control changes.
class TaylorPage : public Page {
    Q_OBJECT

public:
    /// Opens on the first example, or on its settings with `file` if one is given.
    TaylorPage(const PageContext& context, const QString& file);

    void open(const QString& file) override;
    void openWithDialog() override;
    void openInputs(const TaylorInputs& inputs);

    /// Reads the file again too.
    void compute() override;

    Figure figure() const override;

    /// Saves in the background.
    void exportTable(const QString& path);

    PlotWidget& plot() const { return *plot_; }
    const SharedResult& result() const { return model_.result(); }

private:
    QLayout* createResults();
    void connectModel();
    void start() override;
    void showResult();
    void showFailure(const Failure& failure);
    void showRow(bool keepView);
    void exportTableWithDialog();

    TaylorModel model_;
    CoefficientTable coefficients_;
    TaylorControls* controls_;
    PlotWidget* plot_;
    NumberTable* table_;
};

} // namespace tessera::ui
