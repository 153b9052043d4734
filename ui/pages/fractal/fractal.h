#pragma once

#include "core/script/script.h"
#include "ui/common/plot_data.h"

#include <QImage>

namespace tessera::ui {

/// A part of the complex plane, seen through a grid of pixels.
struct Viewport {
    QPointF centre;
    double span = 1; // of the shorter side
    QSize pixels{};

    double pixelSize() const { return span / std::min(pixels.width(), pixels.height()); }

    /// Positions count pixels from the top left corner.
    QPointF pointAt(QPointF position) const;
    QPointF positionOf(QPointF point) const;

    /// That tell neighbouring pixels apart.
    int decimals() const;

    /// Whether rounding would make neighbouring pixels the same number.
    bool outruns(Type precision) const;

    bool operator==(const Viewport& other) const;
};

/// All but the place and the viewport that a picture depends on.
struct FractalSettings {
    QString script;
    int iterations = 256;
    std::map<std::string, double> sliders{};
    QString device = QStringLiteral("auto");
    Type precision = Type::F64;

    bool operator==(const FractalSettings&) const = default;
};

struct FractalRequest {
    FractalSettings settings;
    std::optional<std::complex<double>> julia{}; // the point whose Julia set it is; else the Mandelbrot set
    Viewport viewport{};

    bool operator==(const FractalRequest&) const = default;
};

struct FractalFrame {
    FractalRequest request;
    int coarseness = 1;     // the side of one sample, in pixels
    array::Outcome outcome; // its value has the escape counts
    QImage levels;          // positions in a colour map
    double seconds = 0;     // without compiling

    /// Nothing for a point outside the frame.
    std::optional<double> countAt(QPointF point) const;

    QImage picture(const ColourMap& map) const;

    /// The frame with axes and a colour bar.
    PlotData plot(const ColourMap& map) const;
};

FractalFrame renderFrame(const FractalRequest& request, int coarseness, DeviceRegistry& devices,
                         const Progress& progress = {});

/// The viewport at a share of the way from one to another, with the zoom at an even pace.
Viewport onTheWay(const Viewport& from, const Viewport& to, double share);

constexpr int largestPicture = 32'768; // pixels along a side

/// Computes a PNG a tile at a time, and holds only a byte for each pixel. It appears whole or not at all.
void savePicture(const FractalRequest& request, const ColourMap& map, const std::filesystem::path& path,
                 DeviceRegistry& devices, const Progress& progress = {});

/// The script after two lines that make its x and y, and the numbers that it is given.
QString standaloneScript(const FractalRequest& request);
std::map<std::string, double> parametersOf(const FractalRequest& request);

/// Such as "-0.75 + 0.10i".
QString pointText(QPointF point, int decimals);

} // namespace tessera::ui
