#pragma once

#include "core/script/script.h"
#include "ui/common/job_runner.h"
#include "ui/pages/arrays/presentation.h"

namespace tessera::ui {

struct ArrayExample {
    QString name;
    QString file;
    std::optional<View> view{};
};

const std::vector<ArrayExample>& arrayExamples();

/// Runs a script in the background and prepares its result for a view. Holds the last good one of each.
class ArraysModel : public QObject {
    Q_OBJECT

public:
    explicit ArraysModel(DeviceRegistry& devices) : devices_(devices) {}

    void compute(const array::Script& script);

    /// Presents the result anew, without running the script.
    void setViewSettings(const ViewSettings& settings);

    /// Null until a script has succeeded.
    const std::shared_ptr<const array::Outcome>& outcome() const { return outcome_; }
    const Presentation& presentation() const { return presentation_; }

    JobRunner& runner() { return runner_; }
    JobRunner& presenter() { return presenter_; }

signals:
    void outcomeChanged();
    void presentationChanged();

private:
    void presentOutcome();

    DeviceRegistry& devices_;
    ViewSettings settings_;
    QString title_;
    std::shared_ptr<const array::Outcome> outcome_;
    Presentation presentation_;
    JobRunner runner_; // last, so that their jobs end first
    JobRunner presenter_;
};

} // namespace tessera::ui
