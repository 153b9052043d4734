#include "ui/pages/taylor/taylor_model.h"

#include "core/base/limits.h"
#include "core/series/monomials.h"
#include "core/taylor/preview.h"
#include "core/taylor/summary.h"

namespace tessera::ui {
namespace {

SharedResult previewFrom(std::size_t first, const TaylorInputs& inputs,
                         const std::shared_ptr<const SimplexSet>& source, DeviceRegistry& devices,
                         const Progress& progress)
{
    constexpr std::size_t mostRows = 32;
    auto some = std::make_shared<SimplexSet>(taylor::someOf(*source, first, mostRows));
    applyMoves(inputs.moves, *some, first);
    taylor::Preview corner = taylor::preview(jobOf(inputs), *some, devices, progress);
    auto result = std::make_shared<TaylorResult>(
        TaylorResult{std::move(corner.job),
                     some,
                     std::move(corner.table),
                     std::move(corner.report),
                     {},
                     source,
                     series::columnNames(source->shape.dimension, inputs.order)});
    result->firstRow = first * result->rowsEach();
    return result;
}

} // namespace

std::shared_ptr<TaylorResult> expandSimplices(const TaylorInputs& inputs,
                                              std::shared_ptr<const SimplexSet> source,
                                              DeviceRegistry& devices, const Progress& progress)
{
    auto result = std::make_shared<TaylorResult>(TaylorResult{jobOf(inputs), std::move(source)});
    if (!inputs.moves.empty()) {
        auto moved = std::make_shared<SimplexSet>(*result->source);
        applyMoves(inputs.moves, *moved);
        result->simplices = std::move(moved);
    }
    result->report = taylor::run(result->job, *result->simplices, devices, result->table, progress);
    if (result->addsRows()) {
        result->redoneSums.resize(result->report.groups.size());
        for (const std::size_t simplex : result->report.redoneSimplices)
            result->redoneSums[result->itemOf(simplex)] = true;
    }
    result->largestByDegree =
        taylor::largestByDegree(result->table, result->simplices->shape.dimension, inputs.order, progress);
    return result;
}

TaylorModel::TaylorModel(DeviceRegistry& devices) : devices_(devices)
{
    patience_.setSingleShot(true);
    patience_.setInterval(70);
    connect(&patience_, &QTimer::timeout, this, &TaylorModel::startPreview);
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (busy)
            return;
        stopPreview();
        if (std::exchange(preview_, nullptr))
            emit shownChanged();
    });
}

std::shared_ptr<const SimplexSet> TaylorModel::simplices() const
{
    return input_ ? std::shared_ptr<const SimplexSet>(input_, &input_->loaded.simplices) : nullptr;
}

void TaylorModel::compute(const TaylorInputs& inputs, bool reread)
{
    inputs_ = inputs;
    mustRead_ |= reread || !hasRead(inputs);
    stopPreview();
    if (mustRead_)
        return read();
    runner_.restart(expansion(0));
    patience_.start();
}

void TaylorModel::adjust(const TaylorInputs& inputs)
{
    if (mustRead_ && runner_.busy() && inputs.sameSource(inputs_)) {
        inputs_ = inputs; // for when the file has been read
        return;
    }
    if (mustRead_ || !hasRead(inputs))
        return compute(inputs);
    inputs_ = inputs;
    runner_.follow(expansion(0));
    if (inputs.addsRows()) // a preview's rows would take turns with the sums
        return;
    if (slow_)
        startPreview();
    else if (!patience_.isActive())
        patience_.start();
}

void TaylorModel::setFocus(std::size_t simplex)
{
    if (std::exchange(focus_, simplex) != simplex && slow_ && preview_ &&
        !preview_->holds(simplex * preview_->rowsEach()))
        startPreview();
}

void TaylorModel::read()
{
    runner_.restart([this, inputs = inputs_](const Progress& progress) -> JobRunner::Delivery {
        const Stopwatch watch;
        auto input = std::make_shared<Input>(Input{inputs, loadSimplices(inputs, progress)});
        return [this, input, seconds = watch.seconds()] {
            input_ = input;
            mustRead_ = false;
            runner_.restart(expansion(seconds));
            patience_.start();
            emit inputChanged();
        };
    });
}

JobRunner::Job TaylorModel::expansion(double secondsReading)
{
    return [this, inputs = inputs_, source = simplices(), secondsReading,
            revision = ++revision_](const Progress& progress) -> JobRunner::Delivery {
        auto result = expandSimplices(inputs, source, devices_, progress);
        result->report.timings.read = secondsReading;
        return [this, result, revision] {
            result_ = result;
            if (revision >= shownRevision_) { // else the preview is newer
                shownRevision_ = revision;
                preview_ = nullptr;
                stopPreview();
                if (runner_.behind() && !inputs_.addsRows())
                    patience_.start();
                emit shownChanged();
            }
            emit resultChanged();
        };
    };
}

void TaylorModel::startPreview()
{
    static constexpr std::size_t rowsAbove = 8;
    const int dimension = input_->loaded.simplices.shape.dimension;
    if (std::cmp_greater(series::seriesSize(dimension, inputs_.order), limits::coefficients))
        return;
    slow_ = true;
    previewer_.follow([this, inputs = inputs_, source = simplices(), focus = focus_,
                       revision = revision_](const Progress& progress) -> JobRunner::Delivery {
        const std::size_t row = focus < source->size() ? focus : 0;
        SharedResult preview =
            previewFrom(row - std::min(row, rowsAbove), inputs, source, interpreter_, progress);
        if (!preview->holds(row * preview->rowsEach()))
            preview = previewFrom(row, inputs, source, interpreter_, progress);
        return [this, preview, revision] {
            preview_ = preview;
            shownRevision_ = revision;
            emit shownChanged();
        };
    });
}

void TaylorModel::stopPreview()
{
    slow_ = false;
    patience_.stop();
    previewer_.cancel();
}

} // namespace tessera::ui
