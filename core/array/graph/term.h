#pragma once

#include "core/base/host_array.h"
#include "core/series/quantity.h"

#include <functional>

namespace tessera::array {

class TermWriter;

/// One element of an array inside taylor. Its operators add to the graph of a series. Integers are reals
/// there, and a bool is 0 or 1.
struct Term {
    TermWriter* writer = nullptr;
    series::Quantity real{};
    std::optional<series::Quantity> imag{}; // if complex

    Term realPart() const { return {writer, real}; }
    Term imagPart() const { return imag ? Term{writer, *imag} : like(0); }
    Term like(double x) const;
    bool dependsOnU() const;

    /// Its value, if that is one real number for the whole batch.
    std::optional<double> fixed() const;
};

using Terms = std::vector<Term>;

struct TermArray {
    Shape shape;
    Terms elements; // in row-major order
};

/// Owns the graph that terms add to.
class TermWriter {
public:
    TermWriter() = default;
    TermWriter(const TermWriter&) = delete;
    TermWriter& operator=(const TermWriter&) = delete;

    series::Graph graph;
    series::QuantityAlgebra algebra{graph};

    Term of(series::NodeId node) { return {this, {node}}; }
    Term constant(double x) { return of(graph.constant(x)); }

    /// Counts an array towards the limits on a series' work. Throws LimitError.
    void charge(const Shape& shape);

private:
    std::size_t charged_ = 0;
};

Term operator+(const Term& x, const Term& y);
Term operator-(const Term& x, const Term& y);
Term operator*(const Term& x, const Term& y);
Term operator/(const Term& x, const Term& y);
Term operator-(const Term& x);
Term complexOf(const Term& real, const Term& imag);
Term magnitude(const Term& x);
Term power(const Term& x, const Term& y);

/// One of the IR's real functions. Throws InputError for a complex term, unless it is Exp.
Term function(kernel::Op op, const Term& x);

// These are decided by the values at the point.
Term less(const Term& x, const Term& y);
Term lessEqual(const Term& x, const Term& y);
Term equal(const Term& x, const Term& y);
Term floor(const Term& x);
Term select(const Term& condition, const Term& x, const Term& y);

/// Of an n by n matrix given row by row.
Term determinant(const Terms& entries, int n);

/// Whether x is the smaller in size, where either answer would be right.
Term seemsSmaller(const Term& x, const Term& y);

/// Where an array of shape `own` has the element that lies at a position once it is broadcast to `whole`.
std::int64_t broadcastPosition(std::int64_t position, const Shape& whole, const Shape& own);

/// The function of the operands' elements at each place of `shape`, to which they broadcast.
Terms mapTerms(const std::vector<TermArray>& operands, const Shape& shape,
               const std::function<Term(const Terms&)>& function);

/// The results for each part of x that spans its last `axes` axes, one after another.
Terms forEachPart(const TermArray& x, int axes, const std::function<Terms(Terms)>& function);

} // namespace tessera::array
