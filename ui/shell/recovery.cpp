#include "ui/shell/recovery.h"

#include "core/base/error.h"

#include <QUuid>

namespace tessera::ui {
namespace {

// Null if a living process has it.
std::shared_ptr<QLockFile> lockOn(const QString& file)
{
    auto lock = std::make_shared<QLockFile>(file + ".lock");
    lock->setStaleLockTime(0); // age alone does not make it stale
    return lock->tryLock() ? lock : nullptr;
}

} // namespace

Recovery::Recovery(const QString& folder)
    : file_(QDir(folder).absoluteFilePath(QUuid::createUuid().toString(QUuid::Id128) + ".tessera"))
{
    writer_.setMaxThreadCount(1);
}

Recovery::~Recovery()
{
    writer_.waitForDone();
}

void Recovery::keep(const Workspace& workspace)
{
    writer_.start([this, workspace] {
        try {
            QDir().mkpath(folder());
            if (!lock_)
                lock_ = lockOn(file_);
            writeWorkspace(file_, workspace);
            failing_ = false;
        } catch (const std::exception& error) {
            if (!failing_.exchange(true))
                emit failed(QString::fromStdString(describe(error)));
        }
    });
}

void Recovery::clear()
{
    writer_.start([this] {
        QFile::remove(file_);
        lock_.reset();
    });
}

void Recovery::replace(const Orphan& orphan)
{
    writer_.start([this, orphan] {
        if (!failing_)
            QFile::remove(orphan.file);
    });
}

std::vector<Recovery::Orphan> Recovery::orphans() const
{
    std::vector<Orphan> found;
    for (const QFileInfo& copy : QDir(folder()).entryInfoList({"*.tessera"}, QDir::Files, QDir::Time))
        if (const auto lock = lockOn(copy.filePath()); lock && QFile::exists(copy.filePath()))
            found.push_back({copy.filePath(), copy.lastModified(), lock});
    return found;
}

} // namespace tessera::ui
