#pragma once

#include "ui/plots/figure.h"
#include "ui/plots/legend_box.h"

#include <QFrame>

namespace tessera::ui {

/// One panel of a plot, flat or as a surface. A double click edits a label, and elsewhere resets the view.
class PlotPane : public QFrame {
    Q_OBJECT

public:
    /// The plot as it is drawn, after its style. A view that the user has chosen stays.
    virtual void setData(PlotData plot) = 0;
    const PlotData& plotData() const { return data_; }

    /// The view that the user has chosen, as numbers to store; none if there is none. Numbers that make no
    /// view reset it. Setting signals nothing.
    virtual QList<double> zoom() const = 0;
    virtual void setZoom(const QList<double>& numbers) = 0;

    /// How to move the view.
    virtual QString hint() const = 0;

    /// Paints the present view for an export.
    virtual Figure::Paint portrait() const = 0;

    /// Where each text lies.
    virtual std::vector<LabelPlace> labels() const = 0;

    /// Leaves the wheel to what is around it until it has been clicked, as among text that scrolls.
    void setWheelNeedsFocus(bool needs) { wheelNeedsFocus_ = needs; }

signals:
    void zoomed();
    void resetRequested();
    void focused();
    void labelEdited(const tessera::ui::LabelPlace& label, const QString& text);

protected:
    PlotPane();

    virtual void paintPlot(QPainter& painter, const Paper& paper) = 0;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

    PlotData data_;

private:
    void edit(const LabelPlace& label);

    bool wheelNeedsFocus_ = false;
};

} // namespace tessera::ui
