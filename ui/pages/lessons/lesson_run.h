#pragma once

#include "ui/common/plot_data.h"
#include "ui/pages/lessons/lesson.h"
#include "ui/pages/taylor/taylor_inputs.h"

namespace tessera::ui {

/// What a lesson's control shows for the present values of its dials.
struct LessonResult {
    std::vector<PlotData> plots{}; // its panels; none for a single number
    QStringList facts{};
    std::optional<DeviceInfo> device{};
    Timings timings{};
    QStringList polynomials{};
};

/// The simplex that a Taylor control lets the reader drag; null if it has none. Throws ParseError.
std::shared_ptr<const SimplexSet> simplexOf(const LessonBlock& block);

/// Formulas and scripts are all that a lesson can run, and they touch no file.
LessonResult runLesson(const LessonBlock& block, const Moves& moves, DeviceRegistry& devices,
                       const Progress& progress);

/// Throws InputError if the terminal has no such command.
QStringList lessonCommand(const LessonBlock& block, const Moves& moves);

} // namespace tessera::ui
