#pragma once

#include "core/base/progress.h"

#include <QString>

class QPainter;
class QRectF;

namespace tessera::ui {

class PlotStyles;

/// A view as it is exported. It owns all that it shows, and its functions run on any thread.
struct Figure {
    /// Dark on white. The painter's font is the window's, and the area is scaled so that this comes out in
    /// the size that the user asked for.
    using Paint = std::function<void(QPainter&, const QRectF& area)>;

    QString title;
    Paint paint;

    /// Writes what it shows as CSV.
    std::function<void(const std::filesystem::path&, const Progress&)> saveData;
};

/// A widget that shows a plot.
class FigureSource {
public:
    virtual ~FigureSource() = default;

    /// Throws tessera::Error if it shows nothing.
    virtual Figure figure() const = 0;
};

/// A widget that exports the plots inside it, and keeps their styles.
class PlotHost {
public:
    virtual ~PlotHost() = default;

    virtual void exportFigureWithDialog(const FigureSource* source) = 0;
    virtual PlotStyles& plotStyles() = 0;
};

} // namespace tessera::ui
