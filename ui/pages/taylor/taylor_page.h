#pragma once

#include "ui/pages/page.h"
#include "ui/pages/taylor/coefficient_table.h"
#include "ui/pages/taylor/taylor_model.h"

class QLabel;
class QPushButton;

namespace tessera::ui {

class DialPanel;
class NumberTable;
class PlaneChooser;
class PlotWidget;
class SimplexView;
class TaylorControls;
class TaylorViews;

/// A formula's coefficients for a batch of simplices, computed again whenever a control changes.
class TaylorPage : public Page {
    Q_OBJECT

public:
    /// Opens on the first example, or on its settings with `file` if one is given.
    TaylorPage(const PageContext& context, const QString& file);

    void open(const QString& file) override;
    void openWithDialog() override;

    /// Sets the controls, apart from the device and the precision, and computes.
    void openInputs(const TaylorInputs& inputs);

    /// Reads the file again too.
    void compute() override;

    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;

    /// These save in the background.
    void exportTable(const QString& path);
    void saveSimplices(const QString& path);
    void saveKernel(const QString& path);

    PlotWidget& plot() const;
    const SharedResult& result() const { return model_.result(); }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLayout* createResults();
    QWidget* createSimplexPane();
    QWidget* createDialPane();
    void createActions();
    void connectControls();
    void connectModel();

    void paste();
    void generate();
    void useSimplices(const TaylorInputs& source);
    QList<QWidget*> stageParts() override;
    void start() override;
    void adjust();
    void moveVertices(const Moves& moves);
    void selectCell(const QModelIndex& cell);
    void selectSimplex(std::size_t index);

    void showInput();
    void restoreSelection(const QJsonObject& state);
    void showDials();
    void showTable();
    void showViews();
    QStringList notesOnResult() const;
    void showResult();
    void showFailure(const Failure& failure);
    void exportTableWithDialog();

    DeviceRegistry& devices_;
    TaylorModel model_;
    CoefficientTable coefficients_;
    TaylorInputs previous_;                // whose simplices the present ones replaced
    std::optional<QJsonObject> restoring_; // a state whose selection waits for the simplices
    int column_ = 0;
    int component_ = 0; // of the selected row
    TaylorControls* controls_;
    TaylorViews* views_;
    QLabel* simplexTitle_;
    PlaneChooser* plane_;
    QPushButton* putBack_;
    SimplexView* simplex_;
    DialPanel* dials_;
    NumberTable* table_;
};

} // namespace tessera::ui
