#pragma once

#include "ui/common/plot_data.h"
#include "ui/plots/figure.h"

#include <QImage>
#include <QJsonObject>

namespace tessera::ui {

/// The size of an exported figure, and of its type.
struct FigureFormat {
    enum class Unit { Millimetres, Inches, Pixels };

    QSizeF size{233, 146};
    Unit unit = Unit::Millimetres;
    double fontPoints = 9;

    /// What --figure-size takes after the numbers, in the order of Unit.
    static QStringList unitNames() { return {"mm", "in", "px"}; }

    /// Takes such as "85x60mm", and keeps the type's size. Throws InputError.
    void setSize(const QString& text);

    /// A pixel counts as 1/96 inch.
    QSizeF inches() const;

    /// Of a PNG: 300 to an inch, unless the size is in pixels.
    QSize pixels() const;

    /// Throws InputError if the figure or its type is too small or too large.
    void check() const;

    /// One that fails check() counts as absent.
    static std::optional<FigureFormat> fromJson(const QJsonValue& stored);
    QJsonObject toJson() const;
};

/// A view of a plot, with all of its data.
Figure figureOf(const PlotData& data, const QRectF& view);

/// What a PNG export holds, or the same in so many pixels.
QImage imageOf(const Figure& figure, const FigureFormat& format = {}, QSize pixels = {});

/// Throws InputError unless the name ends in .png, .svg, .pdf or .csv.
void checkPlotExtension(const QString& path);

/// Saves the picture, or for .csv the data, on any thread. The file appears whole or not at all.
void exportFigure(const Figure& figure, const QString& path, const FigureFormat& format = {},
                  const Progress& progress = {});

} // namespace tessera::ui
