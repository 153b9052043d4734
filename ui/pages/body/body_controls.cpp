#include "ui/pages/body/body_controls.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/series/monomials.h"
#include "ui/common/choosers.h"
#include "ui/common/forms.h"
#include "ui/common/monomial_text.h"
#include "ui/common/text_change.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QSlider>
#include <QSpinBox>
#include <QStringListModel>

namespace tessera::ui {
namespace {

constexpr int cutSteps = 500;

void addBodySection(QFormLayout& form, const QString& title)
{
    form.addItem(new QSpacerItem(0, sectionGap / 2));
    form.addRow(heading(title));
}

} // namespace

BodyControls::BodyControls(DeviceRegistry& devices)
    : fileName_(plainLabel("fileName")), contents_(plainLabel("contents", QPalette::PlaceholderText)),
      treatment_(named<QComboBox>("treatment", tr("Left alone, a closed surface is a solid"))),
      overlaps_(named<QComboBox>("overlaps", tr("Whether space that parts share counts once, or for each"))),
      dimension_(named<QSpinBox>("dimension", tr("Needed only for a table without a header"))),
      order_(named<QSpinBox>("order", tr("The highest total degree"))), device_(new DeviceChooser(devices)),
      precision_(new PrecisionChooser),
      formula_(named<QLineEdit>("formula", tr("A formula in u for each simplex, as on the Taylor page"))),
      coefficient_(
          named<QComboBox>("coefficient", tr("A field of the mesh, or a coefficient of the formula"))),
      coefficients_(new QStringListModel({tr("None")}, this)), colourMap_(new ColourMapChooser),
      cut_(named<QComboBox>("cut")), cutPosition_(named<QSlider>("slider cut")),
      edges_(named<QCheckBox>("edges")),
      creases_(named<QCheckBox>("creases", tr("The edges at which the surface bends sharply"))),
      shadow_(named<QCheckBox>("shadow")), axes_(named<QCheckBox>("axes")),
      ellipsoid_(named<QCheckBox>("ellipsoid", tr("The one with the body's centroid and covariance"))),
      faults_(named<QCheckBox>("faults"))
{
    order_->setRange(0, limits::order);
    coefficient_->setModel(coefficients_);
    coefficient_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    coefficient_->setStyleSheet(QStringLiteral("QComboBox { combobox-popup: 0; }")); // a list that scrolls
    static_cast<QListView*>(coefficient_->view())->setUniformItemSizes(true);

    auto* form = new QFormLayout(this);
    form->setContentsMargins({});
    addSource(*form);
    addBodySection(*form, tr("Moments"));
    form->addRow(tr("&Order"), order_);
    form->addRow(tr("&Device"), device_);
    form->addRow(tr("Precisio&n"), precision_);
    addBodySection(*form, tr("Colours"));
    form->addRow(tr("&Colour by"), coefficient_);
    form->addRow(tr("Fo&rmula"), formula_);
    form->addRow(tr("Ma&p"), colourMap_);
    addPicture(*form);
    connectEdits();
    setTabSequence({treatment_, overlaps_, dimension_, order_, device_, precision_, coefficient_, formula_,
                    colourMap_, cut_, cutPosition_, edges_, creases_, shadow_, axes_, ellipsoid_, faults_});
}

void BodyControls::addSource(QFormLayout& form)
{
    auto* open = new QPushButton(tr("Open…"));
    connect(open, &QPushButton::clicked, this, &BodyControls::openRequested);
    auto* examples = button("examples", tr("E&xamples"));
    examples->setMenu(new QMenu(examples));
    for (int k = 0; k < std::ssize(bodyExamples()); ++k)
        examples->menu()->addAction(bodyExamples()[k].name, this, [this, k] { emit exampleChosen(k); });
    treatment_->addItems({tr("Automatic"), tr("Solid"), tr("Surface")});
    overlaps_->addItems({tr("Union"), tr("Add")});
    dimension_->setRange(0, limits::dimension);
    dimension_->setSpecialValueText(tr("From the file"));

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(open);
    buttons->addWidget(examples);
    form.addRow(heading(tr("Body")));
    form.addRow(fileName_);
    form.addRow(contents_);
    form.addRow(buttons);
    form.addRow(tr("Ta&ke as"), treatment_);
    form.addRow(tr("Overlaps"), overlaps_);
    form.addRow(tr("Di&mension"), dimension_);
}

void BodyControls::addPicture(QFormLayout& form)
{
    cut_->addItem(tr("None"));
    for (const char axis : {'x', 'y', 'z'})
        cut_->addItems({tr("Keep low %1").arg(axis), tr("Keep high %1").arg(axis)});
    cutPosition_->setOrientation(Qt::Horizontal);
    cutPosition_->setAccessibleName(tr("Position of the cut"));
    cutPosition_->setRange(0, cutSteps);
    cutPosition_->setSingleStep(cutSteps / 100);
    cutPosition_->setPageStep(cutSteps / 10);
    edges_->setText(tr("Edge&s"));
    creases_->setText(tr("Creases"));
    shadow_->setText(tr("Shado&w"));
    axes_->setText(tr("Centroid and principal &axes"));
    ellipsoid_->setText(tr("Equivalent e&llipsoid"));
    faults_->setText(tr("Open edges and flat simplices"));

    addBodySection(form, tr("View"));
    form.addRow(tr("C&ut"), cut_);
    form.addRow(tr("Pos&ition"), cutPosition_);
    auto* looks = new QHBoxLayout;
    for (QCheckBox* box : {edges_, creases_, shadow_})
        looks->addWidget(box);
    form.addRow(looks);
    for (QCheckBox* box : {axes_, ellipsoid_, faults_})
        form.addRow(box);
}

void BodyControls::connectEdits()
{
    connect(formula_, &QLineEdit::textChanged, this, &BodyControls::edited);
    connect(cutPosition_, &QSlider::valueChanged, this, &BodyControls::edited);
    for (QSpinBox* box : {dimension_, order_})
        connect(box, &QSpinBox::valueChanged, this, &BodyControls::edited);
    for (QCheckBox* box : {edges_, creases_, shadow_, axes_, ellipsoid_, faults_})
        connect(box, &QCheckBox::toggled, this, &BodyControls::edited);
    for (QComboBox* box : std::initializer_list<QComboBox*>{treatment_, overlaps_, device_, precision_,
                                                            coefficient_, colourMap_, cut_})
        connect(box, &QComboBox::currentIndexChanged, this, &BodyControls::edited);
}

void BodyControls::present(const BodyInputs& inputs)
{
    const QSignalBlocker quiet(this);
    const auto setNumber = [](QSpinBox* box, int number) {
        if (box->value() != number) // or else what is being typed would be rewritten
            box->setValue(number);
    };
    treatment_->setCurrentIndex(static_cast<int>(inputs.source.treatment));
    overlaps_->setCurrentIndex(static_cast<int>(inputs.source.overlaps));
    setNumber(dimension_, inputs.source.dimension);
    dimension_->setEnabled(!inputs.source.file.isEmpty());
    const BodySettings& settings = inputs.settings;
    setNumber(order_, settings.order);
    device_->setDevice(settings.device);
    precision_->setCurrentIndex(settings.precision == Type::F32);
    changeText(*formula_, settings.formula);
    coefficient_->setCurrentIndex(1 + static_cast<int>(settings.coefficient < 0
                                                           ? fields_.indexOf(settings.field)
                                                           : fields_.size() + settings.coefficient));
    const BodyDisplay& display = inputs.display;
    colourMap_->setCurrentIndex(display.colourMap);
    colourMap_->setEnabled(coefficient_->currentIndex() != 0);
    cut_->setCurrentIndex(display.cut.axis < 0 ? 0 : 1 + 2 * display.cut.axis + display.cut.keepsHigh);
    cutPosition_->setValue(qRound(display.cut.position * cutSteps));
    cutPosition_->setEnabled(display.cut.axis >= 0);
    edges_->setChecked(display.edges);
    creases_->setChecked(display.creases);
    shadow_->setChecked(display.shadow);
    axes_->setChecked(display.axes);
    ellipsoid_->setChecked(display.ellipsoid);
    faults_->setChecked(display.faults);
}

void BodyControls::describe(const BodyResult& result)
{
    const QSignalBlocker quiet(this);
    const LoadedBody& loaded = *result.loaded;
    const mesh::Body& body = loaded.body;
    fileName_->setText(loaded.source.file.isEmpty() ? tr("%1 (example)").arg(loaded.name) : loaded.name);
    std::string kind(nameOf(body.kind));
    if (body.solids > 1)
        kind += ", " + counted(body.solids, "part");
    if (body.cavities > 0)
        kind += ", " + counted(body.cavities, "cavity", "cavities");
    contents_->setText(tr("%L1 %2\nKind: %3")
                           .arg(body.simplices)
                           .arg(QString::fromStdString(loaded.mesh().shape.describe(body.simplices != 1)),
                                QString::fromStdString(kind)));
    fields_ = loaded.fields();
    QStringList names = QStringList{tr("None")} + fields_;
    for (const std::string& column : series::columnNames(result.moments->dimension, result.moments->order))
        names.append(withMonomial(QString::fromStdString(column)));
    if (names != coefficients_->stringList())
        coefficients_->setStringList(names);
}

BodyInputs BodyControls::applied(BodyInputs inputs) const
{
    inputs.source.treatment = static_cast<mesh::Treatment>(treatment_->currentIndex());
    inputs.source.overlaps = static_cast<mesh::Overlaps>(overlaps_->currentIndex());
    inputs.source.dimension = dimension_->value();
    BodySettings& settings = inputs.settings;
    settings.order = order_->value();
    settings.device = device_->device();
    settings.precision = precision_->precision();
    settings.formula = formula_->text();
    if (const int chosen = coefficient_->currentIndex();
        chosen >= 0) { // it lacks a coefficient until a result has it
        settings.field = fields_.value(chosen - 1);
        settings.coefficient = std::max(-1, chosen - 1 - static_cast<int>(fields_.size()));
    }
    const int cut = cut_->currentIndex();
    inputs.display = {
        .colourMap = colourMap_->currentIndex(),
        .edges = edges_->isChecked(),
        .axes = axes_->isChecked(),
        .ellipsoid = ellipsoid_->isChecked(),
        .faults = faults_->isChecked(),
        .cut = {(cut + 1) / 2 - 1, cut > 0 && cut % 2 == 0, double(cutPosition_->value()) / cutSteps},
        .orbit = inputs.display.orbit,
        .creases = creases_->isChecked(),
        .shadow = shadow_->isChecked()};
    return inputs;
}

} // namespace tessera::ui
