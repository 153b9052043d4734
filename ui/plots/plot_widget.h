#pragma once

#include "ui/plots/plot_pane.h"
#include "ui/plots/plot_styles.h"

#include <QPointer>
#include <QWidget>

class QAbstractButton;

namespace tessera::ui {

class StylePanel;
class ViewBar;

/// The plot that all pages share: one panel or several, in the user's style, over a bar that pins, styles,
/// resets and exports. What is asked of one panel is asked of the one that was last clicked.
class PlotWidget : public QWidget, public FigureSource {
    Q_OBJECT

public:
    /// `openGl` is for surfaces.
    explicit PlotWidget(bool openGl = false);

    /// Names what the next data shows, such as a view of the page. Each subject has a style of its own.
    void setSubject(const QString& subject) { subject_ = subject; }

    /// A view that the user has chosen stays, if `keepView`.
    void setData(PlotData plot, bool keepView = false);
    void setPanels(std::vector<PlotData> plots, bool keepView = false);

    /// As the page gave it, and as it is drawn.
    const PlotData& plotData() const { return panels_[current_].given; }
    const PlotData& shownData() const;

    PlotStyle plotStyle() const { return styles_->styleOf(panels_[current_].subject); }

    /// In the drawn data's coordinates; top() is the lowest y.
    QRectF view() const;
    void resetView();

    /// The widget that takes the mouse, and where a point lies in it.
    PlotPane* canvas() const { return panels_[current_].pane; }
    QPointF positionOf(QPointF value) const;

    /// See PlotPane.
    void setWheelNeedsFocus(bool needs);

    Figure figure() const override;

signals:
    /// If nothing is connected to this, the page exports this plot.
    void exportRequested();

    /// By a zoom, a reset or a style.
    void viewChanged();

    void handleMoved(QPointF place);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    struct Panel {
        PlotData given{};
        QString subject{};
        PlotData pinned{};
        QRectF bounds{};              // of the styled data alone
        std::optional<QRectF> held{}; // the frame so far, while a slider moves
        std::optional<ColourScale> heldScale{};
        PlotPane* pane = nullptr;
        PlotPane* pinPane = nullptr; // of a raster, whose pinned result stands beside it
    };

    PlotHost* host() const;
    bool findStyles();
    PlotData withPinned(const Panel& panel) const;
    void holdStill(Panel& panel, PlotData& shown) const;
    PlotPane* sparePane(bool surface);
    void connectPane(PlotPane& pane);
    std::size_t panelOf(const PlotPane& pane) const;
    void restyle();
    void draw();
    void placePanes();
    void showStatus();
    void rename(const PlotPane& pane, const LabelPlace& label, const QString& text);
    void pin(bool on);
    void openStylePanel();
    void requestExport();

    bool openGl_;
    bool wheelNeedsFocus_ = false;
    QString subject_ = QStringLiteral("plot");
    std::vector<Panel> panels_;
    std::size_t current_ = 0;
    std::vector<PlotPane*> panes_; // with those that are hidden and spare
    PlotStyles ownStyles_;         // until it lies on a page
    QPointer<PlotStyles> styles_;
    QWidget* board_;
    ViewBar* bar_;
    QAbstractButton* pin_;
    StylePanel* stylePanel_ = nullptr;
};

} // namespace tessera::ui
