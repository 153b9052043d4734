#include "ui/plots/legend_box.h"

#include <QObject>
#include <QPainter>

namespace tessera::ui {
namespace {

// In units of the type's size.
constexpr double sampleWidth = 1.9;
constexpr double sampleRoom = sampleWidth + 0.4;

} // namespace

LegendBox::LegendBox(const PlotData& data, const QFont& font, QSizeF room, bool inRows)
    : em_(font.pixelSize())
{
    constexpr std::size_t mostEntries = 40;
    const auto lettered = [&](const QString& text) {
        return Typeset(text, font, room.width() - sampleRoom * em_, 2);
    };
    std::size_t leftOut = 0;
    for (std::size_t k = 0; k < data.series.size(); ++k) {
        const PlotSeries& series = data.series[k];
        if (!series.listed || series.name.isEmpty() || series.points.isEmpty())
            continue;
        if (entries_.size() < mostEntries)
            entries_.push_back({lettered(series.label.isEmpty() ? series.name : series.label), k});
        else
            ++leftOut;
    }
    for (const Strip& strip : data.strips)
        if (!strip.name.isEmpty())
            entries_.push_back({lettered(strip.name), {}, strip});
    for (;; ++leftOut) {
        if (leftOut > 0)
            entries_.push_back({lettered(QObject::tr("and %1 more").arg(leftOut))});
        arrange(room.width(), inRows);
        if (size_.height() <= room.height() || entries_.size() <= 2)
            return;
        entries_.resize(entries_.size() - (leftOut > 0 ? 2 : 1));
    }
}

void LegendBox::arrange(double width, bool inRows)
{
    size_ = {0, 0};
    for (auto first = entries_.begin(); first != entries_.end();) {
        double right = 0;
        double height = 0;
        auto end = first;
        for (; end != entries_.end(); ++end) {
            const double left = end == first ? 0 : right + 1.2 * em_;
            const double length = sampleRoom * em_ + end->text.width();
            if (end != first && (!inRows || left + length > width))
                break;
            end->box = {left, size_.height(), length, 0};
            right = left + length;
            height = std::max(height, end->text.height() + 0.2 * em_);
        }
        for (; first != end; ++first)
            first->box.setHeight(height);
        size_ = {std::max(size_.width(), right), size_.height() + height};
    }
}

void LegendBox::paint(QPainter& painter, Marks& marks, const Paper& paper) const
{
    for (const Entry& entry : entries_) {
        const QRectF place = entry.box.translated(corner_);
        const QRectF sample(place.left(), place.center().y() - 0.4 * em_, sampleWidth * em_, 0.8 * em_);
        if (entry.series)
            marks.paintSample(*entry.series, sample);
        else if (entry.strip)
            marks.paintSample(*entry.strip, sample);
        painter.setPen(paper.text);
        entry.text.paint(painter, place.adjusted(sampleRoom * em_, 0, 0, 0), Qt::AlignLeft);
    }
}

std::vector<LabelPlace> LegendBox::labels() const
{
    std::vector<LabelPlace> places;
    for (const Entry& entry : entries_)
        if (entry.series)
            places.push_back({LabelPlace::Kind::Series, entry.box.translated(corner_), *entry.series});
    return places;
}

} // namespace tessera::ui
