#pragma once

#include "core/script/script.h"
#include "ui/common/dial_panel.h"

namespace tessera::ui {

/// A dial for each slider() of a script. A value that the user has set outlasts edits of the script.
class SliderPanel : public DialPanel {
    Q_OBJECT

public:
    SliderPanel(QWidget* previous, std::function<bool()> busy);

    /// Those of the last result. Signals moved() if that changes the values for the script.
    void setSliders(const std::vector<array::Slider>& sliders);

    /// The values that the user has set, of the sliders that a script mentions.
    std::map<std::string, double> valuesFor(const QString& script) const;

    /// All that the user has set, whatever the script.
    std::map<std::string, double> chosen() const;

    /// Takes the place of chosen(), and signals nothing. The first run gets them all, though it is only its
    /// result that tells of the sliders.
    void restore(const std::map<std::string, double>& values);

    /// After a run that failed, perhaps over a restored value that is out of range.
    void doubtRestored() { restored_ = false; }

signals:
    void moved();

private:
    struct Known {
        array::Slider slider;
        double usual = slider.value; // until the user sets one
        bool fresh = true;           // the script has not been given its value
    };

    void showValues();
    std::optional<double> chosenFor(const array::Slider& slider) const;

    std::map<std::string, double> chosen_;
    bool restored_ = false;
    bool hasResult_ = false;
    std::vector<Known> known_;
};

} // namespace tessera::ui
