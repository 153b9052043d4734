#pragma once

#include "ui/pages/sparse/sparse_model.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLabel;
class QPlainTextEdit;
class QPushButton;
class QSpinBox;

namespace tessera::ui {

class DeviceChooser;
class NumberBox;

/// The Sparse page's left side: the inputs, and the facts about the result.
class SparseControls : public QWidget {
    Q_OBJECT

public:
    explicit SparseControls(DeviceRegistry& devices);

    const SparseInputs& inputs() const { return inputs_; }

    /// Emits nothing.
    void setInputs(const SparseInputs& inputs);

    void showFacts(const SparseModel::Results& results);

signals:
    /// By typing, which may go on.
    void edited();

    /// By a choice, which is to take effect at once.
    void chosen();

    /// An example is about to take the place of the inputs.
    void aboutToReplace();

    void computeRequested();
    void openRequested();

private:
    void addMatrixSection();
    void addSolverSection();
    void addRunSection();
    void addFacts();
    void connectEdits();
    void chooseRightHandSide();
    void chooseRunFiles();

    /// Makes the widgets say what inputs_ does.
    void refresh();

    /// Takes a change that the user made.
    void change(const std::function<void()>& edit, bool typing = false);

    SparseInputs inputs_;
    bool refreshing_ = false;
    QFormLayout* form_;
    QComboBox* source_;
    QLabel* fileName_;
    QPlainTextEdit* text_;
    QSpinBox* side_;
    QSpinBox* nodes_;
    QPushButton* rightHandSide_;
    QComboBox* method_;
    DeviceChooser* device_;
    QComboBox* runKind_;
    QSpinBox* steps_;
    NumberBox* spread_;
    QPushButton* runFiles_;
};

} // namespace tessera::ui
