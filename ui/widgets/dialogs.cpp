#include "ui/widgets/dialogs.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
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
