#pragma once

#include "core/sparse/solver.h"
#include "ui/common/table_reading.h"

#include <QDir>
#include <QJsonObject>

namespace tessera::ui {

/// Where the Sparse page's matrix comes from. Each kind keeps its setting while another is chosen.
struct MatrixSource {
    enum class Kind { File, Typed, PoissonGrid, ResistorNetwork };
    static constexpr int longestSide = 2000;
    static constexpr int mostNodes = 2'000'000;

    Kind kind = Kind::ResistorNetwork;
    QString file{};
    QString text = QStringLiteral("2 1 0\n3 2 1\n0 3 2");
    int side = 20;
    int nodes = 300;
    TableReading reading{}; // of the file or the text, whichever is chosen

    /// What titles call the matrix.
    QString name() const;

    bool operator==(const MatrixSource&) const = default;
};

/// The matrices that a refactorisation run goes through, after the page's own.
struct RunSettings {
    enum class Kind { Perturbed, Files };
    static constexpr int mostSteps = 10'000;
    static constexpr int widestSpread = 10;

    Kind kind = Kind::Perturbed;
    int steps = 40;
    double spread = 0.1; // each value is multiplied by a random factor within this of 1
    QStringList files{};

    bool operator==(const RunSettings&) const = default;
};

enum class SparseView { Matrix, Permuted, Factors, Orderings, Solution, Residual, Numbers, Times, Run };

constexpr bool showsFactors(SparseView view)
{
    return view == SparseView::Permuted || view == SparseView::Factors || view == SparseView::Orderings ||
           view == SparseView::Numbers;
}

/// What --view takes, in that order.
inline QStringList sparseViewNames()
{
    return {"matrix",   "permuted", "factors", "orderings", "solution",
            "residual", "numbers",  "times",   "refactor"};
}

/// All that the Sparse page's controls say.
struct SparseInputs {
    MatrixSource matrix{};
    QString rightHandSide{}; // a file, or empty for all ones
    sparse::Method method = sparse::Method::Auto;
    QString device = QStringLiteral("auto");
    RunSettings run{};
    SparseView view = SparseView::Matrix;
    TableReading rightHandSideReading{};

    bool operator==(const SparseInputs&) const = default;
};

/// As a workspace holds them, and back.
QJsonObject sparseState(const SparseInputs& inputs, const QDir& folder);
SparseInputs storedSparseInputs(const QJsonObject& state, const QDir& folder);

/// From "tessera" on. A matrix that has no file is given one, from `shown` if that is not null.
QStringList solveWords(const SparseInputs& inputs, const sparse::Matrix* shown);

} // namespace tessera::ui
