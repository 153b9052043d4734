#pragma once

#include "ui/common/ticks.h"

#include <QCategoryAxis>

class QChart;

namespace tessera::ui {

/// Takes the place and the look of a chart's plain axis, with other labels. The series stay on that axis.
class LabelledAxis : public QCategoryAxis {
public:
    LabelledAxis(QChart& chart, QValueAxis& plain);

    /// About `count` round numbers, for a range of log10.
    void showPowers(const QString& title, double low, double high, double count);

    /// A name at 0, 1 and so on. A line break in one is kept.
    void showNames(const QString& title, double low, double high, const QStringList& names);

    void standAside();

private:
    void standIn(const QString& title, double low, double high, const std::vector<Tick>& ticks);

    QValueAxis& plain_;
};

} // namespace tessera::ui
