#pragma once

#include "core/base/progress.h"

#include <QString>

class QPainter;
class QRectF;

namespace tessera::ui {

/// A view as it is exported. It owns all that it shows.
struct Figure {
    QString title;

    /// Dark on white.
    std::function<void(QPainter&, const QRectF& area)> paint;

    /// Writes what it shows as CSV, on any thread.
    std::function<void(const std::filesystem::path&, const Progress&)> saveData;
};

/// A widget that shows a plot.
class FigureSource {
public:
    virtual ~FigureSource() = default;

    /// Throws tessera::Error if it shows nothing.
    virtual Figure figure() const = 0;
};

/// A widget that exports the plots inside it.
class FigureExporter {
public:
    virtual ~FigureExporter() = default;

    virtual void exportFigureWithDialog(const FigureSource* source) = 0;
};

} // namespace tessera::ui
