#pragma once

#include "ui/pages/body/body_model.h"
#include "ui/pages/page.h"

class QButtonGroup;
class QLabel;
class QPushButton;

namespace tessera::ui {

class BodyControls;
class BodyView;
class StylePanel;
class ViewBar;

/// A mesh as one body: its picture, its moments, and the coefficients of any simplex in it.
class BodyPage : public Page {
    Q_OBJECT

public:
    BodyPage(const PageContext& context, const QString& file);

    void open(const QString& file) override;
    void openWithDialog() override;

    /// Reads the file again too.
    void compute() override;

    Figure figure() const override;
    bool busy() const override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;

    /// Shows the inputs, and computes what they need.
    void setInputs(const BodyInputs& inputs);

    /// Saves in the background: the table in sight as .csv, all the moments as .json, or the mesh with its
    /// simplices' coefficients as .vtk.
    void exportTable(const QString& path);

    const BodyModel& model() const { return model_; }
    BodyView& view() const { return *view_; }

signals:
    void taylorRequested(const tessera::ui::TaylorInputs& inputs);

private:
    enum Tab { Properties, Moments, Simplex };

    QWidget* createTables();
    QLayout* createResults();
    void connectParts();
    QList<QWidget*> stageParts() override;
    void showStyle();
    void start() override;
    void edit(const std::function<void(BodyInputs&)>& change);
    void showInputs();
    void showResult();
    void showFailure(const Failure& failure);
    void showPicked();
    void showReadout();
    void openPickedOnTaylorPage();
    void exportTableWithDialog();

    BodyModel model_;
    std::array<NamedTable, 3> tables_;
    BodyControls* controls_;
    BodyView* view_;
    ViewBar* viewBar_;
    StylePanel* stylePanel_ = nullptr;
    QButtonGroup* tabs_; // which choose the table
    QLabel* pickedName_;
    QPushButton* toTaylor_;
};

} // namespace tessera::ui
