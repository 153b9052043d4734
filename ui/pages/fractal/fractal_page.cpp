#include "ui/pages/fractal/fractal_page.h"

#include "ui/common/banner.h"
#include "ui/common/choosers.h"
#include "ui/common/command_line.h"
#include "ui/common/dialogs.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/number_text.h"
#include "ui/common/script_panel.h"
#include "ui/common/slider_panel.h"
#include "ui/common/view_bar.h"
#include "ui/common/workspace.h"
#include "ui/pages/fractal/fractal_view.h"
#include "ui/plots/style_panel.h"

#include <QFormLayout>
#include <QJsonArray>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>

namespace tessera::ui {
namespace {

constexpr const char* builtInScript = ":/fractal/escape_time.tsr";
constexpr FractalPage::Set sets[] = {FractalPage::Mandelbrot, FractalPage::Julia};

QString noticeFor(const Viewport& viewport, Type precision)
{
    if (!viewport.outruns(precision))
        return {};
    return viewport.outruns(Type::F64)
               ? FractalPage::tr(
                     "The zoom has outrun double precision, so rounding blurs the picture. Zoom out.")
               : FractalPage::tr(
                     "The zoom has outrun single precision, so rounding blurs the picture. Choose double "
                     "precision.");
}

QStringList setNames()
{
    return {"mandelbrot", "julia"};
}

QPointF storedPoint(const QJsonValue& pair, QPointF otherwise)
{
    return {pair[0].toDouble(otherwise.x()), pair[1].toDouble(otherwise.y())};
}

} // namespace

FractalPage::FractalPage(const PageContext& context, const QString& file)
    : devices_(context.devices), panes_{{{FractalModel(devices_), new FractalView({-0.7, 0}, 2.8)},
                                         {FractalModel(devices_), new FractalView({0, 0}, 3.3)}}},
      iterations_(
          named<QSpinBox>("iterations", tr("How long to follow a point before taking it to be inside"))),
      pointText_(named<QLineEdit>("point", tr("The real and the imaginary part, such as -0.8, 0.156"))),
      colours_(new ColourMapChooser), device_(new DeviceChooser(devices_)), precision_(new PrecisionChooser),
      exported_(named<QComboBox>("exported", tr("The set that exports show"))), bar_(new ViewBar)
{
    addAction(tr("Export &large PNG…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
              &FractalPage::exportPictureWithDialog);
    QPushButton* exporter = button("exportPicture", tr("Export large PNG…"));
    connect(exporter, &QPushButton::clicked, this, &FractalPage::exportPictureWithDialog);
    exported_->addItems({tr("Mandelbrot set"), tr("Julia set")});
    exported_->setAccessibleName(exported_->toolTip());
    arrange(createControls(), 70, createResults(), {exported_, exporter});
    scriptPanel().setKnownNames({"x", "y", "px", "py", "julia", "iterations"});

    colours_->setCurrentText("Ember");
    pick({-0.4, 0.6});
    FractalPage::open(file.isEmpty() ? builtInScript : file);
}

QWidget* FractalPage::createControls()
{
    QPushButton* restore = button("restore", tr("Restore"), tr("Bring back the built-in script"));
    connect(restore, &QPushButton::clicked, this, [this] { open(builtInScript); });
    scriptPanel().addButton(restore);
    connect(&scriptPanel(), &ScriptPanel::edited, this, &FractalPage::startAfterPause);
    connect(&scriptPanel(), &ScriptPanel::sliderMoved, this, &FractalPage::start);
    connect(device_, &QComboBox::currentIndexChanged, this, &FractalPage::start);
    connect(precision_, &QComboBox::currentIndexChanged, this, &FractalPage::start);
    connect(pointText_, &QLineEdit::editingFinished, this, &FractalPage::readPoint);
    connect(colours_, &QComboBox::currentIndexChanged, this, [this] {
        for (const Pane& pane : panes_)
            pane.view->setColourMap(colours_->colourMap());
    });

    auto* form = new QFormLayout;
    form->addRow(createIterationRow());
    form->addRow(tr("&Julia point"), pointText_);
    form->addRow(tr("Co&lours"), colours_);
    form->addRow(tr("&Device"), device_);
    form->addRow(tr("Precisio&n"), precision_);

    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins({});
    column->addWidget(&scriptPanel(), 1);
    column->addSpacing(sectionGap);
    column->addWidget(heading(tr("Picture")));
    column->addLayout(form);
    return controls;
}

QWidget* FractalPage::createIterationRow()
{
    constexpr int notches = 8; // to each doubling
    constexpr int doublings = 20;
    auto* handle = named<QSlider>("slider iterations");
    handle->setAccessibleName(tr("Iterations"));
    handle->setOrientation(Qt::Horizontal);
    handle->setRange(3 * notches, 16 * notches);
    handle->setPageStep(notches);
    iterations_->setRange(1, 1 << doublings);
    iterations_->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    iterations_->setKeyboardTracking(false);
    connect(handle, &QSlider::valueChanged, this,
            [this](int notch) { iterations_->setValue(qRound(std::exp2(1.0 * notch / notches))); });
    connect(iterations_, &QSpinBox::valueChanged, this, [handle](int count) {
        const QSignalBlocker quiet(handle);
        if (count != qRound(std::exp2(1.0 * handle->value() / notches)))
            handle->setValue(qRound(notches * std::log2(count)));
    });
    iterations_->setValue(FractalSettings().iterations);
    connect(iterations_, &QSpinBox::valueChanged, this, &FractalPage::start);

    auto* row = new QHBoxLayout;
    row->addWidget(labelFor(iterations_, tr("&Iterations")));
    row->addWidget(iterations_);
    row->addWidget(handle, 1);
    return iterationRow_ = widgetOf(row);
}

QLayout* FractalPage::createResults()
{
    QSplitter* pair = pair_ = new QSplitter;
    pair->addWidget(createPane(Mandelbrot, tr("Mandelbrot set")));
    pair->addWidget(createPane(Julia, tr("Julia set")));
    pair->setChildrenCollapsible(false);
    pair->setHandleWidth(10);
    pair->setSizes({5600, 4400});
    connect(&view(Mandelbrot), &FractalView::picked, this, &FractalPage::pick);
    connect(bar_, &ViewBar::exportRequested, this, &Page::exportPlotWithDialog);
    connect(bar_->addStyleButton(), &QAbstractButton::clicked, this, &FractalPage::openStylePanel);
    connect(&plotStyles(), &PlotStyles::changed, this, &FractalPage::showStyles);
    connect(exported_, &QComboBox::currentIndexChanged, this, &FractalPage::showStyles);
    connect(bar_, &ViewBar::resetRequested, this, [this] {
        for (const Pane& pane : panes_)
            pane.view->resetView();
    });

    auto* column = new QVBoxLayout;
    column->addLayout(veiled(pair), 1);
    column->addWidget(bar_);
    return column;
}

QWidget* FractalPage::createPane(Set set, const QString& title)
{
    Pane& pane = panes_[set];
    pane.view->setAccessibleName(title);
    pane.title = heading(title);
    pane.title->setTextFormat(Qt::PlainText);
    pane.title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    pane.centre =
        named<QLineEdit>(qPrintable(setNames()[set] + "Centre"), tr("The real and the imaginary part"));
    pane.zoom = named<QLineEdit>(qPrintable(setNames()[set] + "Zoom"), tr("Such as 1e6 or 2^20"));
    pane.zoom->setMaximumWidth(11 * fontMetrics().averageCharWidth());
    auto* place = new QHBoxLayout;
    for (const auto& [label, field] : {std::pair(tr("Centre"), pane.centre), {tr("Zoom"), pane.zoom}}) {
        field->setAccessibleName(title + ": " + label);
        place->addWidget(labelFor(field, label));
        place->addWidget(field);
        connect(field, &QLineEdit::editingFinished, this, [this, set] { readPlace(set); });
    }
    jobBar().follow(pane.model.runner());
    connect(&pane.model.runner(), &JobRunner::failed, this, &FractalPage::showFailure);
    connect(&pane.model, &FractalModel::frameChanged, this, [this, set] { showFrame(set); });
    connect(pane.view, &FractalView::viewChanged, this, [this] { request(); });
    connect(pane.view, &FractalView::hovered, this,
            [this, set](QPointF point) { bar_->showFact(describePoint(set, point)); });
    const auto showHint = [this] {
        bar_->showHint(tr("Drag to pan, scroll to zoom, click to pick the Julia point"));
    };
    connect(pane.view, &FractalView::unhovered, this, showHint);
    showHint();

    auto* widget = new QWidget;
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(keepBackstage(pane.title));
    column->addWidget(keepBackstage(widgetOf(place)));
    column->addWidget(pane.view, 1);
    return widget;
}

void FractalPage::open(const QString& file)
{
    if (loadScript(file))
        FractalPage::start();
}

void FractalPage::openWithDialog()
{
    chooseAndOpen(tr("Open a script"), tr("Scripts (*.tsr);;All files (*)"));
}

QJsonObject FractalPage::state(const QDir&) const
{
    QJsonObject all = scriptState();
    all["iterations"] = iterations_->value();
    all["point"] = QJsonArray{point_.x(), point_.y()};
    all["colours"] = colours_->currentText();
    all["device"] = device_->device();
    all["precision"] = precision_->precisionName();
    all["exported"] = setNames()[exported_->currentIndex()];
    for (const Set set : sets) {
        const Viewport place = view(set).viewport();
        all[setNames()[set]] =
            QJsonObject{{"centre", QJsonArray{place.centre.x(), place.centre.y()}}, {"span", place.span}};
    }
    return all;
}

void FractalPage::restore(const QJsonObject& state, const QDir&)
{
    restoreScript(state);
    iterations_->setValue(state["iterations"].toInt(iterations_->value()));
    colours_->setCurrentText(state["colours"].toString());
    device_->setDevice(state["device"].toString());
    precision_->setPrecisionName(state["precision"].toString());
    exported_->setCurrentIndex(storedChoice(state["exported"], setNames(), Mandelbrot));
    for (const Set set : sets) {
        const QJsonValue place = state[setNames()[set]];
        const Viewport now = view(set).viewport();
        view(set).moveTo(storedPoint(place["centre"], now.centre),
                         storedNumber(place["span"], 1e-14, 100, now.span));
    }
    const QPointF point = storedPoint(state["point"], point_);
    if (point.x() != point_.x() || point.y() != point_.y()) { // QPointF's own comparison is fuzzy
        pick(point);
        pointText_->setText(exactText(point.x()) + ", " + exactText(point.y()));
    }
    start();
}

QStringList FractalPage::command() const
{
    FractalRequest wanted = requestFor(static_cast<Set>(exported_->currentIndex()));
    wanted.settings = settingsShown();
    return evalWords(standaloneScript(wanted), {}, parametersOf(wanted)) +
           deviceWords(device_->device(), precision_->precision()) + QStringList{"-o", "fractal.npy"};
}

void FractalPage::compute()
{
    start();
    request(true);
}

FractalSettings FractalPage::settingsShown() const
{
    return {scriptPanel().script(), iterations_->value(), scriptPanel().sliderValues(), device_->device(),
            precision_->precision()};
}

void FractalPage::start()
{
    stopPause();
    settings_ = settingsShown();
    request();
}

FractalRequest FractalPage::requestFor(Set set) const
{
    FractalRequest wanted{.settings = settings_.value_or(FractalSettings()),
                          .viewport = view(set).viewport()};
    if (set == Julia)
        wanted.julia.emplace(point_.x(), point_.y());
    return wanted;
}

void FractalPage::request(bool afresh)
{
    showPlaces();
    if (!settings_ || !isVisible()) // a hidden view does not know its size
        return;
    for (const Set set : sets)
        panes_[set].model.request(requestFor(set), afresh);
    if (!complete())
        markUnfinished();
    else if (!failure().isEmpty())
        markDone();
}

void FractalPage::showEvent(QShowEvent*)
{
    request();
}

bool FractalPage::complete() const
{
    return model(Mandelbrot).complete() && model(Julia).complete();
}

void FractalPage::pick(QPointF point)
{
    point_ = point;
    view(Mandelbrot).setMarker(point);
    const int digits = view(Mandelbrot).viewport().decimals() + 1;
    pointText_->setText(QString::number(point.x(), 'g', digits) + ", " +
                        QString::number(point.y(), 'g', digits));
    request();
}

// Empty if the user has not changed the field, or after a message.
std::optional<QPointF> FractalPage::pairIn(QLineEdit& field)
{
    if (!field.isModified())
        return std::nullopt;
    try {
        if (const std::vector<double> parts = numbersFrom(field.text()); parts.size() == 2) {
            field.setModified(false);
            return QPointF(parts[0], parts[1]);
        }
    } catch (const Error&) {
        // The message below serves for both.
    }
    banner().announce(Banner::Tone::Warning,
                      (&field == pointText_ ? tr("The Julia point") : tr("The centre")) +
                          tr(" is two numbers, such as -0.8, 0.156."));
    return std::nullopt;
}

void FractalPage::readPoint()
{
    if (const std::optional<QPointF> point = pairIn(*pointText_)) {
        point_ = *point;
        view(Mandelbrot).setMarker(point_);
        request();
    }
}

void FractalPage::readPlace(Set set)
{
    const Pane& pane = panes_[set];
    Viewport place = pane.view->viewport();
    place.centre = pairIn(*pane.centre).value_or(place.centre);
    try {
        if (pane.zoom->isModified()) {
            const double zoom = numberFrom(pane.zoom->text());
            if (zoom <= 0)
                throw InputError("the zoom is a number above zero", "Write such as 1e6.");
            place.span = std::clamp(pane.view->home().span / zoom, 1e-14, 100.0);
            pane.zoom->setModified(false);
        }
    } catch (const Error& error) {
        banner().announce(Banner::Tone::Warning, QString::fromUtf8(error.what()));
    }
    if (place != pane.view->viewport())
        pane.view->moveTo(place.centre, place.span);
}

QList<QWidget*> FractalPage::stageParts()
{
    return {pair_, iterationRow_, &scriptPanel().sliders()};
}

void FractalPage::openStylePanel()
{
    if (!stylePanel_) {
        stylePanel_ = new StylePanel(this);
        connect(stylePanel_, &StylePanel::styled, this, [this](const PlotStyle& style) {
            plotStyles().setStyle(setNames()[exported_->currentIndex()], style);
        });
    }
    stylePanel_->show();
    stylePanel_->activateWindow();
    showStyles();
}

void FractalPage::showStyles()
{
    for (const Set set : sets) {
        const PlotStyle style = plotStyles().styleOf(setNames()[set]);
        view(set).setPlotStyle(style);
        panes_[set].title->setText(style.title.value_or(view(set).accessibleName()));
        if (stylePanel_ && set == exported_->currentIndex() && model(set).frame())
            stylePanel_->setPlot(view(set).plot(), style, false);
    }
}

std::vector<Sweep> FractalPage::sweeps() const
{
    constexpr int frames = 100;
    const auto set = static_cast<Set>(exported_->currentIndex());
    FractalRequest end = requestFor(set);
    if (view(set).atHome()) // there is no way to go, so it takes a known one
        end.viewport = {set == Mandelbrot ? QPointF(-0.743643887, 0.131825904) : QPointF(),
                        end.viewport.span / 1000};
    const auto picture = [end, from = view(set).home(), &map = colours_->colourMap(),
                          &devices = devices_](double share, QSize pixels, const Progress& progress) {
        FractalRequest frame = end;
        frame.viewport = onTheWay(from, end.viewport, share);
        frame.viewport.pixels = pixels;
        return renderFrame(frame, 1, devices, progress).picture(map);
    };
    std::vector<Sweep> all = Page::sweeps();
    all.insert(all.begin(), {"zoom", tr("Zoom"), frames, {}, picture});
    return all;
}

void FractalPage::showPlaces()
{
    for (const Pane& pane : panes_) {
        const Viewport viewport = pane.view->viewport();
        const int decimals = viewport.decimals();
        if (!pane.centre->isModified())
            pane.centre->setText(QString::number(viewport.centre.x(), 'f', decimals) + ", " +
                                 QString::number(viewport.centre.y(), 'f', decimals));
        if (!pane.zoom->isModified())
            pane.zoom->setText(QString::number(pane.view->magnification(), 'g', 3));
        pane.view->setNotice(noticeFor(viewport, precision_->precision()));
    }
    bar_->setResettable(!view(Mandelbrot).atHome() || !view(Julia).atHome());
}

QString FractalPage::describePoint(Set set, QPointF point) const
{
    QString place = pointText(point, view(set).viewport().decimals());
    const std::optional<double> count =
        model(set).complete() ? model(set).frame()->countAt(point) : std::nullopt;
    if (!count)
        return place;
    return place +
           (std::isnan(*count) ? tr(": does not escape") : tr(": escapes after %1").arg(*count, 0, 'f', 1));
}

void FractalPage::showFrame(Set set)
{
    const std::shared_ptr<const FractalFrame>& frame = model(set).frame();
    view(set).setFrame(frame);
    scriptPanel().showSuccess(frame->outcome.sliders);
    if (!complete())
        return;
    markDone();
    jobBar().showTimes(frame->outcome.device,
                       {{tr("frame time: Mandelbrot"), model(Mandelbrot).frame()->seconds},
                        {tr("Julia"), model(Julia).frame()->seconds}});
}

void FractalPage::chooseView(int view)
{
    exported_->setCurrentIndex(view);
}

Figure FractalPage::figure() const
{
    return panes_[exported_->currentIndex()].view->figure();
}

void FractalPage::exportPicture(const QString& path, QSize pixels)
{
    start();
    FractalRequest wanted = requestFor(static_cast<Set>(exported_->currentIndex()));
    wanted.viewport.pixels = pixels;
    save(path, [wanted, path, &map = colours_->colourMap(), &devices = devices_](const Progress& progress) {
        savePicture(wanted, map, path.toStdString(), devices, progress);
        return QStringList();
    });
}

void FractalPage::exportPictureWithDialog()
{
    const QString title = tr("Export large PNG");
    const QSize shown = panes_[exported_->currentIndex()].view->size();
    const std::optional<QSize> pixels =
        askForSize(this, title, shown.scaled(6000, 6000, Qt::KeepAspectRatio), largestPicture);
    const QString path =
        pixels ? askWhereToSave(this, title, QStringLiteral("fractal"), {{tr("PNG image"), "png"}})
               : QString();
    if (!path.isEmpty())
        exportPicture(path, *pixels);
}

} // namespace tessera::ui
