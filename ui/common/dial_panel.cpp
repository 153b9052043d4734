#include "ui/common/dial_panel.h"

#include <QCheckBox>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QSlider>
#include <QToolButton>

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

} // namespace

DialPanel::DialPanel(QWidget* previous, std::function<bool()> busy)
    : previous_(previous), busy_(std::move(busy)), grid_(new QGridLayout)
{
    auto* contents = new QWidget;
    auto* column = new QVBoxLayout(contents);
    column->setContentsMargins({});
    column->addLayout(grid_);
    column->addStretch();
    grid_->setColumnStretch(2, 1);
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

void DialPanel::setDials(const std::vector<Dial>& dials)
{
    const auto sameRow = [](const Row& row, const Dial& dial) {
        return row.dial.name == dial.name && row.dial.label == dial.label &&
               row.dial.isSwitch == dial.isSwitch;
    };
    if (!std::ranges::equal(rows_, dials, sameRow)) {
        rows_.clear();
        qDeleteAll(widget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
        QWidget* last = previous_;
        for (const Dial& dial : dials) {
            dial.isSwitch ? addSwitch(dial) : addSlider(dial);
            for (QWidget* next : std::initializer_list<QWidget*>{rows_.back().button, rows_.back().slider})
                if (next)
                    setTabOrder(std::exchange(last, next), next);
        }
        restyle();
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        Row& row = rows_[k];
        if (row.dial.value != dials[k].value)
            row.dial = dials[k];
        const QSignalBlocker quiet(row.slider ? static_cast<QObject*>(row.slider) : row.button);
        if (!row.slider) {
            row.button->setChecked(row.dial.value != 0);
            continue;
        }
        row.slider->setRange(0, row.dial.notches());
        row.slider->setPageStep(std::max(1, row.dial.notches() / 10));
        row.slider->setValue(row.dial.notchOf(row.dial.value));
        row.value->setText(QString::number(row.dial.value));
    }
}

void DialPanel::addSwitch(const Dial& dial)
{
    const std::size_t index = rows_.size();
    auto* box = new QCheckBox(QString(dial.label).replace('&', "&&"), widget());
    box->setObjectName("switch " + dial.name);
    box->setAccessibleName(dial.label);
    connect(box, &QCheckBox::toggled, this, [this, index](bool on) { turn(index, on); });
    grid_->addWidget(box, static_cast<int>(index), 0, 1, -1);
    rows_.push_back({dial, box});
}

void DialPanel::addSlider(const Dial& dial)
{
    const std::size_t index = rows_.size();
    const Row row{dial, new QToolButton(widget()), new QSlider(Qt::Horizontal, widget()),
                  new QLabel(widget())};
    auto* label = new QLabel(
        fontMetrics().elidedText(dial.label, Qt::ElideRight, 36 * fontMetrics().averageCharWidth()),
        widget());
    label->setTextFormat(Qt::PlainText);
    row.button->setObjectName("play " + dial.name);
    row.button->setAccessibleName(tr("Play %1").arg(dial.label));
    row.button->setToolTip(tr("Play or pause"));
    row.button->setCheckable(true);
    row.slider->setObjectName("slider " + dial.name);
    row.slider->setAccessibleName(dial.label);
    row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    connect(row.button, &QAbstractButton::clicked, this, [this, index] {
        rows_[index].waited = ticksInASweep;
        clock_.start();
    });
    connect(row.slider, &QSlider::sliderPressed, row.button,
            [play = row.button] { play->setChecked(false); });
    connect(row.slider, &QSlider::valueChanged, this,
            [this, index](int notch) { turn(index, rows_[index].dial.valueAt(notch)); });
    for (int column = 0;
         QWidget * cell : std::initializer_list<QWidget*>{row.button, label, row.slider, row.value})
        grid_->addWidget(cell, static_cast<int>(index), column++);
    rows_.push_back(row);
}

void DialPanel::turn(std::size_t index, double value)
{
    Row& row = rows_[index];
    row.dial.value = value;
    if (row.value)
        row.value->setText(QString::number(value));
    emit turned(QString(row.dial.name), value);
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
    grid_->setColumnMinimumWidth(3, fontMetrics().horizontalAdvance(QStringLiteral("-0.000")));
    for (const Row& row : rows_)
        if (row.slider) {
            row.button->setIcon(icon);
            row.button->setIconSize({side, side});
        }
    updateGeometry();
}

// New rows count for the size only once they are shown, and a scroll area does not pass that on.
bool DialPanel::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == widget() && event->type() == QEvent::LayoutRequest)
        updateGeometry();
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
