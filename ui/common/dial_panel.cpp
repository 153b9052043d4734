#include "ui/common/dial_panel.h"

#include "core/base/error.h"
#include "ui/common/number_text.h"

#include <QCheckBox>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QSlider>
#include <QToolButton>
#include <QToolTip>

namespace tessera::ui {
namespace {

constexpr int ticksInASweep = 200;

// A triangle when off, and two bars when on.
QIcon playIcon(const QColor& colour)
{
    QIcon icon;
    for (const QIcon::State state : {QIcon::Off, QIcon::On}) {
        QPixmap picture(64, 64);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        if (state == QIcon::Off)
            painter.drawPolygon(QPolygon({{14, 6}, {14, 58}, {58, 32}}));
        else
            painter.drawRects(QList<QRect>{{12, 8, 14, 48}, {38, 8, 14, 48}});
        painter.end();
        icon.addPixmap(picture, QIcon::Normal, state);
    }
    return icon;
}

// If it is too long for the field, its start shows.
void showNumber(QLineEdit& field, double value)
{
    field.setText(QString::number(value));
    field.setCursorPosition(0);
}

} // namespace

DialPanel::DialPanel(QWidget* previous, std::function<bool()> busy)
    : previous_(previous), busy_(std::move(busy)), grid_(new QGridLayout)
{
    auto* contents = new QWidget;
    auto* column = new QVBoxLayout(contents);
    column->setContentsMargins({});
    column->addLayout(grid_);
    column->addStretch();
    setWidget(contents);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setAccessibleName(tr("Sliders"));
    clock_.setInterval(33);
    connect(&clock_, &QTimer::timeout, this, &DialPanel::tick);
}

QSize DialPanel::sizeHint() const
{
    return {34 * fontMetrics().averageCharWidth(), widget()->sizeHint().height()};
}

QSize DialPanel::minimumSizeHint() const
{
    return QSize(10, 1) * fontMetrics().height();
}

void DialPanel::setDials(const std::vector<Dial>& dials, bool keepRanges)
{
    const auto sameRow = [](const Row& row, const Dial& dial) {
        return row.dial.name == dial.name && row.dial.label == dial.label &&
               row.dial.isSwitch == dial.isSwitch;
    };
    if (!std::ranges::equal(rows_, dials, sameRow)) {
        for (const Row& row : std::exchange(rows_, {}))
            if (row.value)
                row.value->disconnect(this); // it signals as it loses the focus
        qDeleteAll(widget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
        QWidget* last = previous_;
        for (const Dial& dial : dials) {
            dial.isSwitch ? addSwitch(dial) : addSlider(dial);
            for (QWidget* next : std::initializer_list<QWidget*>{rows_.back().button, rows_.back().slider,
                                                                 rows_.back().value})
                if (next)
                    setTabOrder(std::exchange(last, next), next);
        }
        columns_ = 0;
        restyle();
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        if (!keepRanges || rows_[k].dial.value != dials[k].value)
            rows_[k].dial = dials[k];
        showRow(rows_[k]);
    }
}

void DialPanel::showRow(const Row& row)
{
    const QSignalBlocker quiet(row.slider ? static_cast<QObject*>(row.slider) : row.button);
    if (!row.slider)
        return row.button->setChecked(row.dial.value != 0);
    row.slider->setRange(0, row.dial.notches());
    row.slider->setPageStep(std::max(1, row.dial.notches() / 10));
    row.slider->setValue(row.dial.notchOf(row.dial.value));
    if (!row.value->isModified())
        showNumber(*row.value, row.dial.value);
}

void DialPanel::arrange()
{
    constexpr int cells = 5; // of a dial, with a gap
    const int count = static_cast<int>(rows_.size());
    const int columns =
        std::clamp(width() / (52 * fontMetrics().averageCharWidth()), 1, std::clamp(count, 1, 3));
    if (std::exchange(columns_, columns) == columns)
        return;
    while (const QLayoutItem* item = grid_->takeAt(0))
        delete item;
    for (int column = 0; column < 3; ++column) {
        grid_->setColumnStretch(cells * column + 2, column < columns ? 1 : 0);
        grid_->setColumnMinimumWidth(cells * column + 4, column + 1 < columns ? fontMetrics().height() : 0);
    }
    for (int k = 0; k < count; ++k) {
        const Row& row = rows_[k];
        int cell = cells * (k % columns);
        if (!row.slider)
            grid_->addWidget(row.button, k / columns, cell, 1, cells - 1);
        else
            for (QWidget* part :
                 std::initializer_list<QWidget*>{row.button, row.label, row.slider, row.value})
                grid_->addWidget(part, k / columns, cell++);
    }
}

void DialPanel::resizeEvent(QResizeEvent* event)
{
    QScrollArea::resizeEvent(event);
    arrange();
}

void DialPanel::addSwitch(const Dial& dial)
{
    const std::size_t index = rows_.size();
    auto* box = new QCheckBox(QString(dial.label).replace('&', "&&"), widget());
    box->setObjectName("switch " + dial.name);
    box->setAccessibleName(dial.label);
    connect(box, &QCheckBox::toggled, this, [this, index](bool on) { turn(index, on); });
    rows_.push_back({dial, box});
}

void DialPanel::addSlider(const Dial& dial)
{
    const std::size_t index = rows_.size();
    const Row row{dial, new QToolButton(widget()), new QSlider(Qt::Horizontal, widget()),
                  new QLabel(widget()), new QLineEdit(widget())};
    row.label->setTextFormat(Qt::PlainText);
    row.label->setText(
        fontMetrics().elidedText(dial.label, Qt::ElideRight, 36 * fontMetrics().averageCharWidth()));
    row.button->setObjectName("play " + dial.name);
    row.button->setAccessibleName(tr("Play %1").arg(dial.label));
    row.button->setToolTip(tr("Play or pause"));
    row.button->setCheckable(true);
    row.slider->setObjectName("slider " + dial.name);
    row.slider->setAccessibleName(dial.label);
    row.value->setObjectName("value " + dial.name);
    row.value->setAccessibleName(tr("Value of %1").arg(dial.label));
    row.value->setToolTip(tr("A number, or such as 2*pi"));
    row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    connect(row.value, &QLineEdit::editingFinished, this, [this, index] { takeTyped(index); });
    connect(row.button, &QAbstractButton::clicked, this, [this, index] {
        rows_[index].waited = ticksInASweep;
        clock_.start();
    });
    connect(row.slider, &QSlider::sliderPressed, row.button,
            [play = row.button] { play->setChecked(false); });
    connect(row.slider, &QSlider::valueChanged, this,
            [this, index](int notch) { turn(index, rows_[index].dial.valueAt(notch)); });
    rows_.push_back(row);
}

void DialPanel::turn(std::size_t index, double value)
{
    Row& row = rows_[index];
    row.dial.value = value;
    if (row.value)
        showNumber(*row.value, value);
    emit turned(QString(row.dial.name), value);
}

void DialPanel::takeTyped(std::size_t index)
{
    Row& row = rows_[index];
    if (!row.value->isModified())
        return;
    row.value->setModified(false);
    row.button->setChecked(false);
    try {
        const double typed = numberFrom(row.value->text());
        if (row.dial.typed == Dial::Typed::Free)
            row.dial.setWidening(typed);
        else if (row.dial.typed == Dial::Typed::Bounded)
            row.dial.value = std::clamp(typed, row.dial.low, row.dial.high);
        else
            row.dial.value = row.dial.valueAt(row.dial.notchOf(typed));
        showRow(row);
        turn(index, row.dial.value);
    } catch (const Error& error) {
        showRow(row);
        QToolTip::showText(row.value->mapToGlobal(QPoint()),
                           "<p>" + QString::fromUtf8(error.what()).toHtmlEscaped() + "</p>", row.value);
    }
}

void DialPanel::tick()
{
    bool playing = false;
    const bool waiting = busy_();
    for (Row& row : rows_) {
        if (!row.slider || !row.button->isChecked())
            continue;
        playing = true;
        const bool pausing = row.button->isDown(); // a further notch would be a step of its own for Undo
        const int notches = std::max(1, row.slider->maximum());
        if (++row.waited < ticksInASweep / std::max(notches, 10) || waiting || pausing)
            continue;
        row.waited = 0;
        const int notch = row.slider->value();
        row.heading = notch == notches ? -1 : notch == 0 ? 1 : row.heading;
        row.slider->setValue(notch + row.heading * std::max(1, notches / ticksInASweep));
    }
    if (!playing)
        clock_.stop();
}

void DialPanel::stopPlaying()
{
    for (const Row& row : rows_)
        if (row.slider)
            row.button->setChecked(false);
}

void DialPanel::restyle()
{
    const QIcon icon = playIcon(palette().color(QPalette::ButtonText));
    const int side = fontMetrics().ascent();
    for (const Row& row : rows_)
        if (row.slider) {
            row.button->setIcon(icon);
            row.button->setIconSize({side, side});
            row.value->setFixedWidth(fontMetrics().horizontalAdvance(QStringLiteral("-0.00000")) + 10);
        }
    arrange();
    updateGeometry();
}

bool DialPanel::eventFilter(QObject* watched, QEvent* event)
{
    // New rows count for the size only once they are shown, and a scroll area does not pass that on.
    if (watched == widget() && event->type() == QEvent::LayoutRequest)
        updateGeometry();
    // Qt drops a change of size that comes while it delivers the first one, as when the columns change.
    if (watched == widget() && event->type() == QEvent::Show)
        widget()->layout()->invalidate();
    return QScrollArea::eventFilter(watched, event);
}

void DialPanel::hideEvent(QHideEvent*)
{
    stopPlaying();
}

void DialPanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        restyle();
    QScrollArea::changeEvent(event);
}

} // namespace tessera::ui
