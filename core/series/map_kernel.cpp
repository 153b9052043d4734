// A polynomial of series goes by Horner's rule: H(m) = c[m] + sum_j d[j] H(m x[j]), over the variables j from
// m's last on. The series d have no constant term, so H(m) is needed only up to the order less m's degree.
//
// Its roundings are bounded by the same polynomial with the coefficients' sizes, of series in one variable
// that hold the norms of d's parts. For an inverse G, that bounds R in F(G) = y + R, and G is then off by G'
// R.

#include "core/series/map_kernel.h"

#include "core/kernel/number.h"
#include "core/series/verdict.h"

#include <cmath>

namespace tessera::series {
namespace {

using kernel::Number;

class MapWriter {
public:
    MapWriter(const Problem& problem, const PlannerSettings& settings, Layout layout,
              const Progress& progress)
        : problem_(problem), inverts_(problem.graph[0].kind == Node::Kind::Inverse),
          inputs_(problem.graph[0].index), outputs_(problem.graph[0].degree), order_(problem.order),
          degrees_(order_ + 1), outerSize_(seriesSize(inputs_, order_)),
          size_(seriesSize(problem.variables, order_)), b_(settings.arithmetic.real),
          s_(b_, settings.arithmetic), n_(b_, s_.real()),
          parts_(s_, problem.variables, settings.budget, false, progress), tree_(hornerTree(inputs_, order_))
    {
        b_.formTeam(layout.team);
    }

    Plan run() &&
    {
        parts_.allow(limits::mapMultiplyAdds);
        Plan plan;
        plan.real = s_.real();
        plan.width = outputs_ * size_;
        plan.columns = problem_.columns;
        const kernel::BufferId columns = b_.input("parameters", plan.real, plan.columns);
        const kernel::BufferId output = b_.output("coefficients", plan.real, plan.width);
        b_.allocateScratch(plan.columns);
        results_ = b_.allocateScratch(plan.width);
        inner_ = inverts_ ? results_ : std::int64_t{outputs_} * outerSize_;
        vouched_ = n_.of(s_.condition(s_.arithmetic().wide ? hasFusedMultiplyAdd(s_) : 1));
        n_.share(n_.index(plan.columns), [&](Number k) { n_.set(0, k, n_.of(b_.loadRow(columns, k))); });

        const std::int64_t errors = inverts_ ? invert() : compose();
        if (outputs_ > 1 && !s_.arithmetic().wide)
            excuseZeros(errors);
        b_.storeScratchRow(output, results_);
        Number status = n_.index(0);
        for (int i = 0; i < outputs_; ++i) {
            BoundedRow row{{{}, results_ + std::int64_t{i} * size_}, {}};
            for (int k = 0; k <= order_; ++k)
                row.errors.push_back(Scalars::varying(n_.get(errors + i * degrees_ + k)));
            status = larger(status, n_.of(doubtfulDegrees(s_, row, problem_.variables, order_)));
        }
        b_.storeRow(b_.output("status", Type::I32, 1), {select(vouched_, status, n_.index(order_ + 1))});
        parts_.finish();
        s_.finish();
        plan.work = parts_.work() + plan.columns + plan.width;
        plan.kernel = std::move(b_).finish();
        return plan;
    }

private:
    using Horner = std::vector<std::vector<PlainPart>>; // for each node of the tree, its parts so far

    std::int64_t startOf(int series, int degree) const
    {
        return std::int64_t{series} * size_ + seriesSize(problem_.variables, degree - 1);
    }

    void takeInner(int degree)
    {
        innerParts_.resize(inputs_, std::vector<PlainPart>(1));
        for (int j = 0; j < inputs_; ++j)
            innerParts_[j].push_back(parts_.stored(degree, inner_ + startOf(j, degree)));
    }

    // An inverse leaves out the constant and the linear terms, so a degree needs only G's lower ones.
    void extend(Horner& horner, int output, int node, int degree)
    {
        const HornerNode& own = tree_[node];
        std::vector<PlainPart>& parts = horner[node];
        if (parts.empty())
            parts.push_back(inverts_ && own.degree < 2
                                ? PlainPart{}
                                : parts_.stored(0, std::int64_t{output} * outerSize_ + own.column));
        if (degree == 0)
            return;
        for (const int child : own.children)
            extend(horner, output, child, degree - 1);
        for (auto k = static_cast<int>(parts.size()); k <= degree; ++k) {
            std::vector<PlainTerm> terms;
            for (const int child : own.children)
                for (int q = k; q > 0; --q)
                    if (const PlainPart& factor = horner[child][k - q])
                        terms.push_back({1, factor, innerParts_[tree_[child].variable][q]});
            parts.push_back(parts_.sum(terms));
        }
    }

