#include "ui/shell/input_offer.h"

#include "ui/common/input_files.h"

#include <QFileInfo>
#include <QLocale>
#include <QMessageBox>
#include <QProgressDialog>
#include <QPushButton>

namespace tessera::ui {
namespace {

QString namesAndSizes(const QStringList& files, const QFontMetrics& metrics)
{
    constexpr qsizetype mostLines = 8;
    QStringList lines;
    for (const QString& file : files.mid(0, mostLines)) {
        const QString name =
            metrics.elidedText(file.simplified(), Qt::ElideLeft, 56 * metrics.averageCharWidth());
        const QString size =
            QLocale().formattedDataSize(QFileInfo(file).size(), 1, QLocale::DataSizeSIFormat);
        lines.append(QStringLiteral("%1  (%2)").arg(name, size));
    }
    if (files.size() > mostLines)
        lines.append(QMessageBox::tr("and %1 more").arg(files.size() - mostLines));
    return lines.join(u'\n');
}

bool wantsCopies(QWidget& window, const QStringList& inputs)
{
    const QStringList files = filesOfInputs(inputs);
    const QString question =
        files.size() == 1 ? QMessageBox::tr("An input lies outside the workspace's folder. Copy it in?")
                          : QMessageBox::tr("%1 inputs lie outside the workspace's folder. Copy them in?")
                                .arg(files.size());
    const QString effect = QMessageBox::tr(
        "The workspace then reads the copies, in “inputs”, so its folder can be moved or handed on.");
    QMessageBox box(QMessageBox::Question, QMessageBox::tr("Save workspace"),
                    question + "\n\n" + namesAndSizes(files, window.fontMetrics()) + "\n\n" + effect,
                    QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel, &window);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Yes)->setText(QMessageBox::tr("&Copy and save"));
    box.button(QMessageBox::No)->setText(QMessageBox::tr("Save &without copying"));
    for (QAbstractButton* answer : box.buttons()) // those of Yes and No would make one of them look wrong
        answer->setIcon({});
    box.setDefaultButton(QMessageBox::Yes);
    const int answer = box.exec();
    if (answer == QMessageBox::Cancel)
        throw Cancelled();
    return answer == QMessageBox::Yes;
}

} // namespace

QMap<QString, QString> offerToCopyInputs(QWidget& window, const QString& folder, const QStringList& inputs)
{
    constexpr int steps = 1000;
    if (!wantsCopies(window, inputs))
        return {};
    QProgressDialog dialog(QProgressDialog::tr("Copying the inputs…"), QProgressDialog::tr("Cancel"), 0,
                           steps, &window);
    dialog.setWindowTitle(QProgressDialog::tr("Save workspace"));
    dialog.setWindowModality(Qt::WindowModal); // so setValue() keeps the window painted
    dialog.setAutoReset(false);
    dialog.setMinimumDuration(400);
    dialog.setValue(0);
    return copyInputsInto(folder, inputs,
                          {[&] { return dialog.wasCanceled(); },
                           [&](double fraction) { dialog.setValue(static_cast<int>(fraction * steps)); }});
}

} // namespace tessera::ui
