#pragma once

#include "ui/common/plot_data.h"

namespace tessera {
class DeviceRegistry;
}

namespace tessera::ui {

enum class View { Table, Line, Scatter, Histogram, HeatMap, Surface, Plot };

/// What --view takes, in the order of View.
QStringList viewNames();

/// What a plot shows of a complex number.
enum class Part { Magnitude, Real, Imaginary, Phase };

struct ViewSettings {
    std::optional<View> view{}; // else one that suits the shape
    std::int64_t slice = 0;     // counts through the leading axes
    Part part = Part::Magnitude;
    int bins = 0;         // 0 suits the number of elements
    bool firstIsX = true; // of several rows or columns, where it can be
    int item = 0;         // of a result that is several arrays of unlike shapes
};

/// An array, made ready for one view.
struct Presentation {
    View view = View::Table;
    QString summary{};  // type, shape and range
    QString obstacle{}; // why this view has nothing to show
    HostArray table{};  // the slice, of at most two axes
    PlotData plot{};
    std::vector<PlotData> panels{}; // in place of the plot, of what a script drew

    // Which settings have a say.
    int items = 1;
    std::int64_t slices = 1;
    std::int64_t slice = 0;
    QString sliceIndex{}; // such as "[2, 0, :, :]"
    bool takesPart = false;
    QString firstAsX{}; // "row" or "column"
};

/// The view that suits an array's shape.
View viewFor(const HostArray& array);

/// Takes time in proportion to the array's size, so it belongs on a worker thread.
Presentation present(const HostArray& array, const QString& title, const ViewSettings& settings,
                     DeviceRegistry& devices, const Progress& progress = {});

} // namespace tessera::ui
