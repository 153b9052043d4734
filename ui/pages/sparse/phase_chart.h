#pragma once

#include "ui/pages/sparse/sparse_results.h"
#include "ui/plots/figure.h"

#include <QFrame>

namespace tessera::ui {

/// The times of a sparse solve as bars, with a row for each method and a column for each phase. Each column
/// has its own scale, since the phases differ by orders of magnitude.
class PhaseChart : public QFrame, public FigureSource {
public:
    PhaseChart();

    void setComparison(const Comparison& comparison);
    Figure figure() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Comparison comparison_;
};

} // namespace tessera::ui
