#pragma once

#include "ui/pages/lessons/lesson_run.h"

#include <QWidget>

class QLabel;
class QBoxLayout;

namespace tessera::ui {

class DialPanel;
class MathsLabel;
class PlotWidget;
class SimplexView;

/// One live control of a lesson: its plot, and under that its dials and its facts. The page computes for it.
class LessonControl : public QWidget {
    Q_OBJECT

public:
    /// A playing slider waits while `busy`.
    LessonControl(bool openGl, std::function<bool()> busy);

    /// The block's dials hold the reader's values. Signals nothing.
    void setBlock(const LessonBlock& block, const std::shared_ptr<const SimplexSet>& simplex,
                  const Moves& moves);

    void showResult(const LessonResult& result);

    /// Fades the plot, which does not answer the dials.
    void showFailure();

    bool hasPlot() const { return hasPlot_; }
    PlotWidget& plot() const { return *plot_; }
    DialPanel& dials() const { return *dials_; }

signals:
    void turned(const QString& name, double value);
    void moved(const tessera::ui::Moves& moves);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void followHandle(QPointF place);

    LessonBlock block_;
    std::shared_ptr<const SimplexSet> simplices_;
    bool hasPlot_ = false;
    PlotWidget* plot_;
    QWidget* veil_;
    MathsLabel* polynomials_;
    SimplexView* simplex_;
    DialPanel* dials_;
    QLabel* facts_;
    QBoxLayout* whole_;
    QBoxLayout* controls_;
};

} // namespace tessera::ui
