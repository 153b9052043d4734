#include "ui/shell/document.h"

#include "ui/common/dialogs.h"
#include "ui/common/input_files.h"
#include "ui/common/notice_bar.h"
#include "ui/shell/input_offer.h"
#include "ui/shell/page_stack.h"

#include <QLocale>
#include <QMessageBox>

namespace tessera::ui {

Document::Document(QWidget& window, PageStack& pages) : window_(window), pages_(pages)
{
    connect(&reviews_, &QTimer::timeout, this, &Document::review);
    reviews_.start(std::chrono::seconds(1));
    setFile({});
}

void Document::setFile(const QString& file)
{
    file_ = file.isEmpty() ? file : QFileInfo(file).absoluteFilePath();
    const QString name = QFileInfo(file).fileName().replace("[*]", "[*][*]");
    window_.setWindowTitle(file.isEmpty() ? tr("Tessera[*]") : tr("%1[*] – Tessera").arg(name));
    review();
}

// Pages do not say when they change, so that none can forget to.
void Document::review()
{
    window_.setWindowModified(pages_.modified());
    if (!recovery_)
        return;
    if (!window_.isWindowModified()) {
        if (std::exchange(copied_, std::nullopt))
            recovery_->clear();
        return;
    }
    Workspace now = pages_.workspace(recovery_->folder());
    now.origin = file_;
    if (now != copied_ || recovery_->failing()) // a full disk may have room again
        recovery_->keep(copied_.emplace(now));
}

bool Document::mayDiscard()
{
    if (!pages_.modified())
        return true;
    review();
    QMessageBox box(QMessageBox::Warning, tr("Unsaved work"),
                    file_.isEmpty() ? tr("Save your changes as a workspace?")
                                    : tr("Save your changes to %1?").arg(QFileInfo(file_).fileName()),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool Document::reset()
{
    if (!mayDiscard())
        return false;
    pages_.setWorkspace({}, pages_.shown());
    leftOutside_.clear();
    setFile({});
    return true;
}

bool Document::open(const QString& file, std::optional<int> page)
{
    try {
        Workspace workspace = readWorkspace(file); // first, so that a bad file costs no question
        if (pages_.modified()) {
            if (!mayDiscard())
                return false;
            if (QFileInfo(file) == QFileInfo(file_)) // it may just have been saved
                workspace = readWorkspace(file);
        }
        pages_.setWorkspace(workspace, page);
    } catch (const std::exception& error) {
        emit failed(QString::fromStdString(describe(error)));
        return false;
    }
    leftOutside_.clear();
    setFile(file);
    emit used(file_);
    return true;
}

bool Document::close()
{
    if (!mayDiscard())
        return false;
    markUnchanged();
    return true;
}

void Document::markUnchanged()
{
    pages_.markSaved();
    review();
}

bool Document::save()
{
    return file_.isEmpty() ? saveWithDialog() : saveWithInputs(file_);
}

bool Document::saveWithDialog()
{
    const QString file = askWhereToSave(&window_, tr("Save workspace"), file_.isEmpty() ? "workspace" : file_,
                                        {{tr("Workspace"), "tessera"}});
    if (file.isEmpty())
        return false;
    leftOutside_.clear();
    return saveWithInputs(file);
}

bool Document::saveWithInputs(const QString& file)
{
    const QString folder = workspaceFolder(file);
    const QStringList outside = inputsOutside(folder, pages_.inputFiles());
    if (std::ranges::all_of(outside, [this](const QString& input) { return leftOutside_.contains(input); }))
        return saveAs(file);
    try {
        const QMap<QString, QString> copies = offerToCopyInputs(window_, folder, outside);
        leftOutside_ = copies.isEmpty() ? outside : QStringList();
        pages_.useCopies(copies);
    } catch (const Cancelled&) {
        return false;
    } catch (const std::exception& error) {
        emit failed(tr("The workspace was not saved. %1").arg(QString::fromStdString(describe(error))));
        return false;
    }
    return saveAs(file);
}

void Document::checkOutput(const QString& path) const
{
    checkIsNoInput(path, pages_.inputFiles() << file_);
}

bool Document::saveAs(const QString& file)
{
    try {
        checkIsNoInput(file, pages_.inputFiles());
        writeWorkspace(file, pages_.workspace(workspaceFolder(file)));
    } catch (const std::exception& error) {
        emit failed(QString::fromStdString(describe(error)));
        return false;
    }
    pages_.markSaved();
    setFile(file);
    emit used(file_);
    return true;
}

void Document::startRecovery(const QString& folder, NoticeBar& bar)
{
    recovery_.emplace(folder);
    connect(&*recovery_, &Recovery::failed, this, [this](const QString& message) {
        emit failed(tr("Unsaved work would not survive a crash. %1").arg(message));
    });
    orphans_ = recovery_->orphans();
    offerOrphan(bar);
}

void Document::offerOrphan(NoticeBar& bar)
{
    if (orphans_.empty())
        return;
    const auto offerNext = [this, &bar] {
        orphans_.erase(orphans_.begin());
        offerOrphan(bar);
    };
    const auto take = [this, &bar, offerNext] { recover(orphans_.front()) ? offerNext() : offerOrphan(bar); };
    const auto discard = [this, offerNext] {
        QFile::remove(orphans_.front().file);
        offerNext();
    };
    bar.announce(Banner::Tone::Warning,
                 tr("A window ended without saving its work of %1.")
                     .arg(QLocale().toString(orphans_.front().saved, QLocale::ShortFormat)),
                 {{tr("Recover"), take}, {tr("Discard"), discard}, {tr("Later"), offerNext}});
}

bool Document::recover(const Recovery::Orphan& orphan)
{
    try {
        const Workspace workspace = readWorkspace(orphan.file);
        if (!mayDiscard())
            return false;
        pages_.setWorkspace(workspace);
        pages_.markModified();
        copied_.reset();
        setFile(workspace.origin);
    } catch (const std::exception& error) {
        emit failed(QString::fromStdString(describe(error)));
        return false;
    }
    recovery_->replace(orphan);
    return true;
}

} // namespace tessera::ui
