#pragma once

#include "ui/pages/body/body_result.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QSpinBox;
class QStringListModel;

namespace tessera::ui {

class ColourMapChooser;
class DeviceChooser;
class PrecisionChooser;

/// The left side of the Body page. It keeps no inputs of its own.
class BodyControls : public QWidget {
    Q_OBJECT

public:
    explicit BodyControls(DeviceRegistry& devices);

    /// Makes the controls say so, quietly.
    void present(const BodyInputs& inputs);

    /// Says what the body is, and offers its fields and coefficients.
    void describe(const BodyResult& result);

    /// The same inputs, but for what the controls say.
    BodyInputs applied(BodyInputs inputs) const;

signals:
    void edited();
    void openRequested();
    void exampleChosen(int example);

private:
    void addSource(QFormLayout& form);
    void addPicture(QFormLayout& form);
    void connectEdits();

    QStringList fields_; // which the chooser of colours lists between “None” and the coefficients
    QLabel* fileName_;
    QLabel* contents_;
    QComboBox* treatment_;
    QComboBox* overlaps_;
    QSpinBox* dimension_;
    QSpinBox* order_;
    DeviceChooser* device_;
    PrecisionChooser* precision_;
    QLineEdit* formula_;
    QComboBox* coefficient_;
    QStringListModel* coefficients_;
    ColourMapChooser* colourMap_;
    QComboBox* cut_;
    QSlider* cutPosition_;
    QCheckBox* edges_;
    QCheckBox* creases_;
    QCheckBox* shadow_;
    QCheckBox* axes_;
    QCheckBox* ellipsoid_;
    QCheckBox* faults_;
};

} // namespace tessera::ui
