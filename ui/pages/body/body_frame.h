#pragma once

#include "ui/pages/body/body_light.h"
#include "ui/pages/body/body_result.h"

#include <QColor>
#include <QImage>

class QPalette;

namespace tessera::ui {

/// The colours of a body's picture, all derived from a palette.
struct BodyInks {
    explicit BodyInks(const QPalette& palette);

    QColor paper;
    QColor text;
    QColor plain;
    QColor section;
    QColor accent;
    QColor open;
    QColor flat;
    QColor glass;

    bool operator==(const BodyInks&) const = default;
};

/// All that decides one picture of a body. Any thread can draw it.
struct BodyFrame {
    SharedBody result;
    BodyDisplay display;
    BodyInks inks;
    QSizeF size;
    double sharpness = 1; // pixels to each unit of the size
    bool moving = false;  // so speed matters more than detail

    const BodyScene& scene() const { return result->loaded->scene; }
    const BodyScene::Shapes& shapes() const
    {
        return moving && scene().coarse ? *scene().coarse : scene().fine;
    }
    Orbit orbit() const { return display.orbit.value_or(scene().home); }
    QSize pixels() const { return (size * sharpness).toSize(); }

    /// The result must have colours.
    ColourScale scale() const;
    QRgb colourOf(std::uint32_t simplex) const;

    /// The centroid, and the ellipsoid's semi-axes that have a length, among the scene's coordinates. Past
    /// three dimensions there are no semi-axes.
    QVector3D centroid() const;
    std::vector<QVector3D> semiAxes() const;

    /// Nothing unless the ellipsoid is shown, and has a volume.
    std::optional<Glass> glass() const;

    /// The step along the line of sight from a point to the cut's plane, for each unit of its height over
    /// that.
    QVector3D stepToCut() const;

    /// Through a cut, the backs of a solid's facets show just where the plane is inside it.
    bool paintsBacksAsSection() const { return scene().solid && display.cut.axis >= 0; }

    bool operator==(const BodyFrame&) const = default;
};

/// The facets on a clear background, through a depth buffer in memory.
QImage rasterise(const BodyFrame& frame, const Progress& progress);

/// Adds curves, open edges and flat simplices, which show through the facets.
void paintStrokes(QImage& image, const BodyFrame& frame, const Progress& progress);

} // namespace tessera::ui
