#include "ui/pages/sparse/sparse_inputs.h"

#include "core/io/matrix/matrices.h"
#include "ui/common/command_line.h"
#include "ui/common/workspace.h"

#include <QJsonArray>

namespace tessera::ui {
namespace {

// These are in the order of their enumerations.
QStringList matrixSourceNames()
{
    return {"file", "typed", "poisson", "resistors"};
}

QStringList sparseMethodNames()
{
    return {"auto", "lu", "qr"};
}

QStringList runKindNames()
{
    return {"perturbed", "files"};
}

QString matrixFileFor(const MatrixSource& source, const sparse::Matrix* shown)
{
    constexpr int mostEntries = 300'000; // more would keep the window waiting
    if (source.kind == MatrixSource::Kind::File)
        return QFileInfo(source.file).absoluteFilePath();
    if (!shown)
        throw InputError("there is no matrix for a command to name", "Wait for it, or correct it.");
    if (std::cmp_greater(shown->entries(), mostEntries))
        throw InputError("so large a matrix needs a file of its own",
                         "Choose “Export matrix…” in the File menu, and open that file.");
    return inputForCommand(matrixSourceNames()[static_cast<int>(source.kind)] + ".mtx",
                           [&](const std::filesystem::path& path) { io::writeMatrix(path, *shown); });
}

// A command's options apply to every table that it reads. The matrix has the first say, if it may be a table.
TableReading readingForAllFiles(const SparseInputs& inputs)
{
    const MatrixSource& matrix = inputs.matrix;
    if (matrix.kind == MatrixSource::Kind::File && !io::looksLikeMatrixFile(matrix.file.toStdString()))
        return matrix.reading;
    return inputs.rightHandSide.isEmpty() ? TableReading() : inputs.rightHandSideReading;
}

// A right-hand side that the command's options would misread is named by a copy.
QString rightHandSideFileFor(const SparseInputs& inputs, const TableReading& ofCommand)
{
    if (ofCommand == inputs.rightHandSideReading)
        return QFileInfo(inputs.rightHandSide).absoluteFilePath();
    return inputForCommand("rhs.npy", [&](const std::filesystem::path& path) {
        io::writeDense(path, io::readRightHandSide(inputs.rightHandSide.toStdString(), {},
                                                   inputs.rightHandSideReading.options())
                                 .array);
    });
}

} // namespace

QString MatrixSource::name() const
{
    switch (kind) {
    case Kind::File: return QFileInfo(file).fileName();
    case Kind::Typed: return QObject::tr("Typed matrix");
    case Kind::PoissonGrid: return QObject::tr("Poisson grid");
    default: return QObject::tr("Resistor network");
    }
}

QJsonObject sparseState(const SparseInputs& inputs, const QDir& folder)
{
    const MatrixSource& matrix = inputs.matrix;
    QJsonArray files;
    for (const QString& file : inputs.run.files)
        files.append(pathToStore(folder, file));
    QJsonObject state{{"source", matrixSourceNames()[static_cast<int>(matrix.kind)]},
                      {"file", pathToStore(folder, matrix.file)},
                      {"text", matrix.text},
                      {"side", matrix.side},
                      {"nodes", matrix.nodes},
                      {"rhs", pathToStore(folder, inputs.rightHandSide)},
                      {"method", sparseMethodNames()[static_cast<int>(inputs.method)]},
                      {"device", inputs.device},
                      {"refactor", QJsonObject{{"over", runKindNames()[static_cast<int>(inputs.run.kind)]},
                                               {"steps", inputs.run.steps},
                                               {"spread", inputs.run.spread},
                                               {"files", files}}},
                      {"view", sparseViewNames()[static_cast<int>(inputs.view)]}};
    if (!matrix.reading.isEmpty())
        state["reading"] = matrix.reading.toJson();
    if (!inputs.rightHandSideReading.isEmpty())
        state["rhsReading"] = inputs.rightHandSideReading.toJson();
    return state;
}

SparseInputs storedSparseInputs(const QJsonObject& state, const QDir& folder)
{
    SparseInputs inputs;
    MatrixSource& matrix = inputs.matrix;
    matrix.file = storedPath(folder, state["file"]);
    matrix.kind = storedChoice(state["source"], matrixSourceNames(),
                               matrix.file.isEmpty() ? matrix.kind : MatrixSource::Kind::File);
    matrix.text = state["text"].toString(matrix.text);
    matrix.side = std::clamp(state["side"].toInt(matrix.side), 1, MatrixSource::longestSide);
    matrix.nodes = std::clamp(state["nodes"].toInt(matrix.nodes), 2, MatrixSource::mostNodes);
    matrix.reading = TableReading::fromJson(state["reading"]);
    inputs.rightHandSide = storedPath(folder, state["rhs"]);
    inputs.rightHandSideReading = TableReading::fromJson(state["rhsReading"]);
    inputs.method = storedChoice(state["method"], sparseMethodNames(), inputs.method);
    inputs.device = state["device"].toString(inputs.device);
    inputs.view = storedChoice(state["view"], sparseViewNames(), inputs.view);

    const QJsonValue run = state["refactor"];
    inputs.run.kind = storedChoice(run["over"], runKindNames(), inputs.run.kind);
    inputs.run.steps = std::clamp(run["steps"].toInt(inputs.run.steps), 1, RunSettings::mostSteps);
    inputs.run.spread = storedNumber(run["spread"], 0, RunSettings::widestSpread, inputs.run.spread);
    for (const QJsonValue file : run["files"].toArray())
        if (file.isString())
            inputs.run.files.append(storedPath(folder, file));
    return inputs;
}

QStringList solveWords(const SparseInputs& inputs, const sparse::Matrix* shown)
{
    QStringList words{"tessera", "solve", matrixFileFor(inputs.matrix, shown)};
    const TableReading reading = readingForAllFiles(inputs);
    if (!inputs.rightHandSide.isEmpty())
        words += {"--rhs", rightHandSideFileFor(inputs, reading)};
    if (inputs.method != sparse::Method::Auto)
        words += {"--method", sparseMethodNames()[static_cast<int>(inputs.method)]};
    if (inputs.view == SparseView::Run && inputs.run.kind == RunSettings::Kind::Files)
        for (const QString& file : inputs.run.files)
            words += {"--refactor", QFileInfo(file).absoluteFilePath()};
    return words + reading.words() + deviceWords(inputs.device);
}

} // namespace tessera::ui
