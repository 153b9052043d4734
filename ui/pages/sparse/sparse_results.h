#pragma once

#include "core/io/matrix/matrices.h"
#include "ui/common/plot_data.h"
#include "ui/pages/sparse/sparse_inputs.h"

/// The Sparse page's jobs, each of which builds on the one before. They run on any thread.
namespace tessera::ui {

struct ShownMatrix {
    sparse::Matrix a;
    QString name;
    PlotData picture{};
    QStringList notes{};
    double secondsReading = 0;
};

/// Reads, parses or makes the matrix, and nothing more.
io::LoadedMatrix matrixFrom(const MatrixSource& source, const Progress& progress);

ShownMatrix loadMatrix(const MatrixSource& source, const Progress& progress);

struct SolvedSystem {
    sparse::Matrix a;
    sparse::Options options;
    HostArray b;
    QStringList notes{};
    sparse::Solution solution{};
    sparse::Phases phases{};
    PlotData solutionPlot{};
    PlotData residualPlot{};
};

SolvedSystem solveSystem(const sparse::Matrix& a, const SparseInputs& inputs, DeviceRegistry& devices,
                         const Progress& progress);

struct ShownFactors {
    sparse::Factors factors;
    PlotData permutedPicture;
    PlotData factorsPicture;
    std::int64_t fill = 0; // the entries of L + U that P A Q lacks
};

/// The LU factors of a square system. Writing them out can take longer than solving did.
sparse::Factors factorsOf(const SolvedSystem& system, DeviceRegistry& devices, const Progress& progress);
ShownFactors showFactors(const SolvedSystem& system, const QString& name, DeviceRegistry& devices,
                         const Progress& progress);

/// L + U with its fill-in, in the natural order and in the solver's.
struct ShownOrderings {
    PlotData natural;
    PlotData chosen;
    QStringList notes{};
};

/// Where the natural order would take too long, its picture is that of A, and a note says so.
ShownOrderings compareOrderings(const SolvedSystem& system, const ShownFactors& factors, const QString& name,
                                const Progress& progress);

/// One method on one device.
struct MethodTimes {
    QString method;
    QString device;
    sparse::Phases phases{};
    double backwardError = 0;
};

struct Comparison {
    std::vector<MethodTimes> methods;
    QStringList warnings;
};

/// Factors, refactors and solves by LU and by QR on each device that has its own way to, and solves a batch
/// on each device that compiles kernels.
Comparison compareMethods(const SolvedSystem& system, DeviceRegistry& devices, const Progress& progress);

struct RunStep {
    int number = 0; // 0 is the first factorisation
    QString name{};
    double seconds = 0;
    sparse::Accuracy accuracy{};
};

struct RefactorRun {
    std::vector<RunStep> steps; // without those that failed
    QStringList warnings;
    PlotData timePlot;
    PlotData errorPlot;
};

/// Step k of perturbed values has those of sparse::perturbedValues() with the seed k. `reading` is for files.
RefactorRun runRefactorisations(const SolvedSystem& system, const RunSettings& settings,
                                const TableReading& reading, DeviceRegistry& devices,
                                const Progress& progress);

} // namespace tessera::ui
