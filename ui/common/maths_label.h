#pragma once

#include <QWidget>

namespace tessera::ui {

/// Lines of typeset text, each in its colour. A line that is too long for the widget ends in dots. Its height
/// depends on the number of lines alone, so that what stands beside it holds still.
class MathsLabel : public QWidget {
public:
    struct Line {
        QString text;
        std::size_t colour = 0; // a series'
    };

    MathsLabel();

    void setLines(const QList<Line>& lines);
    const QList<Line>& lines() const { return lines_; }

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    double lineHeight() const;

    QList<Line> lines_;
};

} // namespace tessera::ui
