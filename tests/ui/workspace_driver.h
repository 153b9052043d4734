#pragma once

#include "tests/ui/driver.h"

#include "ui/pages/arrays/arrays_page.h"

namespace tessera::test {

// Every later release must open this file, so it is never to be changed.
constexpr const char* versionOne = TESSERA_SOURCE_DIR "/tests/ui/version_1.tessera";

/// Starts windows on files, and goes between their pages.
class WorkspaceDriver : public Driver<ui::ArraysPage> {
protected:
    QString path(const std::string& name) const { return folder_.path(name).c_str(); }
    static QString sample(const char* name)
    {
        return TESSERA_SOURCE_DIR "/tests/fuzz/seeds/" + QString(name);
    }
    QString notice() const { return window_->findChild<QLabel*>("notice")->text(); }
    QString script() const { return find<QPlainTextEdit>("script")->toPlainText(); }

    bool activate() const
    {
        window_->show();
        window_->activateWindow();
        return QTest::qWaitForWindowActive(window_.get()) && settle();
    }

    bool start(const QString& file, const ui::Storage& storage = {}, std::optional<int> page = {})
    {
        window_ = std::make_unique<ui::MainWindow>(ui::PageContext{devices()}, page, file, storage);
        return activate();
    }

    bool show(const QString& name) const
    {
        window_->showPage(ui::pageNamed(name));
        return settle();
    }

    QString writeVersionOne(const std::string& home) const
    {
        QDir().mkpath(path(home + "/data"));
        folder_.write(home + "/data/w.csv", "1,2,3\n");
        return folder_.write(home + "/one.tessera", readFile(versionOne)).c_str();
    }
};

} // namespace tessera::test
