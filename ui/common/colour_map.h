#pragma once

#include <QList>
#include <QRgb>
#include <QString>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tessera::ui {

/// Colours whose perceived lightness changes in equal steps.
struct ColourMap {
    static constexpr int levels = 255; // one more, for NaN, fills a byte

    QString name;
    bool diverging = false; // lightest in the middle, which stands for zero
    QList<QRgb> colours{};
};

const std::vector<ColourMap>& colourMaps();

/// For small marks on a plain background. Each colour stands out from both white and black.
const ColourMap& markColours();

/// Gives each number a colour.
struct ColourScale {
    const ColourMap* map = &colourMaps().front();
    double low = 0;
    double high = 1;
    bool whole = false;       // the numbers are, so their labels should be
    bool cyclic = false;      // runs to and fro through the map as the square root grows, whatever the range
    QRgb missing = 0;         // for NaN
    bool logarithmic = false; // the numbers are log10 of what their labels say

    /// A position in the map, or ColourMap::levels for NaN.
    int level(double x) const
    {
        const double position = positionOf(x);
        if (std::isnan(position))
            return ColourMap::levels;
        return static_cast<int>(std::clamp(position * ColourMap::levels, 0.0, ColourMap::levels - 1.0));
    }

    QRgb colour(double x) const
    {
        const int index = level(x);
        return index < ColourMap::levels ? map->colours[index] : missing;
    }

private:
    double positionOf(double x) const
    {
        if (cyclic) {
            const double turns = (std::sqrt(std::max(x, 1.0)) - 1) / 14;
            constexpr double reach = 0.88; // short of the darkest, which would pass for a missing number
            return 1 - reach * std::fabs(2 * (turns - std::floor(turns)) - 1);
        }
        if (map->diverging && low < 0 && high > 0)
            return 0.5 + 0.5 * x / std::max(-low, high);
        // Halves, since the range itself may overflow.
        return low < high ? (x / 2 - low / 2) / (high / 2 - low / 2) : 0.5 + (x - low);
    }
};

} // namespace tessera::ui
