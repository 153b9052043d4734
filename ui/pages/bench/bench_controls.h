#pragma once

#include "ui/pages/bench/bench_model.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace tessera::ui {

class DeviceChooser;
class PrecisionChooser;

/// What to run on the Benchmarks page.
class BenchControls : public QWidget {
    Q_OBJECT

public:
    explicit BenchControls(DeviceRegistry& devices);

    BenchInputs inputs() const;

    /// Neither emits a signal.
    void setInputs(const BenchInputs& inputs);
    void offer(const QString& benchmark);

signals:
    void benchmarkChosen();
    void edited();
    void runRequested();
    void runAllRequested();

private:
    void showSizes();

    QMap<QString, QString> typedSizes_;
    QComboBox* benchmark_;
    QLineEdit* sizes_;
    DeviceChooser* device_;
    PrecisionChooser* precision_;
    QSpinBox* threads_;
};

} // namespace tessera::ui
