#pragma once

#include "ui/pages/page.h"
#include "ui/pages/sparse/sparse_model.h"

namespace tessera::ui {

class SparseControls;
class SparseViews;

/// A sparse system: pictures of the matrix and its factors, the solution, times, and refactorisation.
class SparsePage : public Page {
    Q_OBJECT

public:
    SparsePage(const PageContext& context, const QString& file);

    void open(const QString& file) override;
    void openWithDialog() override;

    /// Reads the files again too.
    void compute() override;

    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;

    /// Sets every control, and computes what that changes.
    void setInputs(const SparseInputs& inputs);

    /// These save in the background.
    void exportSolution(const QString& path);
    void exportFactors(const QString& folder);

    const SparseModel& model() const { return model_; }
    SparseViews& views() const { return *views_; }

private:
    QList<QWidget*> stageParts() override;
    void start() override;
    void showResults();
    void showState();
    void offerMatrixChoices(const QString& message);
    void offerRightHandSideChoices();
    void exportMatrixWithDialog();
    void exportSolutionWithDialog();
    void exportFactorsWithDialog();

    DeviceRegistry& devices_;
    SparseModel model_;
    SparseControls* controls_;
    SparseViews* views_;
    QAction* solutionExport_;
    QAction* factorsExport_;
};

} // namespace tessera::ui
