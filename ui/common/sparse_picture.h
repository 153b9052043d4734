#pragma once

#include "core/base/progress.h"
#include "core/sparse/matrix.h"
#include "ui/common/colour_map.h"

#include <QRectF>

class QImage;

namespace tessera::ui {

/// A sparse matrix as a plot shows it: entry (i, j) is a square around the point (j, i), coloured by log10 of
/// its magnitude. A stored zero is grey, fill-in is green, and a place without an entry is transparent.
class SparsePicture {
public:
    static constexpr QRgb fillColour = qRgb(60, 190, 140);

    /// Takes time in proportion to the entries, so make it in a job. `name` is what hovering calls the
    /// matrix. `filled` is empty, or says for each entry whether it is fill-in.
    SparsePicture(QString name, sparse::Matrix matrix, const Progress& progress = {},
                  std::vector<bool> filled = {});

    const sparse::Matrix& matrix() const { return matrix_; }
    const ColourScale& scale() const { return scale_; }
    bool isFill(std::size_t entry) const { return entry < filled_.size() && filled_[entry]; }

    /// What lies in a view. A pixel shows the largest entry that it covers, so none goes unseen, and fill-in
    /// only if it covers nothing else.
    QImage render(const QRectF& view, QSize pixels) const;

    /// The entry at a point, or else the nearest within reach; empty if there is none.
    QString describe(QPointF point, QSizeF reach) const;

private:
    /// The blocks of 2^shift rows and columns that have entries, each with the largest one's shade.
    struct Layer {
        int shift = 0;
        sparse::Pattern blocks{}; // the matrix's own pattern serves for a shift of 0
        std::vector<std::uint8_t> shades{};
    };

    void shadeEntries();
    const sparse::Pattern& patternOf(const Layer& layer) const;
    Layer halved(const Layer& layer) const;

    QString name_;
    sparse::Matrix matrix_;
    std::vector<bool> filled_;
    ColourScale scale_;
    std::vector<Layer> layers_; // ever coarser, so that a far view need not visit every entry
};

} // namespace tessera::ui
