#pragma once

#include "core/io/simplices.h"
#include "ui/models/job_runner.h"
#include "ui/models/taylor_result.h"

namespace tessera::ui {

/// What the Taylor page's controls say.
struct TaylorInputs {
    QString file;    // on disk, or a Qt resource
    QString table{}; // if not empty, the simplices themselves, and `file` is only a name for them
    int dimension = 0;
    QString formula{};
    int order = 7;
    QString at{};
    QString parameters{};
    bool derivatives = false;
    bool sum = false;
    QString device = QStringLiteral("auto");
    Type precision = Type::F64;
};

struct TaylorExample {
    QString name;
    TaylorInputs inputs;
};

const std::vector<TaylorExample>& taylorExamples();

/// Computes in the background, and holds the last good result.
class TaylorModel : public QObject {
    Q_OBJECT

public:
    explicit TaylorModel(DeviceRegistry& devices) : devices_(devices) {}

    /// The file is read only if it is another than last time, or if `reread` says so.
    void compute(const TaylorInputs& inputs, bool reread = false);

    JobRunner& runner() { return runner_; }
    const SharedResult& result() const { return result_; }

    /// Null until a file has been read.
    const io::LoadedSimplices* input() const { return input_ ? &input_->loaded : nullptr; }
    QString inputFile() const { return input_ ? input_->file : QString(); }

signals:
    void inputChanged();
    void resultChanged();

private:
    struct Input {
        QString file;
        QString table;
        int dimension;
        io::LoadedSimplices loaded;
    };

    void read(const TaylorInputs& inputs);
    void expand(const TaylorInputs& inputs, double secondsReading);

    DeviceRegistry& devices_;
    std::shared_ptr<const Input> input_;
    bool mustRead_ = true;
    SharedResult result_;
    JobRunner runner_; // last, so that its jobs end first
};

} // namespace tessera::ui
