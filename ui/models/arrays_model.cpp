#include "ui/models/arrays_model.h"

#include "ui/models/scripts.h"

namespace tessera::ui {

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
        {"Training a classifier", ":/examples/classifier.tsr"},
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
    presenter_.start([this, value = outcome_->value, title = title_,
                      settings = settings_](const Progress& progress) -> JobRunner::Delivery {
        return [this, presentation = present(value, title, settings, devices_, progress)] {
            presentation_ = presentation;
            emit presentationChanged();
        };
    });
}

} // namespace tessera::ui
