#include "ui/pages/fractal/fractal_model.h"

namespace tessera::ui {
namespace {

constexpr int refinement = 4; // from one pass to the next

} // namespace

void FractalModel::request(const FractalRequest& request, bool afresh)
{
    if (request.viewport.pixels.isEmpty() || (!afresh && request == wanted_ && (complete_ || runner_.busy())))
        return;
    // A drag asks faster than frames arrive, and would see none if each cancelled the one before.
    const bool finishFirst =
        !afresh && runner_.busy() && rendering_ == firstCoarseness() && request.settings == wanted_.settings;
    wanted_ = request;
    complete_ = false;
    if (!finishFirst)
        render(firstCoarseness());
}

int FractalModel::firstCoarseness() const
{
    constexpr double slow = 0.5; // seconds
    return fullSeconds_ > slow ? refinement * refinement : refinement;
}

void FractalModel::render(int coarseness)
{
    rendering_ = coarseness;
    runner_.start([this, request = wanted_, coarseness](const Progress& progress) -> JobRunner::Delivery {
        auto frame =
            std::make_shared<const FractalFrame>(renderFrame(request, coarseness, devices_, progress));
        return [this, frame] {
            frame_ = frame;
            fullSeconds_ = frame->seconds * frame->coarseness * frame->coarseness;
            const bool current = frame->request == wanted_;
            complete_ = current && frame->coarseness == 1;
            if (!complete_)
                render(current ? frame->coarseness / refinement : firstCoarseness());

            emit frameChanged();
        };
    });
}

} // namespace tessera::ui