    // These two give where the bounds on the errors are, by output and degree.
    std::int64_t compose()
    {
        for (int degree = 1; degree <= order_; ++degree)
            takeInner(degree);
        for (int i = 0; i < outputs_; ++i) {
            Horner horner(tree_.size());
            extend(horner, i, 0, order_);
            for (int degree = 0; degree <= order_; ++degree)
                parts_.store(horner[0][degree], degree, results_ + startOf(i, degree));
        }
        parts_.flush();
        return roundingsOf(majorants());
    }

    // F(G) = A G + N(G) = y, so G = B y in degree 1 and -B N(G) past it, where B inverts A.
    std::int64_t invert()
    {
        invertLinearPart();
        const std::int64_t negated = b_.allocateScratch(std::int64_t{inputs_} * inputs_);
        overMatrix([&](Number i, Number j) { n_.set(negated, i * inputs_ + j, inverseAt(i, j) * -1); });
        std::vector<Horner> horners(outputs_, Horner(tree_.size()));
        for (int degree = 2; degree <= order_; ++degree) {
            takeInner(degree - 1);
            for (int l = 0; l < outputs_; ++l)
                extend(horners[l], l, 0, degree);
            for (int i = 0; i < outputs_; ++i) {
                std::vector<PlainTerm> terms;
                terms.reserve(outputs_);
                for (int l = 0; l < outputs_; ++l)
                    terms.push_back({1, parts_.stored(0, negated + std::int64_t{i} * inputs_ + l),
                                     horners[l][0][degree]});
                parts_.store(parts_.sum(terms), degree, results_ + startOf(i, degree));
            }
        }
        parts_.flush();
        return throughSlopes(residuals());
    }

    void overMatrix(const std::function<void(Number i, Number j)>& body)
    {
        n_.repeat(n_.index(outputs_),
                  [&](Number i) { n_.repeat(n_.index(inputs_), [&](Number j) { body(i, j); }); });
    }

    Number linearAt(Number i, Number j) { return n_.get(1, i * size_ + j); }
    Number inverseAt(Number i, Number j) { return n_.get(results_ + 1, i * size_ + j); }

    Number sumOver(Number count, const std::function<Number(Number)>& term)
    {
        return n_.fold(count, {n_.real(0)},
                       [&](Number k, const auto& sum) { return std::vector{sum[0] + term(k)}; })[0];
    }

    std::int64_t cleared(int size)
    {
        const std::int64_t offset = b_.allocateScratch(size);
        n_.share(n_.index(size), [&](Number k) { n_.set(offset, k, n_.real(0)); });
        return offset;
    }

    // Gauss and Jordan's elimination of A beside the identity. Each row with a better pivot is swapped in.
    void invertLinearPart()
    {
        const int width = 2 * inputs_;
        const std::int64_t both = b_.allocateScratch(std::int64_t{inputs_} * width);
        const auto at = [&](Number i, Number j) { return n_.get(both, i * width + j); };
        const auto overRow = [&](const std::function<void(Number)>& body) {
            n_.repeat(n_.index(width), body);
        };
        overMatrix([&](Number i, Number j) {
            n_.set(both, i * width + j, linearAt(i, j));
            n_.set(both + inputs_, i * width + j, equals(i, j).as(s_.real()));
        });
        n_.repeat(n_.index(inputs_), [&](Number k) {
            n_.repeat(inputs_ - 1 - k, [&](Number below) {
                const Number i = k + below + 1;
                const Number better = abs(at(k, k)) < abs(at(i, k));
                overRow([&](Number j) {
                    const Number upper = at(k, j);
                    const Number lower = at(i, j);
                    n_.set(both, k * width + j, select(better, lower, upper));
                    n_.set(both, i * width + j, select(better, upper, lower));
                });
            });
            const Number pivot = at(k, k);
            overRow([&](Number j) { n_.set(both, k * width + j, at(k, j) / pivot); });
            n_.repeat(n_.index(inputs_), [&](Number i) {
                const Number factor = select(equals(i, k), n_.real(0), at(i, k));
                overRow([&](Number j) { n_.set(both, i * width + j, at(i, j) - factor * at(k, j)); });
            });
        });
        overMatrix([&](Number i, Number j) {
            n_.set(results_, i * size_, n_.real(0));
            n_.set(results_ + 1, i * size_ + j, at(i, j + inputs_));
        });
    }

    kernel::BufferId tableOf(const char* name, const std::vector<std::int32_t>& contents)
    {
        const kernel::BufferId table = b_.table(name, Type::I32);
        b_.fillTable<std::int32_t>(table, contents);
        return table;
    }

