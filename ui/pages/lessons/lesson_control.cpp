#include "ui/pages/lessons/lesson_control.h"

#include "ui/common/dial_panel.h"
#include "ui/common/forms.h"
#include "ui/common/maths_label.h"
#include "ui/common/veil.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/plots/plot_widget.h"

#include <QGridLayout>

namespace tessera::ui {

LessonControl::LessonControl(bool openGl, std::function<bool()> busy)
    : plot_(new PlotWidget(openGl)), veil_(new Veil), polynomials_(named<MathsLabel>("polynomials")),
      simplex_(new SimplexView), dials_(new DialPanel(simplex_, std::move(busy))), facts_(plainLabel("facts"))
{
    plot_->setWheelNeedsFocus(true);
    facts_->setAccessibleName(tr("Results"));
    facts_->setAlignment(Qt::AlignTop);
    facts_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    dials_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed); // so that no row is scrolled away
    simplex_->setMaximumSize(QSize(16, 12) * fontMetrics().height());

    // The dials come first, so that facts of another length do not move them from under the pointer.
    auto* side = new QVBoxLayout;
    side->addWidget(dials_);
    side->addWidget(facts_);
    side->addStretch();
    controls_ = new QHBoxLayout;
    controls_->setSpacing(sectionGap);
    controls_->addWidget(simplex_);
    controls_->addLayout(side, 1);
    auto* layers = new QGridLayout;
    layers->addWidget(plot_, 0, 0);
    layers->addWidget(veil_, 0, 0);
    layers->addWidget(polynomials_, 1, 0);
    layers->setRowStretch(0, 1);
    whole_ = new QVBoxLayout(this);
    whole_->setContentsMargins({});
    whole_->addWidget(widgetOf(controls_));
    whole_->addLayout(layers, 1);
    polynomials_->hide();
    facts_->hide();

    connect(dials_, &DialPanel::turned, this, [this](const QString& name, double value) {
        std::ranges::find(block_.dials, name, &Dial::name)->value = value;
        emit turned(name, value);
    });
    connect(simplex_, &SimplexView::moved, this, [this] { emit moved(simplex_->moves()); });
    connect(plot_, &PlotWidget::handleMoved, this, &LessonControl::followHandle);
}

// In a wide room, such as the stage, a simplex leaves more to the plot by standing beside it.
void LessonControl::resizeEvent(QResizeEvent*)
{
    const bool beside = simplices_ && 2 * width() > 3 * height() && width() > 50 * fontMetrics().height();
    whole_->setDirection(beside ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    controls_->setDirection(beside ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    controls_->setStretchFactor(simplex_, beside);
    controls_->parentWidget()->setMaximumWidth(beside ? width() / 4 : QWIDGETSIZE_MAX);
}

void LessonControl::setBlock(const LessonBlock& block, const std::shared_ptr<const SimplexSet>& simplex,
                             const Moves& moves)
{
    block_ = block;
    dials_->stopPlaying();
    dials_->setDials(block.dials, false);
    dials_->setVisible(!block.dials.empty());
    if (std::exchange(simplices_, simplex) != simplex)
        simplex_->setSimplices(simplex, moves);
    else if (simplex)
        simplex_->setMoves(moves);
    simplex_->setVisible(simplex != nullptr);
}

// The point can be dragged along each axis whose coordinate is a slider.
void LessonControl::followHandle(QPointF place)
{
    const QStringList names = block_.setting("at").split(u',');
    for (qsizetype axis = 0; axis < std::min<qsizetype>(names.size(), 2); ++axis)
        for (Dial& dial : block_.dials)
            if (dial.name == names[axis].trimmed()) {
                dial.value = dial.valueAt(dial.notchOf(axis == 0 ? place.x() : place.y()));
                emit turned(dial.name, dial.value);
            }
    dials_->setDials(block_.dials);
}

void LessonControl::showResult(const LessonResult& result)
{
    hasPlot_ = !result.plots.empty();
    plot_->setPanels(hasPlot_ ? result.plots : std::vector<PlotData>(1), true);
    plot_->setVisible(hasPlot_);
    veil_->hide();
    facts_->setText(result.facts.join('\n'));
    facts_->setVisible(!result.facts.isEmpty());
    QList<MathsLabel::Line> lines;
    for (qsizetype k = 0; k < result.polynomials.size(); ++k)
        if (!result.polynomials[k].isEmpty())
            lines.append(
                {result.polynomials[k], result.polynomials.size() == 1 ? 1U : static_cast<std::size_t>(k)});
    polynomials_->setLines(lines);
    polynomials_->setVisible(!lines.isEmpty());
}

void LessonControl::showFailure()
{
    veil_->show();
}

} // namespace tessera::ui
