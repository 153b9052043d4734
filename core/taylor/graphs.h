#pragma once

#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/taylor/function_list.h"

namespace tessera {
class DeviceRegistry;
}

namespace tessera::taylor {

/// A function's series about a point, in one variable or in two.
struct LocalSeries {
    std::vector<double> point;
    std::vector<double> coefficients{}; // in the order of exponents(); none if there is no series
    std::string obstacle{};             // why there is none

    /// Of one variable: an estimate, infinity if the coefficients show no bound, or empty if they are
    /// unclear.
    std::optional<double> radius{};

    /// The powers of each variable in a coefficient.
    std::pair<int, int> powers(std::size_t index) const;

    /// How many coefficients reach up to an order.
    std::size_t countUpTo(int order) const;

    /// Whether the coefficient is no larger than what rounding the point does to it, as is sin(pi).
    bool isRoundingNoise(std::size_t index) const;

    /// The sum up to an order, in one variable and in two.
    std::complex<double> partialSum(int order, std::complex<double> z) const;
    double partialSum(int order, double x, double y) const;
};

/// Samples and expands a list of functions on the CPU. Errors are lang::ScriptErrors of the list's text.
class Graphs {
public:
    static constexpr int highestOrder = 30;
    static constexpr int highestOrderInThePlane = 12;

    Graphs(const FunctionList& list, const std::map<std::string, double>& parameters, DeviceRegistry& devices,
           const Progress& progress)
        : list_(list), parameters_(parameters), devices_(devices), progress_(progress)
    {
    }

    /// A function at real or complex places of shape (n,), or at pairs of shape (n, 2).
    HostArray values(std::size_t index, const HostArray& places) const;

    /// To at least `order`. If `thorough`, it goes far higher and estimates the radius. That kernel may be
    /// slow to compile, but then serves every order and point.
    LocalSeries series(std::size_t index, const std::vector<double>& point, int order, bool thorough) const;

private:
    HostArray run(std::size_t index, bool inThePlane, const std::string& use, const HostArray& given) const;

    const FunctionList& list_;
    const std::map<std::string, double>& parameters_;
    DeviceRegistry& devices_;
    const Progress& progress_;
};

/// The positions at which complex values on a grid peak sharply. The size of an analytic function has no
/// peak, so these are singularities.
std::vector<std::int64_t> peaksOf(std::span<const std::complex<double>> values, std::int64_t columns);

} // namespace tessera::taylor
