#pragma once

#include "ui/pages/devices/devices_model.h"
#include "ui/pages/page.h"

class QButtonGroup;
class QLabel;
class QListWidget;
class QPushButton;
class QStackedWidget;

namespace tessera::ui {

class PlotWidget;
class SwitchedPanes;

/// What each device is and what it is doing, with buttons that test it. It polls only while it is shown.
class DevicesPage : public Page {
    Q_OBJECT

public:
    DevicesPage(const PageContext& context, const QString& file);

    /// The page has no files, and says so.
    void open(const QString& file) override;
    void openWithDialog() override;

    /// Runs the test whose table is in front.
    void compute() override;

    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;
    bool busy() const override;

    static QStringList viewNames() { return {"load", "memory", "temperature", "power"}; }

    PlotWidget& plot() const { return *plot_; }
    const DevicesModel& model() const { return model_; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* createControls();
    QLayout* createResults();
    QWidget* createTables();
    QList<QWidget*> stageParts() override;
    void start() override {}
    void test(int table);
    const WatchedDevice* current() const;
    void listDevices();
    void selectWanted();
    void showDevice();
    void showReadings(bool keepView);
    void showTests();

    DevicesModel model_;
    CellTable facts_;
    CellTable bandwidths_;
    CellTable checks_;
    CellTable processes_;
    QString wanted_; // the device that the user chose; empty for the one that `auto` would take
    QListWidget* list_;
    QPushButton* measure_;
    QPushButton* check_;
    QButtonGroup* quantities_;
    QStackedWidget* history_;
    PlotWidget* plot_;
    QLabel* noHistory_;
    SwitchedPanes* tables_ = nullptr;
    QLabel* checkSummary_;
    QLabel* processSummary_;
};

} // namespace tessera::ui
