#include "ui/pages/body/body_page.h"

#include "core/moments/moments_text.h"
#include "ui/common/banner.h"
#include "ui/common/dialogs.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/monomial_text.h"
#include "ui/common/number_table.h"
#include "ui/common/strings.h"
#include "ui/common/table_dialog.h"
#include "ui/common/view_bar.h"
#include "ui/common/view_buttons.h"
#include "ui/pages/body/body_controls.h"
#include "ui/pages/body/body_state.h"
#include "ui/pages/body/body_view.h"
#include "ui/plots/style_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QSlider>
#include <QSplitter>
#include <QStackedWidget>

namespace tessera::ui {
namespace {

// The library's messages name settings, which are controls here.
QString inBodyPageWords(QString message)
{
    return message.replace("`as=solid`", BodyPage::tr("“Take as: Solid”"))
        .replace("`as=surface`", BodyPage::tr("“Take as: Surface”"))
        .replace("`overlaps=add`", BodyPage::tr("“Overlaps: Add”"))
        .replace("`dim`", BodyPage::tr("“Dimension”"))
        .replace("`at`", BodyPage::tr("“Point” on the Taylor page"));
}

QStringList asSentences(const std::vector<std::string>& messages)
{
    QStringList lines = toStringList(messages);
    for (QString& line : lines)
        line = inBodyPageWords(line.left(1).toUpper() + line.mid(1));
    return lines;
}

} // namespace

BodyPage::BodyPage(const PageContext& context, const QString& file)
    : model_(context.devices), controls_(new BodyControls(context.devices)),
      view_(new BodyView(context.openGl)), viewBar_(new ViewBar), tabs_(new QButtonGroup(this)),
      pickedName_(plainLabel("pickedName")),
      toTaylor_(button("toTaylor", tr("Open on the Taylor page"), tr("Or double-click the simplex")))
{
    addAction(tr("Export &table…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this, &BodyPage::exportTableWithDialog);
    auto* exporter = new QPushButton(tr("Export table…"));
    connect(exporter, &QPushButton::clicked, this, &BodyPage::exportTableWithDialog);
    arrange(controls_, 38, createResults(), {exporter});

    connectParts();
    showPicked();
    if (file.isEmpty())
        setInputs(inputsOfExample(0));
    else
        BodyPage::open(file);
}

QWidget* BodyPage::createTables()
{
    auto* sheets = new QStackedWidget;
    QStringList buttonTitles;
    const std::pair<const char*, QString> titles[] = {
        {"properties", tr("Properties")}, {"moments", tr("Moments")}, {"simplex", tr("Simplex")}};
    for (int k = 0; const auto& [name, title] : titles) {
        auto* table = new NumberTable(tables_[k]);
        table->setObjectName(name);
        table->setAccessibleName(title);
        table->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance("-0.00888888") + 8);
        table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        connect(table, &NumberTable::refused, this, &BodyPage::note);
        auto* sheet = new QWidget;
        auto* column = new QVBoxLayout(sheet);
        column->setContentsMargins({});
        if (k++ == Simplex) {
            auto* row = new QHBoxLayout;
            row->addWidget(pickedName_, 1);
            row->addWidget(toTaylor_);
            column->addLayout(row);
        }
        column->addWidget(table);
        sheets->addWidget(sheet);
        buttonTitles.append(title);
    }

    QHBoxLayout* buttons = viewButtons(*tabs_, {"showProperties", "showMoments", "showSimplex"}, buttonTitles,
                                       fontMetrics().horizontalAdvance(buttonTitles[0]) + 20);
    buttons->addStretch();
    tabs_->button(Properties)->setChecked(true);
    connect(tabs_, &QButtonGroup::idToggled, sheets,
            [this, sheets] { sheets->setCurrentIndex(tabs_->checkedId()); });
    auto* tables = new QWidget;
    auto* column = new QVBoxLayout(tables);
    column->setContentsMargins({});
    column->addLayout(buttons);
    column->addWidget(sheets, 1);
    return tables;
}

QLayout* BodyPage::createResults()
{
    auto* picture = new QWidget;
    auto* stack = new QVBoxLayout(picture);
    stack->setContentsMargins({});
    stack->addWidget(view_, 1);
    stack->addWidget(viewBar_);
    auto* halves = new QSplitter;
    halves->addWidget(picture);
    halves->addWidget(createTables());
    halves->setChildrenCollapsible(false);
    halves->setHandleWidth(10);
    halves->setSizes({590, 410});
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(veiled(halves), 1);
    return column;
}

void BodyPage::connectParts()
{
    connect(controls_, &BodyControls::edited, this,
            [this] { edit([this](BodyInputs& inputs) { inputs = controls_->applied(inputs); }); });
    connect(controls_, &BodyControls::openRequested, this, &BodyPage::openWithDialog);
    connect(controls_, &BodyControls::exampleChosen, this, [this](int example) {
        emit aboutToReplace();
        BodyInputs inputs = inputsOfExample(example);
        inputs.settings.device = model_.inputs().settings.device;
        inputs.settings.precision = model_.inputs().settings.precision;
        setInputs(inputs);
    });

    const auto moveTo = [this](std::optional<Orbit> orbit) {
        edit([&](BodyInputs& inputs) { inputs.display.orbit = orbit; });
    };
    connect(view_, &BodyView::orbitChosen, this, moveTo);
    connect(viewBar_, &ViewBar::resetRequested, this, [moveTo] { moveTo(std::nullopt); });
    connect(&plotStyles(), &PlotStyles::changed, this, &BodyPage::showStyle);
    connect(viewBar_->addStyleButton(), &QAbstractButton::clicked, this, [this] {
        if (!stylePanel_) {
            stylePanel_ = new StylePanel(this);
            connect(stylePanel_, &StylePanel::styled, this,
                    [this](const PlotStyle& style) { plotStyles().setStyle("body", style); });
        }
        stylePanel_->show();
        showStyle();
    });
    connect(viewBar_, &ViewBar::exportRequested, this, &Page::exportPlotWithDialog);
    connect(view_, &BodyView::pictureChanged, this, &BodyPage::showReadout);
    connect(view_, &BodyView::simplexChosen, this, [this](std::optional<std::uint32_t> simplex, bool twice) {
        edit([&](BodyInputs& inputs) { inputs.picked = simplex; });
        if (simplex)
            tabs_->button(Simplex)->setChecked(true);
        if (twice)
            openPickedOnTaylorPage();
    });
    connect(toTaylor_, &QPushButton::clicked, this, &BodyPage::openPickedOnTaylorPage);

    connect(&model_, &BodyModel::inputsChanged, this, &BodyPage::showInputs);
    connect(&model_, &BodyModel::resultChanged, this, &BodyPage::showResult);
    connect(&model_, &BodyModel::pickedChanged, this, &BodyPage::showPicked);
    connect(&model_.runner(), &JobRunner::failed, this, &BodyPage::showFailure);
    connect(&model_.inspector(), &JobRunner::failed, this, [this](const Failure& failure) {
        banner().announce(Banner::Tone::Error, inBodyPageWords(failure.message));
    });
    jobBar().follow(model_.runner());
    jobBar().follow(model_.inspector());
}

void BodyPage::edit(const std::function<void(BodyInputs&)>& change)
{
    BodyInputs inputs = model_.inputs();
    change(inputs);
    if (inputs.source != model_.inputs().source || inputs.settings != model_.inputs().settings)
        startAfterPause();
    model_.setInputs(inputs);
}

void BodyPage::setInputs(const BodyInputs& inputs)
{
    model_.setInputs(inputs);
    BodyPage::start();
}

void BodyPage::start()
{
    stopPause();
    markUnfinished();
    model_.compute();
}

void BodyPage::compute()
{
    stopPause();
    markUnfinished();
    model_.compute(true);
}

void BodyPage::open(const QString& file)
{
    BodyInputs inputs{
        .source = {.file = file}, .settings = model_.inputs().settings, .display = model_.inputs().display};
    inputs.display.cut = {};
    inputs.display.orbit.reset();
    model_.setInputs(inputs);
    BodyPage::compute();
}

void BodyPage::openWithDialog()
{
    chooseAndOpen(tr("Open a body"), fileFilter(tr("Meshes and simplices"), simplexExtensions()));
}

QList<QWidget*> BodyPage::stageParts()
{
    auto* cut = controls_->findChild<QSlider*>("slider cut");
    return cut->isEnabled() ? QList<QWidget*>{view_, cut} : QList<QWidget*>{view_};
}

// A body has a title, and no axes to label.
void BodyPage::showStyle()
{
    const PlotStyle style = plotStyles().styleOf("body");
    view_->setTitle(style.title);
    if (stylePanel_)
        stylePanel_->setPlot({model_.result() ? model_.result()->loaded->name : QString(), {}, {}}, style,
                             false);
}

Figure BodyPage::figure() const
{
    return view_->figure();
}

bool BodyPage::busy() const
{
    return Page::busy() || view_->busy();
}

QJsonObject BodyPage::state(const QDir& folder) const
{
    return toJson(model_.inputs(), folder);
}

void BodyPage::restore(const QJsonObject& state, const QDir& folder)
{
    const BodyInputs before = model_.inputs();
    const BodyInputs inputs = bodyInputsFrom(state, folder);
    model_.setInputs(inputs);
    if (inputs.source != before.source || inputs.settings != before.settings)
        start();
}

QStringList BodyPage::command() const
{
    return momentsCommand(model_.inputs(), model_.result().get());
}

void BodyPage::showInputs()
{
    const BodyInputs& inputs = model_.inputs();
    controls_->present(inputs);
    view_->present(model_.result(), inputs.display, inputs.picked);
    viewBar_->setResettable(inputs.display.orbit.has_value());
    showReadout();
}

void BodyPage::showResult()
{
    const BodyResult& result = *model_.result();
    const LoadedBody& loaded = *result.loaded;
    const taylor::Report& report = result.moments->report;
    QStringList notes = asSentences(loaded.input->notes) + asSentences(loaded.body.notes);
    if (loaded.scene.thinned)
        notes.append(
            tr("The simplices overlap so much that only some are drawn. The moments are of them all."));
    markDone(asSentences(loaded.body.warnings) + asSentences(report.warnings) +
                 (result.colours ? asSentences(result.colours->warnings) : QStringList()),
             notes);
    Timings timings = loaded.timings;
    jobBar().showTimings(report.device, timings += report.timings);

    tables_[Properties].setRows(model_.properties());
    tables_[Moments].setRows(model_.moments());
    controls_->describe(result);
    if (BodyInputs inputs = model_.inputs();
        std::cmp_greater_equal(inputs.settings.coefficient, result.moments->raw.size())) {
        inputs.settings.coefficient = result.settings.coefficient;
        model_.setInputs(inputs);
    }
    showInputs();
}

void BodyPage::showFailure(const Failure& failure)
{
    markFailed(inBodyPageWords(failure.message));
    const BodySource& source = model_.inputs().source;
    offerTableChoices(
        banner(), failure.message, {source.reading, source.dimension},
        [file = source.file.toStdString()](const TableChoice& choice, const Progress& progress) {
            return previewOf(
                io::readSimplices(file, choice.dimension, progress, choice.reading.options()).simplices);
        },
        [this](const TableChoice& choice) {
            emit aboutToReplace();
            BodyInputs inputs = model_.inputs();
            inputs.source.reading = choice.reading;
            inputs.source.dimension = choice.dimension;
            setInputs(inputs);
        });
}

void BodyPage::showPicked()
{
    const bool any = !model_.picked().names.isEmpty();
    tables_[Simplex].setRows(model_.picked());
    pickedName_->setText(any ? tr("Simplex %1").arg(*model_.inputs().picked) : tr("Click a simplex."));
    toTaylor_->setEnabled(any);
}

void BodyPage::showReadout()
{
    const BodyInputs& inputs = model_.inputs();
    const SharedBody& result = model_.result();
    QStringList facts;
    if (result && result->colours && inputs.picked && *inputs.picked < result->colours->values.size())
        facts.append(
            tr("%1 = %2").arg(withMonomial(result->colours->name), result->colours->textOf(*inputs.picked)));
    if (const Cut& cut = inputs.display.cut; result && cut.axis >= 0)
        facts.append(tr("Cut at %1 = %2")
                         .arg("xyz"[cut.axis])
                         .arg(result->loaded->scene.coordinateOf(cut), 0, 'g', 7));
    viewBar_->setToolTip(tr("Drag to turn, Shift-drag to pan, scroll to zoom, click to pick") +
                         (view_->usesOpenGl() ? QString() : tr("\nDrawn without OpenGL")));
    const QString separator = QStringLiteral("  ·  ");
    if (inputs.picked && !facts.isEmpty())
        viewBar_->showFact(facts.join(separator));
    else
        viewBar_->showHint((facts << tr("Drag to turn, click to pick")).join(separator));
}

void BodyPage::openPickedOnTaylorPage()
{
    if (const std::optional<TaylorInputs> inputs = model_.pickedForTaylor())
        emit taylorRequested(*inputs);
}

void BodyPage::exportTable(const QString& path)
{
    if (!model_.result())
        return;
    save(path, [path, result = model_.result(), tab = tabs_->checkedId(), picked = model_.inputs().picked,
                &devices = model_.devices()](const Progress& progress) {
        const std::filesystem::path file = path.toStdString();
        const mesh::Mesh& mesh = result->loaded->mesh();
        if (extensionOf(file) == ".json") {
            writeFile(file, momentsAsJson(result->loaded->body, *result->moments));
        } else if (extensionOf(file) == ".vtk") {
            return saveCoefficients(*result, 0, mesh.size(), file, devices, progress);
        } else if (extensionOf(file) != ".csv") {
            throw InputError("the extension names no table format", "End the name with .csv, .json or .vtk.",
                             file);
        } else if (tab == Simplex && picked && *picked < mesh.size()) {
            return saveCoefficients(*result, *picked, 1, file, devices, progress);
        } else {
            writeFile(file,
                      tab == Properties ? propertiesAsCsv(*result->moments) : momentsAsCsv(*result->moments));
        }
        return QStringList();
    });
}

void BodyPage::exportTableWithDialog()
{
    if (!model_.result())
        return;
    const QString path = askWhereToSave(this, tr("Export table"), tabs_->checkedButton()->text().toLower(),
                                        {{tr("The table in sight, as CSV"), "csv"},
                                         {tr("All the results, as JSON"), "json"},
                                         {tr("The simplices with their coefficients, for ParaView"), "vtk"}});
    if (!path.isEmpty())
        exportTable(path);
}

} // namespace tessera::ui
