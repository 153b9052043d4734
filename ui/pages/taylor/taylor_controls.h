#pragma once

#include "ui/pages/taylor/taylor_inputs.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace tessera::ui {

class DeviceChooser;
class PrecisionChooser;
class ScriptEditor;

/// The form at the side of the Taylor page.
class TaylorControls : public QWidget {
    Q_OBJECT

public:
    explicit TaylorControls(DeviceRegistry& devices);

    TaylorInputs inputs() const;

    /// Leaves the device and the precision as they are, and signals nothing.
    void setInputs(const TaylorInputs& inputs);

    /// The device need not be listed yet.
    void setDevice(const QString& device, Type precision);

    /// Nothing if the user cancels.
    std::optional<RandomBatch> askForRandomBatch();

    /// Says what the simplices are, and offers their columns for groups and gradients.
    void describeInput(const QString& file, const SimplexSet& simplices);
    ScriptEditor& editor() const { return *formula_; }

signals:
    void edited();
    void openRequested();
    void pasteRequested();
    void randomRequested();
    void computeRequested();
    void exampleChosen(const tessera::ui::TaylorInputs& inputs);

private:
    QLayout* createInputSection();
    QLayout* createForm();
    void connectEdits();
    void offerColumns(const QString& group, const QString& gradient);

    TaylorInputs source_;  // of which only the simplices count
    QString wantedDevice_; // until the chooser lists it
    QStringList numberColumns_;
    QStringList textColumns_;
    QLabel* fileName_;
    QLabel* contents_;
    QSpinBox* dimension_;
    ScriptEditor* formula_;
    QSpinBox* order_;
    QLineEdit* at_;
    QLineEdit* parameters_;
    QCheckBox* derivatives_;
    QCheckBox* sum_;
    QComboBox* group_;
    QComboBox* gradient_;
    DeviceChooser* device_;
    PrecisionChooser* precision_;
};

} // namespace tessera::ui
