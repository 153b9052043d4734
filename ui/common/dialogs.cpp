#include "ui/common/dialogs.h"

#include "ui/common/named_arrays.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QInputDialog>
#include <QMessageBox>
#include <QSpinBox>

namespace tessera::ui {

QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                       const QList<FileKind>& kinds)
{
    QStringList filters;
    for (const FileKind& kind : kinds)
        filters.append(kind.description + " (*." + kind.extension + ")");
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.setDefaultSuffix(kinds.first().extension);
    dialog.selectFile(suggestedName);
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(kinds.value(filters.indexOf(filter)).extension);
    });
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool askToReplace(QWidget* parent, const QStringList& files)
{
    QStringList names;
    for (const QString& file : files)
        if (QFileInfo::exists(file))
            names.append(QFileInfo(file).fileName());
    if (names.isEmpty())
        return true;
    QMessageBox box(QMessageBox::Warning, QDialog::tr("Replace files"),
                    QDialog::tr("Replace %1 in this folder?").arg(names.join(", ")),
                    QMessageBox::Yes | QMessageBox::No, parent);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::No);
    return box.exec() == QMessageBox::Yes;
}

QString askWhichArray(QWidget* parent, const QString& file)
{
    constexpr qint64 mostBytes = 512 << 20; // that the window can wait for
    const QStringList names = QFileInfo(file).size() > mostBytes ? QStringList() : namesOfArraysIn(file);
    if (names.isEmpty())
        return file;
    bool chosen = false;
    const QString name = QInputDialog::getItem(
        parent, QFileInfo(file).fileName(),
        QDialog::tr("The file holds %1 arrays. Which is meant?").arg(names.size()), names, 0, false, &chosen);
    return chosen ? file + ':' + name : QString();
}

std::optional<QSize> askForSize(QWidget* parent, const QString& title, QSize suggested, int largest)
{
    QDialog dialog(parent);
    dialog.setWindowTitle(title);
    auto* form = new QFormLayout(&dialog);
    const auto addLength = [&](const QString& label, int length) {
        auto* box = new QSpinBox;
        box->setRange(16, largest);
        box->setSingleStep(1000);
        box->setSuffix(QDialog::tr(" pixels"));
        box->setValue(length);
        form->addRow(label, box);
        return box;
    };
    const QSpinBox* width = addLength(QDialog::tr("&Width"), suggested.width());
    const QSpinBox* height = addLength(QDialog::tr("&Height"), suggested.height());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form->addRow(buttons);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    return QSize(width->value(), height->value());
}

} // namespace tessera::ui
