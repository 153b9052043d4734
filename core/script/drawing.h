#pragma once

#include "core/base/host_array.h"

#include <optional>

namespace tessera::array {

/// What one call of plot() or its kin puts on a panel. Names of colours and styles are matplotlib's.
struct Mark {
    enum class Kind { Curve, Points, Bars, Image, Contours };

    Kind kind;
    HostArray x{};      // f64. The edges of bars, and for contours the place of each height
    HostArray y{};      // f64
    HostArray values{}; // an image, the heights of contours, or what colours each point
    HostArray sizes{};  // the area of each point, in square points
    std::string label{};
    std::string colour{};
    std::string colourMap{};
    std::string line{}; // "-", "--", ":" or "-."; empty for none
    std::string marker{};
    double width = 0; // in points; 0 for the usual
    double opacity = 1;
    std::optional<double> low{}; // the ends of the colours
    std::optional<double> high{};
    std::vector<double> levels{}; // of contours
    int levelCount = 8;           // if there are none
    std::vector<double> extent{}; // of an image: left, right, bottom, top
    bool firstRowBelow = false;
};

struct PanelAxis {
    std::string label{};
    bool logarithmic = false;
    std::optional<double> from{};
    std::optional<double> to{};
};

/// One pair of axes, in a cell of a grid.
struct Panel {
    int rows = 1;
    int columns = 1;
    int index = 0; // by rows
    std::vector<Mark> marks{};
    std::string title{};
    PanelAxis x{};
    PanelAxis y{};
    std::string legend{}; // its place, if the script names one
    std::optional<bool> grid{};
    std::optional<bool> equalUnits{};
};

} // namespace tessera::array
