#include "ui/plots/style_panel.h"

#include "ui/common/command_line.h"
#include "ui/common/forms.h"
#include "ui/common/number_text.h"

#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QScrollArea>
#include <QToolButton>

namespace tessera::ui {
namespace {

template <class Widget>
Widget* styleControl(const QString& name, const QString& accessibleName)
{
    auto* widget = named<Widget>(qPrintable(name));
    widget->setAccessibleName(accessibleName);
    return widget;
}

// A choice that is the page's own is no choice, and follows the page.
template <class T>
std::optional<T> unlessSame(const T& chosen, const T& own)
{
    return chosen == own ? std::nullopt : std::optional(chosen);
}

void showText(QLineEdit& field, const QString& text)
{
    if (field.text() != text)
        field.setText(text);
}

// What has been typed, such as 2*pi, stays while it means the limit or is being worked on.
void showLimit(QLineEdit& field, std::optional<double> limit)
{
    if (field.hasFocus() && field.isModified())
        return;
    if (field.property("limit") != (limit ? QVariant(*limit) : QVariant()))
        field.setText(limit ? exactText(*limit) : QString());
    field.setProperty("limit", limit ? QVariant(*limit) : QVariant());
}

QString shownName(const PlotSeries& series)
{
    return series.label.isEmpty() ? series.name : series.label;
}

} // namespace

StylePanel::StylePanel(QWidget* plot)
    : QDialog(plot), title_(styleControl<QLineEdit>("plotTitle", tr("Title"))),
      legend_(styleControl<QComboBox>("legend", tr("Legend"))), grid_(named<QCheckBox>("grid")),
      problem_(plainLabel("styleProblem", QPalette::PlaceholderText)), seriesArea_(new QScrollArea)
{
    setWindowTitle(tr("Plot style"));
    auto* form = new QGridLayout;
    form->addWidget(labelFor(title_, tr("&Title")), 0, 0);
    form->addWidget(title_, 0, 1, 1, 4);
    x_ = addAxisRow(*form, "x", tr("&x axis"));
    y_ = addAxisRow(*form, "y", tr("&y axis"));
    values_ = addAxisRow(*form, "values", tr("&Values"));
    values_.caption->setBuddy(values_.from);
    legend_->addItems({tr("Legend above"), tr("Legend beside"), tr("Legend upper left"),
                       tr("Legend upper right"), tr("Legend lower left"), tr("Legend lower right"),
                       tr("No legend")});
    grid_->setText(tr("&Grid"));
    form->addWidget(legend_, 4, 1);
    form->addWidget(grid_, 4, 2);
    form->setColumnStretch(1, 1);
    seriesArea_->setWidgetResizable(true);
    seriesArea_->setFrameShape(QFrame::NoFrame);
    seriesArea_->setFocusPolicy(Qt::NoFocus);

    QPushButton* reset = button("resetStyle", tr("&Reset"), tr("Go back to the page's own style"));
    QPushButton* done = button("closeStyle", tr("Close"));
    auto* foot = new QHBoxLayout;
    foot->addWidget(problem_, 1);
    for (QPushButton* each : {reset, done}) {
        each->setAutoDefault(false);
        foot->addWidget(each);
    }
    auto* column = new QVBoxLayout(this);
    column->addLayout(form);
    column->addWidget(seriesArea_, 1);
    column->addLayout(foot);
    resize(84 * fontMetrics().averageCharWidth(), 22 * fontMetrics().height());

    connect(title_, &QLineEdit::textEdited, this, [this](const QString& text) {
        style_.title = unlessSame(text, plot_.title);
        announce();
    });
    connectAxis(x_, style_.x, &PlotData::xTitle);
    connectAxis(y_, style_.y, &PlotData::yTitle);
    connectLimits(values_, style_.values);
    connect(legend_, &QComboBox::activated, this, [this](int place) {
        style_.legend = unlessSame(static_cast<Legend>(place), plot_.legend);
        announce();
    });
    connect(grid_, &QCheckBox::clicked, this, [this](bool on) {
        style_.grid = on;
        announce();
    });
    connect(reset, &QPushButton::clicked, this, [this] {
        style_ = {};
        announce();
    });
    connect(done, &QPushButton::clicked, this, &QDialog::accept);
    problem_->setText(tr("Maths goes between $ signs, as in $x^2$."));
}

StylePanel::AxisRow StylePanel::addAxisRow(QGridLayout& grid, const QString& name, const QString& caption)
{
    const QString plain = QString(caption).remove(u'&');
    auto* label = styleControl<QLineEdit>(name + "Label", tr("%1: label").arg(plain));
    const AxisRow row{labelFor(label, caption), label,
                      styleControl<QLineEdit>(name + "From", tr("%1: from").arg(plain)),
                      styleControl<QLineEdit>(name + "To", tr("%1: to").arg(plain)),
                      styleControl<QCheckBox>(name + "Log", tr("%1: logarithmic").arg(plain))};
    row.label->setPlaceholderText(tr("Label"));
    row.from->setPlaceholderText(tr("From"));
    row.to->setPlaceholderText(tr("To"));
    row.logarithmic->setText(tr("Log"));
    for (QLineEdit* limit : {row.from, row.to})
        limit->setMaximumWidth(13 * fontMetrics().averageCharWidth());
    const int line = grid.rowCount();
    for (int column = 0; QWidget * cell : std::initializer_list<QWidget*>{row.caption, row.label, row.from,
                                                                          row.to, row.logarithmic})
        grid.addWidget(cell, line, column++);
    return row;
}

void StylePanel::connectAxis(const AxisRow& row, PlotStyle::Axis& axis, QString PlotData::*title)
{
    connect(row.label, &QLineEdit::textEdited, this, [this, &axis, title](const QString& text) {
        axis.label = unlessSame(text, plot_.*title);
        announce();
    });
    connect(row.logarithmic, &QCheckBox::clicked, this, [this, &axis](bool on) {
        axis.logarithmic = on;
        announce();
    });
    connectLimits(row, axis.limits);
}

void StylePanel::connectLimits(const AxisRow& row, Limits& limits)
{
    for (const auto& [box, end] : {std::pair(row.from, &limits.from), {row.to, &limits.to}})
        connect(box, &QLineEdit::editingFinished, this,
                [this, field = box, limit = end, logs = row.logarithmic] {
                    try {
                        const auto typed = field->text().trimmed().isEmpty()
                                               ? std::nullopt
                                               : std::optional(numberFrom(field->text()));
                        if (logs->isChecked() && typed.value_or(1) <= 0)
                            throw InputError("the limits of a log axis are above zero");
                        *limit = typed;
                        field->setProperty("limit", typed ? QVariant(*typed) : QVariant());
                        field->setModified(false);
                        problem_->clear();
                        announce();
                    } catch (const Error& error) {
                        problem_->setForegroundRole(QPalette::WindowText);
                        problem_->setText(QString::fromUtf8(error.what()));
                    }
                });
}

void StylePanel::setPlot(const PlotData& plot, const PlotStyle& style, bool framed)
{
    plot_ = plot;
    style_ = style;
    framed_ = framed;
    listSeries();
    showValues();
}

void StylePanel::listSeries()
{
    constexpr qsizetype mostRows = 40;
    QStringList keys;
    std::vector<std::size_t> listed;
    for (std::size_t k = 0; k < plot_.series.size() && keys.size() < mostRows; ++k)
        if (plot_.series[k].listed) {
            keys.append(QString::number(k) + PlotStyle::keyOf(plot_, k));
            listed.push_back(k);
        }
    if (std::exchange(keys_, keys) == keys)
        return;
    series_.clear();
    auto* rows = new QWidget;
    auto* grid = new QGridLayout(rows);
    grid->setContentsMargins(0, sectionGap, 0, 0);
    if (!listed.empty())
        for (int column = 0; const QString& text : {tr("Series"), tr("Line"), tr("Weight"), tr("Colour")})
            grid->addWidget(heading(text), 0, column++);
    for (const std::size_t index : listed)
        series_.emplace(index, addSeriesRow(*grid, index));
    grid->setColumnStretch(0, 1);
    grid->setRowStretch(grid->rowCount(), 1);
    if (QWidget* old = seriesArea_->takeWidget())
        old->deleteLater(); // one of its controls may be signalling
    seriesArea_->setWidget(rows);
}

StylePanel::SeriesRow StylePanel::addSeriesRow(QGridLayout& grid, std::size_t index)
{
    const QString key = PlotStyle::keyOf(plot_, index);
    const QString number = QString::number(index + 1);
    const SeriesRow row{
        styleControl<QLineEdit>("seriesName" + number, tr("Name of series %1").arg(number)),
        styleControl<QComboBox>("seriesLine" + number, tr("Line of series %1").arg(number)),
        styleControl<QDoubleSpinBox>("seriesWeight" + number, tr("Weight of series %1").arg(number)),
        styleControl<QToolButton>("seriesColour" + number, tr("Colour of series %1").arg(number))};
    row.name->setPlaceholderText(tr("Not in the legend"));
    row.line->addItems({tr("As drawn"), tr("Solid"), tr("Dashed"), tr("Dotted"), tr("Dash and dot"),
                        tr("Markers"), tr("Solid with markers"), tr("Hidden")});
    row.weight->setRange(0.1, 10);
    row.weight->setDecimals(1);
    row.weight->setSingleStep(0.2);
    connect(row.name, &QLineEdit::textEdited, this, [this, key, index](const QString& text) {
        style_.series[key].name = unlessSame(text, shownName(plot_.series[index]));
        announce();
    });
    connect(row.line, &QComboBox::activated, this, [this, key](int choice) {
        style_.series[key].line =
            choice == 0 ? std::nullopt : std::optional(static_cast<PlotStyle::Line>(choice - 1));
        announce();
    });
    connect(row.weight, &QDoubleSpinBox::valueChanged, this, [this, key](double weight) {
        style_.series[key].weight = weight;
        announce();
    });
    connect(row.colour, &QToolButton::clicked, this, [this, key, index] {
        const QColor chosen =
            QColorDialog::getColor(style_.series[key].colour.value_or(plot_.colourOf(index)), this);
        if (chosen.isValid())
            style_.series[key].colour = chosen;
        announce();
    });
    const int line = grid.rowCount();
    for (int column = 0;
         QWidget * cell : std::initializer_list<QWidget*>{row.name, row.line, row.weight, row.colour})
        grid.addWidget(cell, line, column++);
    return row;
}

void StylePanel::showValues()
{
    showText(*title_, style_.title.value_or(plot_.title));
    const auto showAxis = [&](const AxisRow& row, const PlotStyle::Axis& axis, const QString& own,
                              bool logs) {
        showText(*row.label, axis.label.value_or(own));
        showLimit(*row.from, axis.limits.from);
        showLimit(*row.to, axis.limits.to);
        row.label->setEnabled(framed_ || plot_.raster);
        row.from->setEnabled(framed_ && !plot_.surface);
        row.to->setEnabled(framed_ && !plot_.surface);
        row.logarithmic->setChecked(!plot_.raster && axis.logarithmic.value_or(logs));
        row.logarithmic->setEnabled(framed_ && !plot_.raster && (&row != &x_ || plot_.categories.isEmpty()));
    };
    showAxis(x_, style_.x, plot_.xTitle, plot_.logX || plot_.wantsLogX);
    showAxis(y_, style_.y, plot_.yTitle, plot_.logY || plot_.wantsLogY);
    showLimit(*values_.from, style_.values.from);
    showLimit(*values_.to, style_.values.to);
    values_.label->hide();
    values_.logarithmic->hide();
    for (QWidget* part : std::initializer_list<QWidget*>{values_.caption, values_.from, values_.to})
        part->setVisible(framed_ && plot_.raster && !plot_.raster->entries && !plot_.raster->inColour());
    legend_->setCurrentIndex(static_cast<int>(style_.legend.value_or(plot_.legend)));
    legend_->setEnabled(framed_);
    grid_->setChecked(style_.grid.value_or(plot_.grid.value_or(!plot_.raster)));
    grid_->setEnabled(framed_ && !plot_.surface);
    for (const auto& [index, row] : series_) {
        const PlotStyle::Series chosen = style_.series.value(PlotStyle::keyOf(plot_, index));
        const QSignalBlocker quiet(row.weight);
        showText(*row.name, chosen.name.value_or(shownName(plot_.series[index])));
        row.line->setCurrentIndex(chosen.line ? static_cast<int>(*chosen.line) + 1 : 0);
        if (const double weight = chosen.weight.value_or(plot_.series[index].weight);
            weight != row.weight->value())
            row.weight->setValue(weight);
        QPixmap swatch(16, 16);
        swatch.fill(chosen.colour.value_or(plot_.colourOf(index)));
        row.colour->setIcon(swatch);
    }
}

void StylePanel::announce()
{
    emit styled(PlotStyle(style_)); // a copy, since the answer comes back through setPlot()
}

} // namespace tessera::ui
