#include "ui/pages/arrays/arrays_model.h"

#include "ui/common/script_plots.h"
#include "ui/common/scripts.h"

namespace tessera::ui {
namespace {

// What the script drew, or its result, or the chosen one of its arrays if their shapes differ.
Presentation presentItem(const array::Outcome& outcome, const QString& title, const ViewSettings& settings,
                         DeviceRegistry& devices, const Progress& progress)
{
    if (!outcome.panels.empty() && settings.view.value_or(View::Plot) == View::Plot)
        return {.view = View::Plot, .panels = plotsOf(outcome.panels, progress)};
    const int items = static_cast<int>(outcome.parts.size());
    if (items == 0)
        return present(outcome.value, title, settings, devices, progress);
    const ArrayPart& part = outcome.parts[std::min(settings.item, items - 1)];
    QString place;
    for (const int index : part.place)
        place += QStringLiteral("[%1]").arg(index);
    Presentation shown = present(part.value, title + ' ' + place, settings, devices, progress);
    shown.items = items;
    shown.summary.prepend(ArraysModel::tr("%1 of %2 arrays  ·  ").arg(place).arg(items));
    return shown;
}

} // namespace

const std::vector<ArrayExample>& arrayExamples()
{
    static const std::vector<ArrayExample> examples = {
        {"Squared-exponential covariance", ":/examples/covariance.tsr"},
        {"Scaling by a*x + b", ":/examples/scaling.tsr"},
        {"Root-mean-square error", ":/examples/rmse.tsr"},
        {"Heat equation", ":/examples/heat.tsr", View::Surface},
        {"Game of Life", ":/examples/life.tsr"},
        {"Image filters", ":/examples/filters.tsr"},
        {"Sums of random numbers", ":/examples/central_limit.tsr", View::Histogram},
        {"A damped oscillator, in three panels", ":/examples/oscillator.tsr"},
        {"Training a classifier", ":/examples/classifier.tsr"},
        {"Clusters by k-means", ":/examples/kmeans.tsr"},
        {"Conjugate gradients", ":/examples/conjugate_gradients.tsr", View::Surface},
        {"Lattice-Boltzmann flow", ":/examples/lattice_boltzmann.tsr"},
        {"Matching two pictures", ":/examples/matching.tsr"},
        {"A cloud of orbits and its map", ":/examples/orbit_cloud.tsr"},
        {"Kepler's equation", ":/examples/kepler.tsr"},
        {"Saddle-point approximation", ":/examples/saddle_point.tsr"},
        {"Fitting a triangle to moments", ":/examples/fit_triangle.tsr"},
    };
    return examples;
}

void ArraysModel::compute(const array::Script& script)
{
    runner_.start([this, script](const Progress& progress) -> JobRunner::Delivery {
        auto outcome = std::make_shared<const array::Outcome>(array::run(script, devices_, progress));
        return [this, outcome, title = titleOf(QString::fromStdString(script.source.text))] {
            outcome_ = outcome;
            title_ = title;
            presentOutcome();
            emit outcomeChanged();
        };
    });
}

void ArraysModel::setViewSettings(const ViewSettings& settings)
{
    settings_ = settings;
    if (outcome_)
        presentOutcome();
}

void ArraysModel::presentOutcome()
{
    presenter_.start([this, outcome = outcome_, title = title_,
                      settings = settings_](const Progress& progress) -> JobRunner::Delivery {
        return [this, presentation = presentItem(*outcome, title, settings, devices_, progress)] {
            presentation_ = presentation;
            emit presentationChanged();
        };
    });
}

} // namespace tessera::ui
