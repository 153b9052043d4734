#include "ui/widgets/slider_panel.h"

#include <QGridLayout>
#include <QLabel>
#include <QRegularExpression>
#include <QSlider>

#include <cmath>

namespace tessera::ui {
namespace {

// How many notches a slider has after its first, and the difference that one makes.
std::pair<int, double> notchesOf(const array::Slider& slider)
{
    constexpr int free = 200;
    constexpr double most = 1e6;
    const double length = slider.high - slider.low;
    if (slider.step == 0)
        return {length > 0 ? free : 0, length / free};
    const double step = slider.step * std::max(1.0, std::ceil(length / slider.step / most));
    return {static_cast<int>(length / step + 1e-9), step};
}

double valueAt(const array::Slider& slider, int notch)
{
    const double step = notchesOf(slider).second;
    const double value = std::min(slider.low + notch * step, slider.high);
    return std::fabs(value) < 1e-9 * step ? std::clamp(0.0, slider.low, slider.high) : value;
}

int notchOf(const array::Slider& slider, double value)
{
    const auto [notches, step] = notchesOf(slider);
    return notches > 0 ? qRound(std::clamp((value - slider.low) / step, 0.0, 1.0 * notches)) : 0;
}

bool alike(const array::Slider& a, const array::Slider& b)
{
    return a.name == b.name && a.low == b.low && a.high == b.high && a.step == b.step;
}

} // namespace

SliderPanel::SliderPanel(QWidget* previous) : previous_(previous), grid_(new QGridLayout(this))
{
    grid_->setContentsMargins({});
    grid_->setColumnStretch(1, 1);
    grid_->setColumnMinimumWidth(2, fontMetrics().horizontalAdvance(QStringLiteral("-0.0000")));
    hide();
}

void SliderPanel::setSliders(const std::vector<array::Slider>& sliders)
{
    if (!std::ranges::equal(rows_, sliders, alike, &Row::slider))
        rebuild(sliders);
}

void SliderPanel::rebuild(const std::vector<array::Slider>& sliders)
{
    constexpr int longestName = 110; // pixels
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    rows_.clear();
    for (const array::Slider& slider : sliders) {
        const Row row{slider, new QSlider(Qt::Horizontal, this),
                      new QLabel(QString::number(slider.value), this)};
        const QString name = QString::fromStdString(slider.name);
        auto* label = new QLabel(fontMetrics().elidedText(name, Qt::ElideRight, longestName), this);
        label->setTextFormat(Qt::PlainText);
        row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        row.handle->setObjectName("slider " + name);
        row.handle->setAccessibleName(name);
        row.handle->setRange(0, notchesOf(slider).first);
        row.handle->setPageStep(std::max(1, row.handle->maximum() / 10));
        row.handle->setValue(notchOf(slider, slider.value));
        connect(row.handle, &QSlider::valueChanged, this, [this, row](int notch) {
            chosen_[row.slider.name] = valueAt(row.slider, notch);
            row.value->setText(QString::number(chosen_[row.slider.name]));
            emit moved();
        });
        const int line = static_cast<int>(rows_.size());
        grid_->addWidget(label, line, 0);
        grid_->addWidget(row.handle, line, 1);
        grid_->addWidget(row.value, line, 2);
        setTabOrder(rows_.empty() ? previous_ : rows_.back().handle, row.handle);
        rows_.push_back(row);
    }
    setVisible(!rows_.empty());
}

std::map<std::string, double> SliderPanel::valuesFor(const QString& script) const
{
    std::map<std::string, double> values = chosen_;
    std::erase_if(values, [&](const auto& entry) {
        const QString name = QRegularExpression::escape(QString::fromStdString(entry.first));
        return !script.contains(QRegularExpression("[\"']" + name + "[\"']"));
    });
    return values;
}

} // namespace tessera::ui
