#pragma once

#include <QMainWindow>

namespace tessera {
class DeviceRegistry;
}

namespace tessera::ui {

class TaylorPage;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The registry must outlive the window. Without a file it opens on an example.
    explicit MainWindow(DeviceRegistry& devices, const QString& file = {});

    /// What --page takes.
    static QStringList pageNames();

    TaylorPage& taylorPage() const { return *taylor_; }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    TaylorPage* taylor_;
};

} // namespace tessera::ui
