#pragma once

#include "ui/common/plot_style.h"

#include <QObject>

namespace tessera::ui {

/// What the user has made of a page's plots. Each plot has a subject, such as the name of its view, under
/// which its style, its pinned result and its zoom are kept.
class PlotStyles : public QObject {
    Q_OBJECT

public:
    PlotStyle styleOf(const QString& subject) const
    {
        return PlotStyle::fromJson(styles_[subject].toObject());
    }
    void setStyle(const QString& subject, const PlotStyle& style);

    /// As pinOf() makes it; empty for none.
    QJsonObject pinned(const QString& subject) const { return pins_[subject].toObject(); }
    void setPinned(const QString& subject, const QJsonObject& pin);

    /// A zoom holds for data whose x has the bounds that it was made for.
    QList<double> zoomOf(const QString& subject, const QRectF& bounds) const;
    void setZoom(const QString& subject, const QRectF& bounds, const QList<double>& numbers);

    /// For a new script, whose plots are others. Pins stay, to be compared with.
    void clearStyles();

    /// While a slider is what changes the results, axes and colours do not shrink to fit each.
    bool holding() const { return holding_; }
    void setHolding(bool on) { holding_ = on; }

    /// Adds the members "styles", "pins" and perhaps "zooms" to a page's state, and takes them from one.
    /// Without "zooms" there, those stay as they are.
    void addTo(QJsonObject& state, bool withZooms) const;
    void restore(const QJsonObject& state);

signals:
    void changed();

private:
    QJsonObject styles_;
    QJsonObject pins_;
    QJsonObject zooms_;
    bool holding_ = false;
};

} // namespace tessera::ui
