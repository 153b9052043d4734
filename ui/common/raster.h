#pragma once

#include "core/base/host_array.h"
#include "ui/common/colour_map.h"

#include <QRectF>

class QImage;

namespace tessera::ui {

class SparsePicture;

/// A matrix that a plot shows as coloured cells, with its first row on top.
struct Raster {
    HostArray values;    // real, of shape (rows, columns), or (rows, columns, 3 or 4) for a colour image
    ColourScale scale{}; // of a colour image only the range counts: no light to full light
    QPointF corner{-0.5, -0.5}; // the outer one of element [0, 0], in the plot's coordinates
    QSizeF cell{1, 1};          // y rises upwards if the height is negative
    std::shared_ptr<const SparsePicture> entries{}; // in place of values, with the usual corner and cell

    std::int64_t rows() const;
    std::int64_t columns() const;
    bool inColour() const { return values.rank() == 3; }

    QRectF extent() const;

    QPointF centreOf(std::int64_t row, std::int64_t column) const
    {
        return corner + QPointF((column + 0.5) * cell.width(), (row + 0.5) * cell.height());
    }

    /// What lies in a view, which takes as long for a huge matrix as for a small one.
    QImage render(const QRectF& view, QSize pixels) const;

    /// The index and value of the element at a point; empty outside. A sparse matrix also answers for an
    /// entry that is within reach.
    QString describe(QPointF point, QSizeF reach = {0, 0}) const;
};

} // namespace tessera::ui
