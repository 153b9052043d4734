#pragma once

#include "ui/common/plot_style.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QScrollArea;
class QToolButton;

namespace tessera::ui {

/// The small window in which any plot gets its title, labels, axes, legend and lines. A change shows at once.
class StylePanel : public QDialog {
    Q_OBJECT

public:
    explicit StylePanel(QWidget* plot);

    /// The plot as its page gives it, and what the user has set. Signals nothing. A view that is moved by
    /// other means is not `framed` here.
    void setPlot(const PlotData& plot, const PlotStyle& style, bool framed = true);

signals:
    void styled(const tessera::ui::PlotStyle& style);

private:
    struct AxisRow {
        QLabel* caption;
        QLineEdit* label;
        QLineEdit* from;
        QLineEdit* to;
        QCheckBox* logarithmic;
    };

    struct SeriesRow {
        QLineEdit* name;
        QComboBox* line;
        QDoubleSpinBox* weight;
        QToolButton* colour;
    };

    AxisRow addAxisRow(QGridLayout& grid, const QString& name, const QString& caption);
    void connectAxis(const AxisRow& row, PlotStyle::Axis& axis, QString PlotData::*title);
    void connectLimits(const AxisRow& row, Limits& limits);
    void listSeries();
    SeriesRow addSeriesRow(QGridLayout& grid, std::size_t index);
    void showValues();
    void announce();

    PlotData plot_;
    PlotStyle style_;
    bool framed_ = true;
    QStringList keys_; // of the listed series
    QLineEdit* title_;
    AxisRow x_{};
    AxisRow y_{};
    AxisRow values_{};
    QComboBox* legend_;
    QCheckBox* grid_;
    QLabel* problem_;
    QScrollArea* seriesArea_;
    std::map<std::size_t, SeriesRow> series_;
};

} // namespace tessera::ui
