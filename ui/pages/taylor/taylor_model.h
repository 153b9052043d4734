#pragma once

#include "ui/common/paced_runner.h"
#include "ui/pages/taylor/taylor_inputs.h"
#include "ui/pages/taylor/taylor_result.h"

#include <QTimer>

namespace tessera::ui {

/// Runs the inputs' job on the simplices that loadSimplices() gave.
std::shared_ptr<TaylorResult> expandSimplices(const TaylorInputs& inputs,
                                              std::shared_ptr<const SimplexSet> source,
                                              DeviceRegistry& devices, const Progress& progress);

/// Computes in the background, and holds the last good result. While a job takes long, the interpreter
/// gives a preview.
class TaylorModel : public QObject {
    Q_OBJECT

public:
    explicit TaylorModel(DeviceRegistry& devices);

    /// The file is read only if it is another than last time, or if `reread` says so.
    void compute(const TaylorInputs& inputs, bool reread = false);

    /// The same while something is dragged: a short job is left to finish first.
    void adjust(const TaylorInputs& inputs);

    /// The simplex that a preview is to hold.
    void setFocus(std::size_t simplex);

    PacedRunner& runner() { return runner_; }
    const SharedResult& result() const { return result_; }

    /// The preview while there is one, and else the result.
    const SharedResult& shown() const { return preview_ ? preview_ : result_; }

    /// Null until a file has been read. No vertex is moved in it.
    const io::LoadedSimplices* input() const { return input_ ? &input_->loaded : nullptr; }
    std::shared_ptr<const SimplexSet> simplices() const;
    QString inputFile() const { return input_ ? input_->source.file : QString(); }
    bool hasRead(const TaylorInputs& inputs) const { return input_ && input_->source.sameSource(inputs); }

signals:
    void inputChanged();
    void resultChanged();
    void shownChanged();

private:
    struct Input {
        TaylorInputs source;
        io::LoadedSimplices loaded;
    };

    void read();
    JobRunner::Job expansion(double secondsReading);
    void startPreview();
    void stopPreview();

    DeviceRegistry& devices_;
    DeviceRegistry interpreter_{std::filesystem::path()}; // the other is locked while a driver loads
    TaylorInputs inputs_;                                 // the newest
    std::shared_ptr<const Input> input_;
    bool mustRead_ = true;
    std::size_t focus_ = 0;
    std::uint64_t revision_ = 0; // counts the jobs
    std::uint64_t shownRevision_ = 0;
    bool slow_ = false; // so each change gets a preview at once
    SharedResult result_;
    SharedResult preview_;
    QTimer patience_;
    PacedRunner previewer_; // last, so that their jobs end first
    PacedRunner runner_;
};

} // namespace tessera::ui
