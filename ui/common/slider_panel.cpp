#include "ui/common/slider_panel.h"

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
    const auto sameName = [](const Row& row, const array::Slider& slider) {
        return row.slider.name == slider.name;
    };
    if (!std::ranges::equal(rows_, sliders, sameName)) {
        qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
        rows_.clear();
        for (const array::Slider& slider : sliders)
            addRow(slider);
        setVisible(!rows_.empty());
    }
    bool outdated = false;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        Row& row = rows_[k];
        const auto found = chosen_.find(row.slider.name);
        const bool given = found != chosen_.end() && (restored_ || !row.fresh);
        const double sent = !given ? 0 : restored_ ? found->second : *chosenFor(row.slider);
        row.slider = sliders[k];
        row.fresh = false;
        outdated |= found != chosen_.end() && (!given || *chosenFor(row.slider) != sent);
        if (!given)
            row.usual = row.slider.value;
        showValue(row);
    }
    restored_ = false;
    hasResult_ = true;
    if (outdated)
        emit moved();
}

void SliderPanel::showValue(const Row& row) const
{
    const double value = chosenFor(row.slider).value_or(row.usual);
    const QSignalBlocker quiet(row.handle);
    row.handle->setRange(0, notchesOf(row.slider).first);
    row.handle->setPageStep(std::max(1, row.handle->maximum() / 10));
    row.handle->setValue(notchOf(row.slider, value));
    row.value->setText(QString::number(value));
}

void SliderPanel::addRow(const array::Slider& slider)
{
    constexpr int longestName = 110; // pixels
    const int line = static_cast<int>(rows_.size());
    const Row row{slider, new QSlider(Qt::Horizontal, this), new QLabel(this)};
    const QString name = QString::fromStdString(slider.name);
    auto* label = new QLabel(fontMetrics().elidedText(name, Qt::ElideRight, longestName), this);
    label->setTextFormat(Qt::PlainText);
    row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    row.handle->setObjectName("slider " + name);
    row.handle->setAccessibleName(name);
    connect(row.handle, &QSlider::valueChanged, this, [this, line](int notch) {
        const Row& touched = rows_[line];
        chosen_[touched.slider.name] = valueAt(touched.slider, notch);
        touched.value->setText(QString::number(valueAt(touched.slider, notch)));
        emit moved();
    });
    grid_->addWidget(label, line, 0);
    grid_->addWidget(row.handle, line, 1);
    grid_->addWidget(row.value, line, 2);
    setTabOrder(rows_.empty() ? previous_ : rows_.back().handle, row.handle);
    rows_.push_back(row);
}

// The user's value, or the nearest that the slider allows now.
std::optional<double> SliderPanel::chosenFor(const array::Slider& slider) const
{
    const auto found = chosen_.find(slider.name);
    if (found == chosen_.end())
        return std::nullopt;
    return slider.step > 0 ? valueAt(slider, notchOf(slider, found->second))
                           : std::clamp(found->second, slider.low, slider.high);
}

std::map<std::string, double> SliderPanel::chosen() const
{
    std::map<std::string, double> values = chosen_;
    for (const Row& row : rows_)
        if (const auto value = chosenFor(row.slider); value && !restored_)
            values[row.slider.name] = *value;
    return values;
}

void SliderPanel::restore(const std::map<std::string, double>& values)
{
    chosen_ = values;
    restored_ = !hasResult_;
    for (const Row& row : rows_)
        showValue(row);
}

std::map<std::string, double> SliderPanel::valuesFor(const QString& script) const
{
    std::map<std::string, double> values = chosen();
    std::erase_if(values, [&](const auto& entry) {
        const bool shown =
            std::ranges::any_of(rows_, [&](const Row& row) { return row.slider.name == entry.first; });
        const QString name = QRegularExpression::escape(QString::fromStdString(entry.first));
        return !(shown || restored_) || !script.contains(QRegularExpression("[\"']" + name + "[\"']"));
    });
    return values;
}

} // namespace tessera::ui
