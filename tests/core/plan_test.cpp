// Every device runs the same plan, so their agreeing says nothing about it. Here plans for seeded random
// formulas are set against plain series arithmetic, under budgets that unroll all, some or none of them.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/bench/plain_series.h"
#include "core/kernel/interpreter.h"
#include "core/taylor/formula.h"

#include <fmt/format.h>

#include <random>

namespace plan_test {

using namespace tessera;

namespace {

constexpr double parameter = 0.75;

struct Sample {
    std::string text;
    std::vector<double> series;
};

// Leaves that are sparse, equal for all simplices, linear or dense, so that every rule meets every other.
class Sampler {
    std::mt19937 random_;

public:
    const int dimension;
    const int order;
    SimplexSet simplex;

    explicit Sampler(unsigned seed)
        : random_(seed), dimension(1 + pick(5)), order(pick(dimension < 3 ? 18 : 10 - dimension)),
          simplex(randomSimplices({dimension + 1, dimension}, 1, seed * 7919 + 1)), s_(dimension, order)
    {
    }

    Sample formula(int depth)
    {
        if (depth == 0)
            return leaf();
        const Sample a = formula(depth - 1);
        const Sample b = formula(pick(depth));
        const auto text = [&](const char* form) { return fmt::format(fmt::runtime(form), a.text, b.text); };
        const auto positive = [&](const Sample& x) { return s_.add(s_.constant(2), s_.sin(x.series)); };
        switch (pick(9)) {
        case 0: return {text("({} + {})"), s_.add(a.series, b.series)};
        case 1: return {text("({} - {})"), s_.add(a.series, b.series, -1)};
        case 2: return {text("({} * {})"), s_.multiply(a.series, b.series)};
        case 3: return {text("({})^2"), s_.multiply(a.series, a.series)};
        case 4: return {text("({} / (2 + sin({})))"), s_.divide(a.series, positive(b))};
        case 5: return {text("({} / mgf(u))"), s_.divide(a.series, mgf())};
        case 6: return {text("exp(sin({}))"), s_.exp(s_.sin(a.series))};
        case 7: return {text("log(mgf(u) * (2 + sin({})))"), s_.log(s_.multiply(mgf(), positive(a)))};
        default: return {text("sqrt(2 + sin({}))"), s_.sqrt(positive(a))};
        }
    }

private:
    int pick(int count) { return static_cast<int>(random_() % count); }
    std::vector<double> mgf() const { return s_.mgf(simplex.coordinates); }

    Sample leaf()
    {
        const int axis = pick(dimension);
        const int vertex = pick(2);
        std::vector<double> unit(dimension);
        unit[axis] = 1;
        const auto u = s_.linear(unit);
        const auto v = std::span(simplex.coordinates).subspan(vertex * dimension, dimension);
        switch (pick(8)) {
        case 0: return {fmt::format("u[{}]", axis), u};
        case 1: return {fmt::format("u[{}]^3", axis), s_.multiply(u, s_.multiply(u, u))};
        case 2: return {fmt::format("(a * u[{}] + a)", axis), s_.scale(s_.add(u, s_.constant(1)), parameter)};
        case 3: return {fmt::format("exp(u[{}])", axis), s_.exp(u)};
        case 4: return {fmt::format("dot(u, v[{}])", vertex), s_.linear(v)};
        case 5: return {fmt::format("v[{}, {}]", vertex, axis), s_.constant(v[axis])};
        case 6: return {"volume", s_.constant(s_.volume(simplex.coordinates))};
        default: return {"mgf(u)", mgf()};
        }
    }

    bench::PlainSeries s_;
};

std::vector<double> interpretPlan(series::Plan plan, SimplexSet& simplex, int& doubted)
{
    std::vector<double> row(plan.width);
    std::int32_t status = 0;
    const std::map<std::string, void*> buffers{
        {"vertices", simplex.coordinates.data()}, {"coefficients", row.data()}, {"status", &status}};
    std::vector<kernel::Word> words;
    words.reserve(plan.kernel.parameters.size());
    auto table = plan.kernel.tables.begin();
    for (const kernel::Parameter& p : plan.kernel.parameters)
        words.push_back({.buffer = p.kind == kernel::Parameter::Kind::Table ? table++->bytes.data()
                                                                            : buffers.at(p.name)});
    kernel::interpret(plan.kernel, words, 0, 1);
    doubted += status != 0;
    return row;
}

} // namespace

class PlanTest : public QObject {
    Q_OBJECT

private slots:
    void plansMatchPlainSeries_data()
    {
        QTest::addColumn<CodeBudget>("budget");
        QTest::newRow("unrolled") << CodeBudget{.unrolled = 20'000};
        QTest::newRow("the default") << CodeBudget{};
        QTest::newRow("mixed") << CodeBudget{.unrolled = 300, .block = 60};
        QTest::newRow("all on the tape") << CodeBudget{.unrolled = 0, .block = 16};
    }

    void plansMatchPlainSeries()
    {
        QFETCH(CodeBudget, budget);
        int doubted = 0;
        for (unsigned seed = 1; seed <= 400; ++seed) {
            Sampler sampler(seed);
            const Sample sample = sampler.formula(1 + static_cast<int>(seed % 3));
            // The 1 keeps the row from cancelling to nothing, and small degrees are measured against the row.
            const taylor::Expansion expansion{
                .formula = {"1 + " + sample.text}, .order = sampler.order, .parameters = {{"a", parameter}}};
            std::vector<double> expected = sample.series;
            expected[0] += 1;
            const double error = bench::rowError(
                interpretPlan(taylor::makePlan(expansion, sampler.simplex, budget), sampler.simplex, doubted),
                expected, sampler.dimension, 1e-3);
            QVERIFY2(error <= 1e-10, fmt::format("seed {}, {}: {}", seed, sample.text, error).c_str());
        }
        VERIFY_AT_MOST(doubted, 20); // these rows are right, so few may be sent to be redone
    }
};

const tessera::test::Registered<PlanTest> registered("plan");

} // namespace plan_test

#include "plan_test.moc"
