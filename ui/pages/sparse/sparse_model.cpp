#include "ui/pages/sparse/sparse_model.h"

namespace tessera::ui {

const std::vector<SparseExample>& sparseExamples()
{
    using Kind = MatrixSource::Kind;
    const auto typed = [](const QString& name, const QString& text) {
        return SparseExample{name, {.kind = Kind::Typed, .text = text}, SparseView::Numbers};
    };
    static const std::vector<SparseExample> examples = {
        {"Resistor network", {.kind = Kind::ResistorNetwork}},
        {"Poisson grid", {.kind = Kind::PoissonGrid}},
        {"Poisson grid of a million entries", {.kind = Kind::PoissonGrid, .side = 448}},
        typed("3 × 3, triangular", "2 1 0\n0 2 1\n0 0 2"),
        typed("3 × 3, symmetric", "2 1 0\n1 2 1\n0 1 2"),
        typed("3 × 3, unsymmetric", "2 1 0\n3 2 1\n0 3 2"),
    };
    return examples;
}

SparseModel::SparseModel(DeviceRegistry& devices) : devices_(devices)
{
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (!busy)
            running_ = Stage::None;
    });
}

void SparseModel::setInputs(const SparseInputs& inputs, bool afresh)
{
    const bool newMatrix = afresh || inputs.matrix != inputs_.matrix;
    const bool newSystem = newMatrix || inputs.rightHandSide != inputs_.rightHandSide ||
                           inputs.rightHandSideReading != inputs_.rightHandSideReading ||
                           inputs.method != inputs_.method || inputs.device != inputs_.device;
    const bool newRun = inputs.run != inputs_.run;
    inputs_ = inputs;
    mustLoad_ |= newMatrix;
    mustSolve_ |= newSystem;
    mustRun_ |= newRun;
    // The job under way goes on unless it depends on the change: a factorisation can take minutes.
    if (running_ == Stage::Load ? newMatrix : newSystem || (running_ == Stage::Run && newRun))
        runner_.cancel();
    advance();
}

SparseModel::Stage SparseModel::wanted() const
{
    if (mustLoad_)
        return Stage::Load;
    if (mustSolve_)
        return Stage::Solve;
    if (results_.system && showsFactors(inputs_.view) && results_.system->a.isSquare() && !results_.factors)
        return Stage::Factor;
    if (results_.factors && inputs_.view == SparseView::Orderings && !results_.orderings)
        return Stage::Reorder;
    if (results_.system && inputs_.view == SparseView::Times && !results_.comparison)
        return Stage::Compare;
    if (results_.system && inputs_.view == SparseView::Run && (mustRun_ || !results_.run))
        return Stage::Run;
    return Stage::None;
}

void SparseModel::advance()
{
    const Stage stage = wanted();
    if (stage != Stage::None && std::exchange(running_, stage) != stage)
        runner_.start(jobFor(stage));
}

JobRunner::Delivery SparseModel::delivering(std::function<void()> store)
{
    return [this, store = std::move(store)] {
        store();
        running_ = Stage::None;
        advance();
        emit resultsChanged();
    };
}

JobRunner::Job SparseModel::jobFor(Stage stage)
{
    switch (stage) {
    case Stage::Load:
        return [this, source = inputs_.matrix](const Progress& progress) {
            return delivering([this, matrix = std::make_shared<ShownMatrix>(loadMatrix(source, progress))] {
                results_ = {matrix};
                mustLoad_ = false;
            });
        };
    case Stage::Solve:
        return [this, inputs = inputs_, matrix = results_.matrix](const Progress& progress) {
            Results solved{matrix};
            try {
                solved.system =
                    std::make_shared<SolvedSystem>(solveSystem(matrix->a, inputs, devices_, progress));
            } catch (const std::exception& error) {
                solved.whyUnsolved = QString::fromStdString(describe(error));
            }
            return delivering([this, solved] {
                results_ = solved;
                mustSolve_ = false;
            });
        };
    case Stage::Factor:
        return [this, system = results_.system, name = results_.matrix->name](const Progress& progress) {
            const auto factors =
                std::make_shared<ShownFactors>(showFactors(*system, name, devices_, progress));
            return delivering([this, factors] { results_.factors = factors; });
        };
    case Stage::Reorder:
        return [this, known = results_](const Progress& progress) {
            const auto orderings = std::make_shared<ShownOrderings>(
                compareOrderings(*known.system, *known.factors, known.matrix->name, progress));
            return delivering([this, orderings] { results_.orderings = orderings; });
        };
    case Stage::Compare:
        return [this, system = results_.system](const Progress& progress) {
            const auto comparison = std::make_shared<Comparison>(compareMethods(*system, devices_, progress));
            return delivering([this, comparison] { results_.comparison = comparison; });
        };
    default:
        return [this, system = results_.system, settings = inputs_.run,
                reading = inputs_.matrix.reading](const Progress& progress) {
            const auto run = std::make_shared<RefactorRun>(
                runRefactorisations(*system, settings, reading, devices_, progress));
            return delivering([this, run] {
                results_.run = run;
                mustRun_ = false;
            });
        };
    }
}

} // namespace tessera::ui
