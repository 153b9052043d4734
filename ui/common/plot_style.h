#pragma once

#include "ui/common/plot_data.h"

#include <QJsonObject>
#include <QMap>

namespace tessera::ui {

/// What the user has set of a plot. Whatever is empty stays as the page has it.
struct PlotStyle {
    enum class Line { Solid, Dashed, Dotted, DashDot, Markers, SolidWithMarkers, Hidden };

    struct Axis {
        std::optional<QString> label{};
        std::optional<bool> logarithmic{};
        Limits limits{};
    };

    struct Series {
        std::optional<QString> name{};
        std::optional<Line> line{};
        std::optional<QColor> colour{};
        std::optional<double> weight{};
    };

    std::optional<QString> title{};
    Axis x{};
    Axis y{};
    Limits values{}; // of a raster's colours and heights
    std::optional<Legend> legend{};
    std::optional<bool> grid{};
    QMap<QString, Series> series{}; // by keyOf()

    /// A member of the wrong type counts as absent.
    static PlotStyle fromJson(const QJsonObject& stored);
    QJsonObject toJson() const;

    /// The name that the page gave a series, or else its position.
    static QString keyOf(const PlotData& plot, std::size_t index);

    /// The plot with these names alone, as its data is exported.
    PlotData named(PlotData plot) const;

    /// The plot as it is drawn. Its series keep their positions, and a hidden one has no points.
    PlotData applied(PlotData plot) const;
};

} // namespace tessera::ui
