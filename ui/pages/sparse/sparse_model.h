#pragma once

#include "ui/common/job_runner.h"
#include "ui/pages/sparse/sparse_results.h"

namespace tessera::ui {

struct SparseExample {
    QString name;
    MatrixSource matrix;
    SparseView view = SparseView::Matrix;
};

const std::vector<SparseExample>& sparseExamples();

/// Holds the Sparse page's inputs and what follows from them. In the background it loads the matrix, solves,
/// and writes out the factors, compares orderings or methods, or refactors only if the view shows that.
class SparseModel : public QObject {
    Q_OBJECT

public:
    /// A result is null until its job has ended, and again once a result before it is replaced.
    struct Results {
        std::shared_ptr<const ShownMatrix> matrix{};
        std::shared_ptr<const SolvedSystem> system{};
        std::shared_ptr<const ShownFactors> factors{};
        std::shared_ptr<const ShownOrderings> orderings{};
        std::shared_ptr<const Comparison> comparison{};
        std::shared_ptr<const RefactorRun> run{};
        QString whyUnsolved{}; // the matrix is there, and the solver or the right-hand side failed
    };

    explicit SparseModel(DeviceRegistry& devices);

    const SparseInputs& inputs() const { return inputs_; }

    /// Redoes what the change outdates, or with `afresh` everything from reading the files.
    void setInputs(const SparseInputs& inputs, bool afresh = false);

    const Results& results() const { return results_; }

    /// Whether the results are all that the view needs for the inputs.
    bool finished() const { return wanted() == Stage::None; }

    bool matrixIsCurrent() const { return !mustLoad_; }

    JobRunner& runner() { return runner_; }

signals:
    void resultsChanged();

private:
    enum class Stage { None, Load, Solve, Factor, Reorder, Compare, Run };

    Stage wanted() const;
    void advance();
    JobRunner::Job jobFor(Stage stage);

    /// Takes a result in, and goes on.
    JobRunner::Delivery delivering(std::function<void()> store);

    DeviceRegistry& devices_;
    SparseInputs inputs_;
    Results results_;
    bool mustLoad_ = true;
    bool mustSolve_ = true;
    bool mustRun_ = true;
    Stage running_ = Stage::None;
    JobRunner runner_; // last, so that its jobs end first
};

} // namespace tessera::ui
