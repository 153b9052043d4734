#include "ui/pages/arrays/result_view.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "ui/common/choosers.h"
#include "ui/common/forms.h"
#include "ui/common/number_table.h"
#include "ui/common/view_buttons.h"
#include "ui/common/workspace.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QCheckBox>
#include <QSpinBox>
#include <QStackedWidget>

namespace tessera::ui {
namespace {

// Whether a zoom into one plot still means something in the other.
bool sameGround(const Presentation& a, const Presentation& b)
{
    const auto extent = [](const PlotData& plot) {
        return plot.raster
                   ? plot.raster->extent().size()
                   : QSizeF(plot.series.size(), plot.series.empty() ? 0 : plot.series[0].points.size());
    };
    if (a.view == View::Surface ||
        a.view == View::Plot) // a camera stays, and a script may draw anything next
        return a.view == View::Surface && b.view == View::Surface;
    return a.view == b.view && a.plot.xTitle == b.plot.xTitle && a.plot.yTitle == b.plot.yTitle &&
           extent(a.plot) == extent(b.plot);
}

// Shows a choice among `count` things, if there is any, and signals nothing.
void offerChoice(QSpinBox& box, std::int64_t count, int wanted)
{
    const QSignalBlocker quiet(box);
    box.setMaximum(static_cast<int>(std::min<std::int64_t>(count - 1, INT_MAX)));
    if (box.value() != wanted) // or else what is being typed would be rewritten
        box.setValue(wanted);
    box.setVisible(count > 1);
}

QStringList partNames()
{
    return {"magnitude", "real", "imaginary", "phase"};
}

} // namespace

ResultView::ResultView(bool openGl)
    : shown_{.obstacle = tr("There is no result yet.")}, views_(new QButtonGroup(this)),
      automatic_(named<QCheckBox>("automatic", tr("Choose the view from the shape of the result"))),
      summary_(plainLabel("summary")),
      item_(named<QSpinBox>("item", tr("Counts through the result's arrays, whose shapes differ"))),
      slice_(named<QSpinBox>("slice", tr("Counts through the leading axes"))),
      part_(named<QComboBox>("part", tr("What to show of complex numbers"))), bins_(named<QSpinBox>("bins")),
      firstIsX_(named<QCheckBox>("firstIsX")), colours_(new ColourMapChooser), stack_(new QStackedWidget),
      words_(plainLabel("words")), table_(new NumberTable(numbers_)), plot_(new PlotWidget(openGl))
{
    words_->setAlignment(Qt::AlignCenter);
    words_->setMargin(24);
    words_->setFrameShape(QFrame::StyledPanel);
    words_->setBackgroundRole(QPalette::Base);
    words_->setAutoFillBackground(true);
    words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    table_->setObjectName("numbers");
    table_->setAccessibleName(tr("Result"));
    connect(table_, &NumberTable::refused, this, &ResultView::refused);
    connect(plot_, &PlotWidget::exportRequested, this, &ResultView::exportRequested);
    for (QWidget* pane : std::initializer_list<QWidget*>{words_, table_, plot_})
        stack_->addWidget(pane);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(keepBackstage(widgetOf(createViewButtons())));
    column->addWidget(keepBackstage(widgetOf(createOptions())));
    column->addWidget(stack_, 1);
    showOptions();
}

QLayout* ResultView::createViewButtons()
{
    const QStringList titles{tr("Table"),    tr("Line"),    tr("Scatter"), tr("Histogram"),
                             tr("Heat map"), tr("Surface"), tr("Plot")};
    QHBoxLayout* row =
        viewButtons(*views_, viewNames(), titles, fontMetrics().horizontalAdvance(tr("Scatter")) + 20);
    views_->button(0)->setChecked(true);
    connect(views_, &QButtonGroup::idClicked, this,
            [this](int view) { chooseView(static_cast<View>(view)); });
    automatic_->setText(tr("A&utomatic"));
    automatic_->setChecked(true);
    connect(automatic_, &QCheckBox::clicked, this, &ResultView::settingsChanged);
    row->addSpacing(sectionGap);
    row->addWidget(automatic_);
    row->addStretch();
    return row;
}

QLayout* ResultView::createOptions()
{
    summary_->setWordWrap(false);
    summary_->setMinimumHeight(colours_->sizeHint().height());
    item_->setPrefix(tr("Array "));
    item_->setAccessibleName(tr("Array"));
    slice_->setPrefix(tr("Slice "));
    slice_->setAccessibleName(tr("Slice"));
    part_->setAccessibleName(tr("Part of complex numbers"));
    part_->addItems({tr("Magnitude"), tr("Real part"), tr("Imaginary part"), tr("Phase")});
    bins_->setRange(0, 10'000);
    bins_->setSuffix(tr(" bins"));
    bins_->setSpecialValueText(tr("Automatic bins"));
    bins_->setAccessibleName(tr("Bins"));
    firstIsX_->setChecked(true);
    for (const auto& [box, wanted] : {std::pair(item_, &wantedItem_), {slice_, &wantedSlice_}})
        connect(box, &QSpinBox::valueChanged, this, [this, kept = wanted](int number) {
            *kept = number;
            emit settingsChanged();
        });
    connect(bins_, &QSpinBox::valueChanged, this, &ResultView::settingsChanged);
    connect(part_, &QComboBox::currentIndexChanged, this, &ResultView::settingsChanged);
    connect(firstIsX_, &QCheckBox::toggled, this, &ResultView::settingsChanged);
    connect(colours_, &QComboBox::currentIndexChanged, this, [this] { showData(true); });

    auto* row = new QHBoxLayout;
    row->addWidget(summary_, 1);
    for (QWidget* option : std::initializer_list<QWidget*>{item_, slice_, part_, bins_, firstIsX_, colours_})
        row->addWidget(option);
    return row;
}

ViewSettings ResultView::settings() const
{
    return {.view = automatic_->isChecked() ? std::nullopt
                                            : std::optional(static_cast<View>(views_->checkedId())),
            .slice = wantedSlice_,
            .part = static_cast<Part>(part_->currentIndex()),
            .bins = bins_->value(),
            .firstIsX = firstIsX_->isChecked(),
            .item = wantedItem_};
}

void ResultView::chooseView(std::optional<View> view)
{
    automatic_->setChecked(!view);
    if (view)
        views_->button(static_cast<int>(*view))->setChecked(true);
    emit settingsChanged();
}

QJsonObject ResultView::state() const
{
    const ViewSettings chosen = settings();
    QJsonObject all{{"kind", chosen.view ? viewNames()[static_cast<int>(*chosen.view)] : "auto"},
                    {"slice", wantedSlice_},
                    {"part", partNames()[part_->currentIndex()]},
                    {"bins", chosen.bins},
                    {"firstIsX", chosen.firstIsX},
                    {"colours", colours_->currentText()}};
    if (wantedItem_ > 0)
        all["item"] = wantedItem_;
    return all;
}

void ResultView::restore(const QJsonObject& state)
{
    wantedItem_ = std::max(0, state["item"].toInt());
    wantedSlice_ = std::max(0, state["slice"].toInt());
    part_->setCurrentIndex(storedChoice(state["part"], partNames(), 0));
    bins_->setValue(state["bins"].toInt());
    firstIsX_->setChecked(state["firstIsX"].toBool(true));
    colours_->setCurrentText(state["colours"].toString());
    const int view = storedChoice(state["kind"], viewNames(), -1);
    chooseView(view < 0 ? std::nullopt : std::optional(static_cast<View>(view)));
}

void ResultView::setPresentation(const Presentation& presentation)
{
    const bool keepView = sameGround(shown_, presentation);
    shown_ = presentation;
    showOptions();
    showData(keepView);
}

void ResultView::showOptions()
{
    const QSignalBlocker quiet(this);
    views_->button(static_cast<int>(shown_.view))->setChecked(true);
    summary_->setText(shown_.summary + (shown_.slices > 1 ? "  ·  " + shown_.sliceIndex : QString()));
    offerChoice(*item_, shown_.items, wantedItem_);
    offerChoice(*slice_, shown_.slices, wantedSlice_);
    part_->setVisible(shown_.takesPart);
    bins_->setVisible(shown_.view == View::Histogram);
    firstIsX_->setText(tr("First %1 is x").arg(shown_.firstAsX));
    firstIsX_->setVisible(!shown_.firstAsX.isEmpty());
    colours_->setVisible(shown_.plot.raster && !shown_.plot.raster->inColour());
}

void ResultView::showWords(const QString& words, double magnification)
{
    QFont sized = font();
    sized.setPointSizeF(sized.pointSizeF() * magnification);
    words_->setFont(sized);
    words_->setText(words);
    stack_->setCurrentWidget(words_);
}

void ResultView::showData(bool keepView)
{
    if (shown_.plot.raster)
        shown_.plot.raster->scale.map = &colours_->colourMap();
    numbers_.setArray(shown_.table);
    const bool plotted = shown_.obstacle.isEmpty() && shown_.view != View::Table;
    plot_->setSubject(viewNames()[static_cast<int>(shown_.view)]);
    if (shown_.panels.empty())
        plot_->setData(plotted ? shown_.plot : PlotData(), keepView);
    else
        plot_->setPanels(shown_.panels, keepView);
    if (plotted) {
        stack_->setCurrentWidget(plot_);
    } else if (!shown_.obstacle.isEmpty()) {
        showWords(shown_.obstacle, 1.1);
    } else if (shown_.table.rank() == 0) {
        showWords(QString::fromStdString(io::formatElement(shown_.table, 0)), 2.5);
    } else {
        table_->setNumbersInCell(isComplex(shown_.table.dtype()) ? 2 : 1);
        stack_->setCurrentWidget(table_);
    }
}

Figure ResultView::figure() const
{
    if (!shown_.obstacle.isEmpty())
        throw InputError("there is no plot to export", shown_.obstacle.toStdString());
    if (shown_.view != View::Table)
        return plot_->figure();
    return {shown_.plot.title, table_->portrait(shown_.plot.title),
            [array = shown_.table](const std::filesystem::path& path, const Progress& progress) {
                io::writeArray(path, array, progress);
            }};
}

} // namespace tessera::ui
