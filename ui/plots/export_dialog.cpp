#include "ui/plots/export_dialog.h"

#include "ui/common/forms.h"
#include "ui/common/number_text.h"
#include "ui/plots/movie.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>

namespace tessera::ui {
namespace {

struct Preset {
    QString name;
    FigureFormat format;
};

const std::vector<Preset>& presets()
{
    using enum FigureFormat::Unit;
    static const std::vector<Preset> all{{ExportDialog::tr("One column"), {{85, 60}, Millimetres, 8}},
                                         {ExportDialog::tr("Two columns"), {{175, 90}, Millimetres, 8}},
                                         {ExportDialog::tr("Slide"), {{1280, 720}, Pixels, 18}},
                                         {ExportDialog::tr("Page"), {}}};
    return all;
}

} // namespace

QSize moviePixels(const FigureFormat& format)
{
    if (format.unit == FigureFormat::Unit::Pixels)
        return format.pixels();
    const QSizeF plain = format.inches() * 96;
    return (plain * std::max(1.0, 640 / std::max(plain.width(), plain.height()))).toSize();
}

ExportDialog::ExportDialog(QWidget* parent, Figure figure, const FigureFormat& format,
                           const std::vector<Choice>& sliders)
    : QDialog(parent), figure_(std::move(figure)), preset_(named<QComboBox>("preset")),
      width_(named<QLineEdit>("width")), height_(named<QLineEdit>("height")), unit_(named<QComboBox>("unit")),
      font_(named<QLineEdit>("fontSize")), slider_(named<QComboBox>("animate")),
      frames_(named<QSpinBox>("frames")), preview_(named<QLabel>("preview")), remark_(plainLabel("remark")),
      save_(button("saveFigure", tr("Save…")))
{
    setWindowTitle(tr("Export plot"));
    preview_->setAccessibleName(tr("Preview"));
    preview_->setAlignment(Qt::AlignCenter);
    preview_->setFixedSize(600, 420);
    preview_->setBackgroundRole(QPalette::Mid);
    preview_->setAutoFillBackground(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(save_, QDialogButtonBox::AcceptRole);
    save_->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&painter_, &JobRunner::failed, this,
            [this](const Failure& failure) { remark_->setText(failure.message); });

    auto* side = new QVBoxLayout;
    side->addLayout(createForm(sliders));
    side->addSpacing(sectionGap);
    side->addWidget(remark_);
    side->addStretch();
    side->addWidget(buttons);
    auto* row = new QHBoxLayout(this);
    row->setSpacing(sectionGap);
    row->addWidget(preview_);
    row->addLayout(side);
    setFormat(format);
}

QLayout* ExportDialog::createForm(const std::vector<Choice>& sliders)
{
    for (const Preset& preset : presets())
        preset_->addItem(preset.name);
    preset_->setPlaceholderText(tr("Your own"));
    unit_->addItems({tr("millimetres"), tr("inches"), tr("pixels")});
    slider_->addItem(tr("Nothing"));
    for (const Choice& choice : sliders)
        slider_->addItem(choice.label, choice.frames);
    slider_->setEnabled(!sliders.empty());
    frames_->setRange(2, mostFrames);
    frames_->setEnabled(false);

    connect(preset_, &QComboBox::activated, this, [this](int index) { setFormat(presets()[index].format); });
    for (QLineEdit* field : {width_, height_, font_})
        connect(field, &QLineEdit::textEdited, this, &ExportDialog::readFields);
    connect(unit_, &QComboBox::activated, this, [this](int index) {
        FigureFormat converted{{1, 1}, static_cast<FigureFormat::Unit>(index), format_.fontPoints};
        const QSizeF exact = format_.inches() / converted.inches().width();
        converted.size = converted.unit == FigureFormat::Unit::Inches ? QSizeF((exact * 100).toSize()) / 100
                                                                      : exact.toSize();
        setFormat(converted);
    });
    connect(slider_, &QComboBox::currentIndexChanged, this, [this] {
        frames_->setEnabled(animated() >= 0);
        frames_->setValue(slider_->currentData().toInt());
        readFields();
    });

    auto* form = new QFormLayout;
    form->addRow(tr("&Preset"), preset_);
    form->addRow(tr("&Width"), width_);
    form->addRow(tr("&Height"), height_);
    form->addRow(tr("&Unit"), unit_);
    form->addRow(tr("&Font, in points"), font_);
    form->addRow(tr("&Animate"), slider_);
    form->addRow(tr("F&rames"), frames_);
    return form;
}

int ExportDialog::animated() const
{
    return slider_->currentIndex() - 1;
}

void ExportDialog::setAnimated(int slider)
{
    slider_->setCurrentIndex(slider + 1);
}

int ExportDialog::frames() const
{
    return frames_->value();
}

void ExportDialog::setFormat(const FigureFormat& format)
{
    width_->setText(QString::number(format.size.width()));
    height_->setText(QString::number(format.size.height()));
    unit_->setCurrentIndex(static_cast<int>(format.unit));
    font_->setText(QString::number(format.fontPoints));
    readFields();
}

void ExportDialog::readFields()
{
    try {
        const FigureFormat typed{{numberFrom(width_->text()), numberFrom(height_->text())},
                                 static_cast<FigureFormat::Unit>(unit_->currentIndex()),
                                 numberFrom(font_->text())};
        typed.check();
        format_ = typed;
    } catch (const Error& error) {
        save_->setEnabled(false);
        return remark_->setText(QString::fromUtf8(error.what()));
    }
    const auto same = [this](const Preset& preset) { return preset.format.toJson() == format_.toJson(); };
    const auto found = std::ranges::find_if(presets(), same);
    preset_->setCurrentIndex(found == presets().end() ? -1 : static_cast<int>(found - presets().begin()));
    const QSize pixels = animated() < 0 ? format_.pixels() : moviePixels(format_);
    const QString what = animated() < 0  ? tr("PDF, SVG, the data as CSV, or a PNG of %1 × %2 pixels.")
                         : canWriteMp4() ? tr("A GIF or an MP4 of %1 × %2 pixels.")
                                         : tr("A GIF of %1 × %2 pixels. An MP4 needs the program ffmpeg.");
    remark_->setText(what.arg(pixels.width()).arg(pixels.height()));
    save_->setEnabled(true);
    showPreview();
}

void ExportDialog::showPreview()
{
    const double ratio = devicePixelRatioF();
    const QSizeF room = QSizeF(preview_->size()).shrunkBy({12, 12, 12, 12}) * ratio;
    const QSize pixels = format_.size.scaled(room, Qt::KeepAspectRatio).toSize().expandedTo({1, 1});
    painter_.start([this, shown = format_, pixels, ratio](const Progress&) -> JobRunner::Delivery {
        QImage image = imageOf(figure_, shown, pixels);
        image.setDevicePixelRatio(ratio);
        return [this, image] { preview_->setPixmap(QPixmap::fromImage(image)); };
    });
}

} // namespace tessera::ui