    // Visits each coefficient of an inner series, with its degree.
    void overCoefficients(const std::function<void(Number column, Number degree)>& body)
    {
        std::vector<std::int32_t> degrees;
        for (int k = 0; k <= order_; ++k)
            degrees.insert(degrees.end(), partSize(problem_.variables, k), k);
        const kernel::BufferId table = tableOf("degrees", degrees);
        n_.repeat(n_.index(size_ - 1), [&](Number k) { body(k + 1, n_.of(b_.load(table, k, 1))); });
    }

    void addTo(std::int64_t offset, Number at, Number x) { n_.set(offset, at, n_.get(offset, at) + x); }

    // By output and degree, the sizes of all the terms. A last row has those for coefficients of 1.
    std::int64_t majorants()
    {
        const std::int64_t norms = cleared(inputs_ * degrees_);
        overCoefficients([&](Number column, Number degree) {
            n_.repeat(n_.index(inputs_), [&](Number j) {
                addTo(norms, j * degrees_ + degree, abs(n_.get(inner_, j * size_ + column)));
            });
        });
        std::vector<std::int32_t> nodes;
        for (const HornerNode& node : tree_)
            nodes.insert(nodes.end(), {node.column, node.degree, node.variable});
        const kernel::BufferId table = tableOf("monomials", nodes);
        const std::int64_t sums = cleared((outputs_ + 1) * degrees_);
        const std::int64_t path = cleared(degrees_ * degrees_); // the monomials from the tree's root down
        n_.set(path, n_.real(1));
        n_.repeat(n_.index(std::ssize(tree_) - 1), [&](Number k) {
            const auto field = [&](int which) { return n_.of(b_.load(table, k * 3, 3 + which)); };
            const Number depth = field(1);
            const Number counts = (inverts_ - depth < 0).as(s_.real());
            n_.repeat(degrees_ - depth, [&](Number above) {
                const Number degree = depth + above;
                const Number power = sumOver(above + 1, [&](Number q) {
                    return n_.get(norms + 1, field(2) * degrees_ + q) *
                           n_.get(path, (depth - 1) * degrees_ + degree - 1 - q);
                });
                n_.set(path, depth * degrees_ + degree, power);
                addTo(sums + std::int64_t{outputs_} * degrees_, degree, power);
                const Number counted = power * counts;
                n_.repeat(n_.index(outputs_), [&](Number i) {
                    addTo(sums, i * degrees_ + degree, abs(n_.get(0, i * outerSize_ + field(0))) * counted);
                });
            });
        });
        return sums;
    }

    // A term of degree k passes through k sums, of which n roundings count as the root of n.
    std::int64_t roundingsOf(std::int64_t sizes)
    {
        const std::int64_t errors = b_.allocateScratch(std::int64_t{outputs_} * degrees_);
        for (int k = 0; k <= order_; ++k) {
            const double roundings = k + std::sqrt(1.0 * k * inputs_ * seriesSize(problem_.variables, k / 2));
            const Number lost =
                (n_.get(sizes + std::int64_t{outputs_} * degrees_ + k) + 1) * s_.arithmetic().underflow();
            n_.repeat(n_.index(outputs_), [&](Number i) {
                const Number size = n_.get(sizes + k, i * degrees_);
                n_.set(errors + k, i * degrees_, size * roundings + select(0 < size, lost, size));
            });
        }
        return errors;
    }

    // R also holds (I - A B) times y and N(G).
    std::int64_t residuals()
    {
        const std::int64_t sizes = majorants();
        const std::int64_t bounds = roundingsOf(sizes);
        const std::int64_t tally = cleared(2); // the matrix's sensitivity, and the sum of |I - A B|
        n_.repeat(n_.index(outputs_), [&](Number l) { n_.set(sizes + 1, l * degrees_, n_.real(1)); });
        overMatrix([&](Number j, Number l) {
            const auto term = [&](Number k) { return linearAt(j, k) * inverseAt(k, l); };
            const Number diagonal = equals(j, l).as(s_.real());
            const Number terms = sumOver(n_.index(inputs_), [&](Number k) { return abs(term(k)); });
            const Number miss =
                abs(sumOver(n_.index(inputs_), term) - diagonal) * (1 / s_.arithmetic().unit()) +
                terms * (2 + 2 * std::sqrt(inputs_));
            addTo(tally, n_.index(0), terms * diagonal);
            addTo(tally + 1, n_.index(0), miss);
            n_.repeat(n_.index(degrees_), [&](Number k) {
                addTo(bounds, j * degrees_ + k, miss * n_.get(sizes, l * degrees_ + k));
            });
        });
        constexpr double firstOrder = 0x1p-10;
        vouched_ = vouched_ & (n_.get(tally) < singularSensitivity(problem_.precision) / 2) &
                   (n_.get(tally + 1) < firstOrder / s_.arithmetic().unit());
        return bounds;
    }

