#pragma once

#include "ui/common/job_runner.h"
#include "ui/common/named_table.h"
#include "ui/pages/body/body_result.h"
#include "ui/pages/taylor/taylor_model.h"

namespace tessera::ui {

/// Holds the Body page's inputs and its last good result, and computes in the background.
class BodyModel : public QObject {
    Q_OBJECT

public:
    explicit BodyModel(DeviceRegistry& devices) : devices_(devices) {}

    const BodyInputs& inputs() const { return inputs_; }

    /// Looks up a newly picked simplex, and leaves the rest to compute().
    void setInputs(const BodyInputs& inputs);

    /// Does only what the inputs have outdated, unless `reread` says to start from the file.
    void compute(bool reread = false);

    const SharedBody& result() const { return result_; }
    DeviceRegistry& devices() const { return devices_; }
    JobRunner& runner() { return runner_; }
    JobRunner& inspector() { return inspector_; }

    NamedRows properties() const;
    NamedRows moments() const;

    /// The picked simplex's vertices and coefficients; no rows if there is none.
    const NamedRows& picked() const { return picked_; }

    /// The Taylor page's inputs for the picked simplex alone.
    std::optional<TaylorInputs> pickedForTaylor() const;

signals:
    void inputsChanged();
    void resultChanged();
    void pickedChanged();

private:
    void measure();
    void inspect();
    bool hasPicked() const;

    DeviceRegistry& devices_;
    BodyInputs inputs_;
    std::shared_ptr<const LoadedBody> loaded_;
    SharedBody result_;
    NamedRows picked_;
    JobRunner inspector_; // last, so that their jobs end first
    JobRunner runner_;
};

} // namespace tessera::ui
