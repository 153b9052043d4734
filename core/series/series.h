#pragma once

#include "core/series/parts.h"

namespace tessera::series {

/// Parts by degree. Those past the end are zero.
using Polynomial = std::vector<Part>;

inline Part partOf(const Polynomial& a, int degree)
{
    return degree < std::ssize(a) ? a[degree] : Part{};
}

/// A truncated series. With a direction, it is a series in that one linear form, and each part is a number.
struct Series {
    Polynomial parts;
    Part direction{};

    bool constant() const { return parts.size() <= 1; }
};

/// Sums and products of series up to an order. Series in one linear form stay so for as long as they can.
class SeriesAlgebra {
public:
    SeriesAlgebra(PartAlgebra& parts, int order);

    PartAlgebra& parts() { return parts_; }
    Estimates& numbers() { return parts_.numbers(); }
    int order() const { return order_; }

    Series constant(const Estimate& x) { return make({parts_.scalar(x)}, {}); }
    Series variable(int index, const Estimate& at);
    Estimate constantTerm(const Polynomial& a) { return parts_.valueOf(partOf(a, 0)); }
    Polynomial withConstant(Polynomial a, const Estimate& c0);

    /// The series with these parts, in the linear form `direction` if there is one.
    Series make(Polynomial parts, const Part& direction);

    /// Rewrites the series so that their parts can be combined, and returns their common direction, if any.
    Part align(std::span<Series> series, bool multiplying = false);

    /// A linear series as one in its own direction, ready for a function of it. Any other is unchanged.
    Series alongOneForm(const Series& a);

    /// The parts in all variables.
    Polynomial spread(const Series& a);

    /// weight * a * b, where the weight is known.
    struct Product {
        Estimate weight;
        const Polynomial& a;
        const Polynomial& b;
    };

    /// The parts of a sum of products from degree `lowest` on. In a long `chain` of sums, the constant and
    /// linear terms do without bounds of their own.
    Polynomial sum(const std::vector<Product>& products, int lowest = 0, bool chain = false);

    const Polynomial& one() const { return one_; }

    /// a + sign * b
    Series add(const Series& a, const Series& b, double sign = 1);
    Series multiply(const Series& a, const Series& b);

    /// What is made between these two exists only within a loop of the kernel, and is then forgotten.
    void enterLoop() { beforeLoops_.push_back(made_); }
    void leaveLoop();

private:
    struct Made {
        std::map<std::shared_ptr<BoundedData>, Polynomial> powers; // of each direction
        std::map<std::shared_ptr<BoundedData>, std::pair<Estimate, Part>>
            unitForms; // a length and a direction
    };

    PartAlgebra& parts_;
    int order_;
    bool scalesDirections_;
    Polynomial one_;
    Made made_;
    std::vector<Made> beforeLoops_;
};

} // namespace tessera::series
