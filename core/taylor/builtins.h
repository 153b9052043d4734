#pragma once

#include "core/lang/domain.h"
#include "core/taylor/tensor.h"

namespace tessera::taylor {

/// The functions that formulas can call, and the array operations behind them.
class Builtins {
public:
    Builtins(Graph& graph, int dimension) : graph_(graph), algebra_(graph), dimension_(dimension) {}

    static const std::vector<std::string>& names();

    Tensor call(const std::string& name, const lang::Arguments<Tensor>& arguments);

    Tensor elementwise(kernel::Op op, const Tensor& x);
    Tensor elementwise(kernel::Op op, const Tensor& a, const Tensor& b);
    Tensor dot(const Tensor& a, const Tensor& b);

    /// A value that is the same for every simplex and every u.
    double fixedNumber(const Quantity& x) const;
    std::int64_t integer(const Quantity& x) const;
    std::int64_t integer(const Tensor& x) const;

    /// Counts elements towards the limit on a formula's work.
    void charge(std::size_t elements);

private:
    struct Function;
    using Values = std::vector<Tensor>;
    static const std::vector<Function>& functions();

    Tensor reduce(kernel::Op op, const Values& arguments);
    Tensor mean(const Values& arguments);
    Tensor norm(const Values& arguments);
    Tensor cross(const Tensor& a, const Tensor& b);
    Tensor determinant(const Tensor& x);
    Tensor mgf(const Tensor& w);
    Tensor filled(const Tensor& shape, double x);
    Tensor identity(std::int64_t n);
    Tensor arange(const Values& arguments);

    Graph& graph_;
    QuantityAlgebra algebra_;
    int dimension_;
    std::size_t charged_ = 0;
};

/// The length of the first axis.
std::int64_t lengthOf(const Tensor& x);

} // namespace tessera::taylor
