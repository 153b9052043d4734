#include "ui/plots/plot_pane.h"

#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>

namespace tessera::ui {
namespace {

// Return or a click elsewhere ends it, and Escape drops the change.
class LabelField : public QLineEdit {
public:
    using QLineEdit::QLineEdit;

protected:
    bool event(QEvent* event) override
    {
        const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
        if (!isKey || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
            return QLineEdit::event(event);
        event->accept();
        if (event->type() == QEvent::KeyPress) {
            setModified(false);
            parentWidget()->setFocus();
        }
        return true;
    }

    void focusOutEvent(QFocusEvent* event) override
    {
        QLineEdit::focusOutEvent(event);
        if (event->reason() != Qt::PopupFocusReason)
            emit editingFinished(); // which Qt spares an unchanged text
    }
};

} // namespace

PlotPane::PlotPane()
{
    setFrameShape(StyledPanel);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

bool PlotPane::event(QEvent* event)
{
    if (event->type() == QEvent::Wheel && wheelNeedsFocus_ && !hasFocus()) {
        event->ignore();
        return false;
    }
    if (event->type() == QEvent::FocusIn)
        emit focused();
    return QFrame::event(event);
}

void PlotPane::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const Paper paper{palette().color(QPalette::Active, QPalette::Text),
                      palette().color(QPalette::Active, QPalette::Base)};
    painter.fillRect(rect(), paper.ground);
    drawFrame(&painter);
    paintPlot(painter, paper);
    if (hasFocus()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(rect());
    }
}

void PlotPane::mouseDoubleClickEvent(QMouseEvent* event)
{
    mousePressEvent(event);
    for (const LabelPlace& label : labels())
        if (label.box.contains(event->position()))
            return edit(label);
    emit resetRequested();
}

void PlotPane::edit(const LabelPlace& label)
{
    using enum LabelPlace::Kind;
    const PlotSeries* series = label.kind == Series ? &data_.series[label.series] : nullptr;
    const QString text = series                ? (series->label.isEmpty() ? series->name : series->label)
                         : label.kind == Title ? data_.title
                         : label.kind == X     ? data_.xTitle
                                               : data_.yTitle;
    auto* field = new LabelField(text, this);
    field->setObjectName("labelField");
    field->setAccessibleName(tr("Label"));
    field->setPlaceholderText(tr("Maths goes between $ signs"));
    QRect place(0, 0, std::min(width(), 44 * fontMetrics().averageCharWidth()), field->sizeHint().height());
    place.moveCenter(label.box.center().toPoint());
    place.moveTo(std::clamp(place.left(), 0, width() - place.width()),
                 std::max(0, std::min(place.top(), height() - place.height())));
    field->setGeometry(place);
    connect(field, &QLineEdit::editingFinished, this, [this, field, label] {
        field->disconnect(this);
        if (field->hasFocus())
            setFocus();
        field->hide();
        field->deleteLater();
        if (field->isModified())
            emit labelEdited(label, field->text());
    });
    field->selectAll();
    field->show();
    field->setFocus();
}

} // namespace tessera::ui