    // The norms of G' R.
    std::int64_t throughSlopes(std::int64_t residuals)
    {
        std::vector<std::int32_t> all;
        for (const std::vector<int>& powers : exponents(inputs_, order_))
            all.insert(all.end(), powers.begin(), powers.end());
        const kernel::BufferId table = tableOf("powers", all);
        const std::int64_t slopes = cleared(outputs_ * inputs_ * degrees_);
        overCoefficients([&](Number column, Number degree) {
            overMatrix([&](Number i, Number j) {
                const Number power = n_.of(b_.load(table, column * inputs_ + j)).as(s_.real());
                addTo(slopes, (i * inputs_ + j) * degrees_ + degree - 1,
                      power * abs(n_.get(results_, i * size_ + column)));
            });
        });
        const std::int64_t errors = cleared(outputs_ * degrees_);
        overMatrix([&](Number i, Number j) {
            n_.repeat(n_.index(degrees_), [&](Number degree) {
                addTo(errors, i * degrees_ + degree, sumOver(degree, [&](Number k) {
                          return n_.get(slopes, (i * inputs_ + j) * degrees_ + k) *
                                 n_.get(residuals, j * degrees_ + degree - k);
                      }));
            });
        });
        return errors;
    }

    // A degree of one component may cancel to less than the roundings of its terms, as where that component
    // is a polynomial. It has no scale of its own, so it takes that of the same degree in the others, in its
    // own units.
    void excuseZeros(std::int64_t errors)
    {
        const std::int64_t own = cleared(outputs_ * degrees_);
        const std::int64_t ofAll = cleared(degrees_);
        overCoefficients([&](Number column, Number degree) {
            n_.repeat(n_.index(outputs_), [&](Number i) {
                const Number size = abs(n_.get(results_, i * size_ + column));
                n_.set(own, i * degrees_ + degree, larger(n_.get(own, i * degrees_ + degree), size));
                n_.set(ofAll, degree, larger(n_.get(ofAll, degree), size));
            });
        });
        n_.repeat(n_.index(outputs_), [&](Number i) {
            const Number units = n_.fold(n_.index(degrees_), {n_.real(0)}, [&](Number k, const auto& most) {
                return std::vector{larger(most[0], n_.get(own, i * degrees_ + k) / n_.get(ofAll, k))};
            })[0];
            n_.repeat(n_.index(degrees_), [&](Number k) {
                const Number error = n_.get(errors, i * degrees_ + k);
                const Number vanishes = n_.get(own, i * degrees_ + k) < error * s_.arithmetic().unit();
                const Number within = error < n_.get(ofAll, k) * units * (toleranceOf(s_.arithmetic()) / 2);
                n_.set(errors, i * degrees_ + k, select(vanishes & within, n_.real(0), error));
            });
        });
    }

    const Problem& problem_;
    bool inverts_;
    int inputs_;
    int outputs_;
    int order_;
    int degrees_;
    int outerSize_; // coefficients of a series; the outer ones lie first in scratch
    int size_;
    kernel::Builder b_;
    Scalars s_;
    kernel::Numbers n_;
    PlainParts parts_;
    std::vector<HornerNode> tree_;
    std::vector<std::vector<PlainPart>> innerParts_; // by series and degree
    std::int64_t inner_ = 0;
    std::int64_t results_ = 0;
    Number vouched_;
};

Problem mapProblem(Node::Kind kind, int outputs, int inputs, Problem problem, const lang::Origin& origin)
{
    problem.graph.locate(origin);
    const NodeId map = problem.graph.map(kind, inputs, outputs);
    for (int i = 0; i < outputs; ++i)
        problem.results.push_back(problem.graph.combine(Node::Kind::Result, {map}, i));
    return problem;
}

} // namespace

Problem compositionProblem(int outputs, int inputs, int variables, int order, const lang::Origin& origin)
{
    const int columns = outputs * seriesSize(inputs, order) + inputs * seriesSize(variables, order);
    return mapProblem(Node::Kind::Composed, outputs, inputs,
                      {.variables = variables, .order = order, .columns = columns}, origin);
}

Problem inversionProblem(int variables, int order, const lang::Origin& origin)
{
    const int columns = variables * seriesSize(variables, order);
    return mapProblem(Node::Kind::Inverse, variables, variables,
                      {.variables = variables, .order = order, .columns = columns}, origin);
}

bool isMapProblem(const Problem& problem)
{
    const Node::Kind first = problem.graph[0].kind;
    return first == Node::Kind::Composed || first == Node::Kind::Inverse;
}

Plan planMapKernel(const Problem& problem, const PlannerSettings& settings, Layout layout,
                   const Progress& progress)
{
    return MapWriter(problem, settings, layout, progress).run();
}

} // namespace tessera::series
