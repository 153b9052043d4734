#include "ui/common/colour_map.h"

#include <array>
#include <numbers>

namespace tessera::ui {
namespace {

// A colour of Ottosson's OKLab space, in which equal distances look about equally different.
struct Anchor {
    double lightness;
    double chroma;
    double hue; // degrees
};

std::array<double, 3> linearRgb(const Anchor& colour)
{
    const double a = colour.chroma * std::cos(colour.hue * std::numbers::pi / 180);
    const double b = colour.chroma * std::sin(colour.hue * std::numbers::pi / 180);
    const double l = std::pow(colour.lightness + 0.396338 * a + 0.215804 * b, 3);
    const double m = std::pow(colour.lightness - 0.105561 * a - 0.063854 * b, 3);
    const double s = std::pow(colour.lightness - 0.089484 * a - 1.291486 * b, 3);
    return {4.076742 * l - 3.307712 * m + 0.230970 * s, -1.268438 * l + 2.609757 * m - 0.341319 * s,
            -0.004196 * l - 0.703419 * m + 1.707615 * s};
}

// A colour that a screen cannot show loses chroma, and keeps its lightness.
QRgb toRgb(Anchor colour)
{
    const auto outside = [](double channel) { return channel < 0 || channel > 1; };
    while (colour.chroma > 1e-3 && std::ranges::any_of(linearRgb(colour), outside))
        colour.chroma *= 0.99;
    const auto encode = [](double channel) {
        const double c = std::clamp(channel, 0.0, 1.0);
        return qRound(255 * (c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055));
    };
    const auto [red, green, blue] = linearRgb(colour);
    return qRgb(encode(red), encode(green), encode(blue));
}

ColourMap through(const QString& name, const std::vector<Anchor>& anchors, bool diverging = false)
{
    ColourMap map{name, diverging};
    for (int level = 0; level < ColourMap::levels; ++level) {
        const double position = level * (std::ssize(anchors) - 1.0) / (ColourMap::levels - 1);
        const std::size_t k = std::min(static_cast<std::size_t>(position), anchors.size() - 2);
        const Anchor& from = anchors[k];
        const Anchor& to = anchors[k + 1];
        const double t = position - static_cast<double>(k);
        const double hueT = from.chroma == 0 ? 1 : to.chroma == 0 ? 0 : t; // a grey has no hue of its own
        map.colours.append(toRgb({std::lerp(from.lightness, to.lightness, t),
                                  std::lerp(from.chroma, to.chroma, t), std::lerp(from.hue, to.hue, hueT)}));
    }
    return map;
}

} // namespace

const std::vector<ColourMap>& colourMaps()
{
    static const std::vector<ColourMap> maps = {
        through("Lagoon", {{0.27, 0.11, 300}, {0.49, 0.10, 245}, {0.71, 0.13, 170}, {0.93, 0.17, 105}}),
        through("Ember", {{0.16, 0.06, 280}, {0.43, 0.17, 335}, {0.70, 0.18, 405}, {0.97, 0.09, 465}}),
        through("Glacier", {{0.18, 0.06, 275}, {0.58, 0.13, 245}, {0.98, 0.02, 200}}),
        through("Grey", {{0.1, 0, 0}, {1, 0, 0}}),
        through("Blue to red",
                {{0.40, 0.13, 260},
                 {0.59, 0.12, 250},
                 {0.78, 0.07, 245},
                 {0.97, 0, 0},
                 {0.78, 0.09, 40},
                 {0.59, 0.16, 32},
                 {0.40, 0.15, 22}},
                true),
    };
    return maps;
}

const ColourMap& markColours()
{
    static const ColourMap map = through("Marks", {{0.48, 0.16, 255}, {0.62, 0.19, 350}, {0.77, 0.17, 435}});
    return map;
}

} // namespace tessera::ui
