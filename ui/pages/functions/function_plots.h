#pragma once

#include "ui/common/plot_data.h"
#include "ui/pages/functions/function_inputs.h"

namespace tessera {
class DeviceRegistry;
}

namespace tessera::ui {

/// Which part of the plane to sample, in the values that the axes show.
struct FunctionWindow {
    Limits x{}; // what is open follows `home`
    Limits y{};
    bool logX = false;

    bool operator==(const FunctionWindow&) const = default;
};

struct FunctionRequest {
    FunctionInputs inputs;
    FunctionWindow window{};

    /// The view before any zoom or limit. If it is empty, one is chosen to suit the functions.
    QRectF home{};

    /// As for taylor::Graphs::series().
    bool thorough = true;
};

struct FunctionPlot {
    PlotData plot;
    FunctionView view; // which differs from the wanted one if that cannot show two variables
    QRectF home{};
    QStringList names{}; // of the functions, as typed
    QStringList
        polynomials{}; // for each function, or the reason that it has none; empty for one that is not shown
    std::vector<std::string> letters{};
    bool twoVariables = false;
};

/// Samples the functions and their series for a view. Throws tessera::Error.
FunctionPlot plotFunctions(const FunctionRequest& request, DeviceRegistry& devices,
                           const Progress& progress = {});

} // namespace tessera::ui
