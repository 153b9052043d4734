#include "ui/models/taylor_model.h"

#include "core/taylor/settings_text.h"
#include "core/taylor/summary.h"

#include <QFile>

namespace tessera::ui {
namespace {

io::LoadedSimplices load(const QString& file, const QString& table, int dimension, const Progress& progress)
{
    if (!table.isEmpty())
        return io::parseSimplices("simplices.csv", table.toStdString(), dimension, progress);
    QFile resource(file);
    if (file.startsWith(":/") && resource.open(QIODevice::ReadOnly))
        return io::parseSimplices(file.toStdString(), resource.readAll().toStdString(), dimension, progress);
    return io::readSimplices(file.toStdString(), dimension, progress);
}

taylor::Job jobOf(const TaylorInputs& inputs)
{
    taylor::Job job{.expansion = {.formula = {inputs.formula.toStdString()},
                                  .order = inputs.order,
                                  .derivatives = inputs.derivatives,
                                  .precision = inputs.precision},
                    .device = inputs.device.toStdString(),
                    .sum = inputs.sum};
    if (!inputs.at.trimmed().isEmpty())
        job.expansion.at = taylor::parsePoint(inputs.at.toStdString());
    if (!inputs.parameters.trimmed().isEmpty())
        taylor::parseParameters(inputs.parameters.toStdString(), job.expansion.parameters);
    return job;
}

} // namespace

const std::vector<TaylorExample>& taylorExamples()
{
    static const QString triangles = ":/examples/triangles.csv";
    static const QString cube = ":/examples/tetrahedra.csv";
    static const std::vector<TaylorExample> examples = {
        {"Moments of triangles", {.file = triangles, .formula = "volume * mgf(u)"}},
        {"Cumulants", {.file = triangles, .formula = "log(mgf(u))", .derivatives = true}},
        {"A norm, away from zero", {.file = triangles, .formula = "volume * norm(u)", .at = "1, 1"}},
        {"Functions and parameters",
         {.file = triangles,
          .formula = "def wave(x):\n    return exp(sin(k * x))\n\ndensity * wave(dot(u, v[0]))",
          .order = 12,
          .parameters = "k=2"}},
        {"A cube from six tetrahedra",
         {.file = cube, .formula = "volume * mgf(u)", .order = 6, .derivatives = true, .sum = true}},
    };
    return examples;
}

void TaylorModel::compute(const TaylorInputs& inputs, bool reread)
{
    mustRead_ |= reread || !input_ || input_->file != inputs.file || input_->table != inputs.table ||
                 input_->dimension != inputs.dimension;
    if (mustRead_)
        read(inputs);
    else
        expand(inputs, 0);
}

void TaylorModel::read(const TaylorInputs& inputs)
{
    runner_.start([this, inputs](const Progress& progress) -> JobRunner::Delivery {
        const Stopwatch watch;
        auto input =
            std::make_shared<Input>(Input{inputs.file, inputs.table, inputs.dimension,
                                          load(inputs.file, inputs.table, inputs.dimension, progress)});
        return [this, inputs, input, seconds = watch.seconds()] {
            input_ = input;
            mustRead_ = false;
            emit inputChanged();
            expand(inputs, seconds);
        };
    });
}

void TaylorModel::expand(const TaylorInputs& inputs, double secondsReading)
{
    runner_.start([this, inputs, secondsReading,
                   input = input_](const Progress& progress) -> JobRunner::Delivery {
        auto result =
            std::make_shared<TaylorResult>(TaylorResult{jobOf(inputs), {input, &input->loaded.simplices}});
        result->report = taylor::run(result->job, *result->simplices, devices_, result->table, progress);
        result->report.timings.read = secondsReading;
        result->largestByDegree = taylor::largestByDegree(result->table, result->simplices->shape.dimension,
                                                          inputs.order, progress);
        return [this, result] {
            result_ = result;
            emit resultChanged();
        };
    });
}

} // namespace tessera::ui
