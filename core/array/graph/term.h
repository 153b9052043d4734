#pragma once

#include "core/base/host_array.h"
#include "core/series/quantity.h"

#include <functional>

namespace tessera::series {
struct Problem;
struct Stage;
} // namespace tessera::series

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
    /// For series in so many variables, to this order.
    TermWriter(int inVariables, int toOrder) : variables(inVariables), order(toOrder) {}
    TermWriter(const TermWriter&) = delete;
    TermWriter& operator=(const TermWriter&) = delete;

    series::Graph graph;
    series::QuantityAlgebra algebra{graph};
    int variables;
    int order;
    bool inOneKernel = false; // what is being written can hold no stage

    Term of(series::NodeId node) { return {this, {node}}; }
    Term constant(double x) { return of(graph.constant(x)); }

    /// Counts an array towards the limits on a series' work. Throws LimitError.
    void charge(const Shape& shape);

    bool canStage() const { return !inOneKernel && !graph.isInLoop(); }

    /// Gives the stage's outputs, which are series or else plain numbers. Throws InputError unless
    /// canStage().
    Terms addStage(series::Stage stage, const Terms& inputs, bool areSeries);

    /// Ends the writing: the problem gets the graph, its stages and these results.
    void finish(series::Problem& problem, const Terms& results);

private:
    std::size_t charged_ = 0;
    std::vector<std::shared_ptr<const series::Stage>> stages_;
    int outputs_ = 0;
};

Term operator+(const Term& x, const Term& y);
Term operator-(const Term& x, const Term& y);
Term operator*(const Term& x, const Term& y);
Term operator/(const Term& x, const Term& y);
Term operator-(const Term& x);
Term complexOf(const Term& real, const Term& imag);
Term magnitude(const Term& x);
Term power(const Term& x, const Term& y);

/// The angle of the point (x, y), from -pi to pi.
Term angleOf(const Term& y, const Term& x);

/// One of the IR's real functions, or its principal complex form.
Term function(kernel::Op op, const Term& x);

// These are decided by the values at the point.
Term less(const Term& x, const Term& y);
Term lessEqual(const Term& x, const Term& y);
Term equal(const Term& x, const Term& y);
Term floor(const Term& x);
Term atPoint(const Term& x);
Term select(const Term& condition, const Term& x, const Term& y);

/// The nodes of real terms.
std::vector<series::NodeId> nodesOf(const Terms& terms);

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
