#include "ui/common/slider_panel.h"

#include <QRegularExpression>

#include <cmath>

namespace tessera::ui {
namespace {

Dial dialFor(const array::Slider& slider, double value = 0)
{
    constexpr int freeNotches = 200;
    constexpr double mostNotches = 1e6;
    const QString name = QString::fromStdString(slider.name);
    const double length = slider.high - slider.low;
    const double step = slider.step > 0
                            ? slider.step * std::max(1.0, std::ceil(length / slider.step / mostNotches))
                            : length / freeNotches;
    return {name,
            name,
            slider.low,
            slider.high,
            step > 0 ? step : 1,
            value,
            false,
            slider.step > 0 ? Dial::Typed::Snapped : Dial::Typed::Bounded};
}

} // namespace

SliderPanel::SliderPanel(QWidget* previous, std::function<bool()> busy) : DialPanel(previous, std::move(busy))
{
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    connect(this, &DialPanel::turned, this, [this](const QString& name, double value) {
        chosen_[name.toStdString()] = value;
        emit moved();
    });
    hide();
}

void SliderPanel::setSliders(const std::vector<array::Slider>& sliders)
{
    const auto sameName = [](const Known& row, const array::Slider& slider) {
        return row.slider.name == slider.name;
    };
    if (!std::ranges::equal(known_, sliders, sameName)) {
        known_.clear();
        for (const array::Slider& slider : sliders)
            known_.push_back({slider});
        setVisible(!known_.empty());
    }
    bool outdated = false;
    for (std::size_t k = 0; k < known_.size(); ++k) {
        Known& row = known_[k];
        const auto found = chosen_.find(row.slider.name);
        const bool given = found != chosen_.end() && (restored_ || !row.fresh);
        const double sent = !given ? 0 : restored_ ? found->second : *chosenFor(row.slider);
        row.slider = sliders[k];
        row.fresh = false;
        outdated |= found != chosen_.end() && (!given || *chosenFor(row.slider) != sent);
        if (!given)
            row.usual = row.slider.value;
    }
    showValues();
    restored_ = false;
    hasResult_ = true;
    if (outdated)
        emit moved();
}

void SliderPanel::showValues()
{
    std::vector<Dial> dials;
    dials.reserve(known_.size());
    for (const Known& row : known_)
        dials.push_back(dialFor(row.slider, chosenFor(row.slider).value_or(row.usual)));
    setDials(dials, false);
}

// The user's value, or the nearest that the slider allows now.
std::optional<double> SliderPanel::chosenFor(const array::Slider& slider) const
{
    const auto found = chosen_.find(slider.name);
    if (found == chosen_.end())
        return std::nullopt;
    const Dial dial = dialFor(slider);
    return slider.step > 0 ? dial.valueAt(dial.notchOf(found->second))
                           : std::clamp(found->second, slider.low, slider.high);
}

std::map<std::string, double> SliderPanel::chosen() const
{
    std::map<std::string, double> values = chosen_;
    for (const Known& row : known_)
        if (const auto value = chosenFor(row.slider); value && !restored_)
            values[row.slider.name] = *value;
    return values;
}

void SliderPanel::restore(const std::map<std::string, double>& values)
{
    chosen_ = values;
    restored_ = !hasResult_;
    stopPlaying();
    showValues();
}

std::map<std::string, double> SliderPanel::valuesFor(const QString& script) const
{
    std::map<std::string, double> values = chosen();
    std::erase_if(values, [&](const auto& entry) {
        const bool shown =
            std::ranges::any_of(known_, [&](const Known& row) { return row.slider.name == entry.first; });
        const QString name = QRegularExpression::escape(QString::fromStdString(entry.first));
        return !(shown || restored_) || !script.contains(QRegularExpression("[\"']" + name + "[\"']"));
    });
    return values;
}

} // namespace tessera::ui
