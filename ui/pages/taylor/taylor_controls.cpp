#include "ui/pages/taylor/taylor_controls.h"

#include "core/base/limits.h"
#include "ui/common/choosers.h"
#include "ui/common/forms.h"
#include "ui/common/script_editor.h"
#include "ui/common/text_change.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenu>
#include <QSpinBox>

namespace tessera::ui {
namespace {

// Lists "None" and the names. The chosen name is listed in any case, so that the job can say what is wrong.
void offerNamesOrNone(QComboBox& box, QStringList names, const QString& chosen)
{
    names.prepend({});
    names.append(chosen);
    names.removeDuplicates();
    const QSignalBlocker quiet(box);
    QStringList listed;
    for (int k = 0; k < box.count(); ++k)
        listed.append(box.itemData(k).toString());
    if (listed != names) {
        box.clear();
        for (const QString& name : names)
            box.addItem(name.isEmpty() ? TaylorControls::tr("None") : name, name);
    }
    box.setCurrentIndex(static_cast<int>(names.indexOf(chosen)));
}

} // namespace

TaylorControls::TaylorControls(DeviceRegistry& devices)
    : fileName_(plainLabel("fileName")), contents_(plainLabel("contents", QPalette::PlaceholderText)),
      dimension_(named<QSpinBox>("dimension", tr("Needed only for a table without a header"))),
      formula_(named<ScriptEditor>("formula")),
      order_(named<QSpinBox>("order", tr("The highest total degree"))),
      at_(named<QLineEdit>("at", tr("The point u to expand about, such as 1, pi/4"))),
      parameters_(
          named<QLineEdit>("parameters", tr("Numbers that the formula can name, such as a=1, b=1/3"))),
      derivatives_(
          named<QCheckBox>("derivatives", tr("Multiply each coefficient by the factorials of its powers"))),
      sum_(named<QCheckBox>("sum")),
      group_(named<QComboBox>("group", tr("Add the rows into one for each value of a column"))),
      gradient_(named<QComboBox>(
          "gradient", tr("Differentiate each coefficient in the vertices v, a parameter or a column"))),
      device_(new DeviceChooser(devices)), precision_(new PrecisionChooser)
{
    QLabel* hint = plainLabel("hint", QPalette::PlaceholderText);
    hint->setText(tr("Use u, v, volume, centroid, mgf(u), dot, norm, exp, log, sin and more."));
    formula_->setAccessibleName(tr("Formula"));
    formula_->setMinimumHeight(4 * formula_->fontMetrics().lineSpacing());

    auto* compute = button("compute", tr("&Compute"), tr("Read the file again and compute (Ctrl+Return)"));
    connect(compute, &QPushButton::clicked, this, &TaylorControls::computeRequested);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(createInputSection());
    column->addSpacing(sectionGap);
    column->addWidget(heading(tr("Fo&rmula"), formula_));
    column->addWidget(formula_, 1);
    column->addWidget(hint);
    column->addSpacing(sectionGap);
    column->addWidget(heading(tr("Expansion")));
    column->addLayout(createForm());
    column->addSpacing(sectionGap);
    column->addWidget(compute);
    connectEdits();
    setTabSequence({dimension_, formula_, order_, at_, parameters_, derivatives_, sum_, group_, gradient_,
                    device_, precision_, compute});
}

QLayout* TaylorControls::createInputSection()
{
    auto* open = new QPushButton(tr("Open…"));
    connect(open, &QPushButton::clicked, this, &TaylorControls::openRequested);
    auto* examples = button("examples", tr("E&xamples"));
    examples->setMenu(new QMenu(examples));
    for (const TaylorExample& example : taylorExamples())
        examples->menu()->addAction(example.name, this,
                                    [this, &example] { emit exampleChosen(example.inputs); });
    dimension_->setRange(0, limits::dimension);
    dimension_->setSpecialValueText(tr("From the file"));

    QPushButton* paste =
        button("paste", tr("Paste"), tr("Take the simplices from cells copied in a spreadsheet"));
    connect(paste, &QPushButton::clicked, this, &TaylorControls::pasteRequested);
    QPushButton* random = button("random", tr("Random…"));
    connect(random, &QPushButton::clicked, this, &TaylorControls::randomRequested);

    auto* buttons = new QGridLayout;
    buttons->addWidget(open, 0, 0);
    buttons->addWidget(examples, 0, 1);
    buttons->addWidget(paste, 1, 0);
    buttons->addWidget(random, 1, 1);
    auto* section = new QFormLayout;
    section->addRow(heading(tr("Simplices")));
    section->addRow(fileName_);
    section->addRow(contents_);
    section->addRow(buttons);
    section->addRow(tr("Di&mension"), dimension_);
    section->labelForField(dimension_)
        ->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Parameters"))); // lines up with the form below
    return section;
}

QLayout* TaylorControls::createForm()
{
    order_->setRange(0, limits::order);
    at_->setPlaceholderText(tr("The origin"));
    parameters_->setPlaceholderText(tr("None"));
    derivatives_->setText(tr("Derivative&s"));
    sum_->setText(tr("S&um over the simplices"));

    auto* form = new QFormLayout;
    form->addRow(tr("&Order"), order_);
    form->addRow(tr("Po&int"), at_);
    form->addRow(tr("&Parameters"), parameters_);
    form->addRow(QString(), derivatives_);
    form->addRow(QString(), sum_);
    for (QComboBox* box : {group_, gradient_})
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    form->addRow(tr("Group b&y"), group_);
    form->addRow(tr("Gr&adient in"), gradient_);
    form->addRow(tr("&Device"), device_);
    form->addRow(tr("Precisio&n"), precision_);
    return form;
}

void TaylorControls::offerColumns(const QString& group, const QString& gradient)
{
    offerNamesOrNone(*group_, textColumns_ + numberColumns_, group);
    offerNamesOrNone(*gradient_, QStringList{"v"} + parameterNames(parameters_->text()) + numberColumns_,
                     gradient);
    group_->setEnabled(group_->count() > 1);
}

void TaylorControls::connectEdits()
{
    // Rows are added all into one or by group, so choosing one way ends the other.
    connect(sum_, &QCheckBox::toggled, this, [this](bool on) {
        if (on)
            offerColumns({}, inputs().gradient);
    });
    connect(group_, &QComboBox::currentIndexChanged, this, [this](int index) {
        const QSignalBlocker quiet(sum_);
        if (index > 0)
            sum_->setChecked(false);
    });
    connect(parameters_, &QLineEdit::textChanged, this,
            [this] { offerColumns(inputs().group, inputs().gradient); });
    connect(formula_, &ScriptEditor::edited, this, &TaylorControls::edited);
    for (QSpinBox* box : {dimension_, order_})
        connect(box, &QSpinBox::valueChanged, this, &TaylorControls::edited);
    for (QLineEdit* line : {at_, parameters_})
        connect(line, &QLineEdit::textChanged, this, &TaylorControls::edited);
    for (QCheckBox* box : {derivatives_, sum_})
        connect(box, &QCheckBox::toggled, this, &TaylorControls::edited);
    for (QComboBox* box : std::initializer_list<QComboBox*>{group_, gradient_, device_, precision_})
        connect(box, &QComboBox::currentIndexChanged, this, &TaylorControls::edited);
    connect(device_, &QComboBox::activated, this, [this] {
        if (!std::exchange(wantedDevice_, {}).isEmpty())
            emit edited();
    });
    connect(
        device_->model(), &QAbstractItemModel::rowsInserted, this,
        [this] {
            if (!wantedDevice_.isEmpty())
                setDevice(wantedDevice_, precision_->precision());
        },
        Qt::QueuedConnection);
}

TaylorInputs TaylorControls::inputs() const
{
    return {.file = source_.file,
            .table = source_.table,
            .random = source_.random,
            .moves = source_.moves,
            .dimension = dimension_->value(),
            .reading = source_.reading,
            .formula = formula_->toPlainText(),
            .order = order_->value(),
            .at = at_->text(),
            .parameters = parameters_->text(),
            .derivatives = derivatives_->isChecked(),
            .sum = sum_->isChecked(),
            .group = group_->currentData().toString(),
            .gradient = gradient_->currentData().toString(),
            .device = wantedDevice_.isEmpty() ? device_->device() : wantedDevice_,
            .precision = precision_->precision()};
}

void TaylorControls::setInputs(const TaylorInputs& inputs)
{
    const QSignalBlocker quiet(this);
    source_ = inputs;
    dimension_->setValue(inputs.dimension);
    changeText(*formula_, inputs.formula);
    order_->setValue(inputs.order);
    changeText(*at_, inputs.at);
    changeText(*parameters_, inputs.parameters);
    derivatives_->setChecked(inputs.derivatives);
    sum_->setChecked(inputs.sum);
    offerColumns(inputs.group, inputs.gradient);
}

void TaylorControls::setDevice(const QString& device, Type precision)
{
    const QSignalBlocker quiet(this);
    const int index = device_->findData(device);
    wantedDevice_ = index < 0 ? device : QString();
    device_->setCurrentIndex(std::max(index, 0));
    precision_->setCurrentIndex(precision == Type::F64 ? 0 : 1);
}

std::optional<RandomBatch> TaylorControls::askForRandomBatch()
{
    const RandomBatch last = source_.random.count > 0 ? source_.random : RandomBatch{.count = 1000};
    QDialog dialog(this);
    dialog.setWindowTitle(tr("Random simplices"));
    auto* form = new QFormLayout(&dialog);
    form->addRow(new QLabel(tr("Each coordinate is uniform from −1 to 1.")));
    const auto addBox = [&](const char* name, const QString& label, int highest, int value) {
        auto* box = named<QSpinBox>(name);
        box->setRange(1, highest);
        box->setValue(value);
        form->addRow(label, box);
        return box;
    };
    const QSpinBox* count = addBox("count", tr("&Simplices"), RandomBatch::most, last.count);
    const QSpinBox* dimension = addBox("dimension", tr("&Dimension"), limits::dimension, last.dimension);
    QSpinBox* vertices = addBox("vertices", tr("&Vertices of each"), last.dimension + 1, last.vertices);
    const QSpinBox* seed = addBox("seed", tr("S&eed"), 1'000'000, last.seed);
    connect(dimension, &QSpinBox::valueChanged, vertices, [vertices](int chosen) {
        vertices->setMaximum(chosen + 1);
        vertices->setValue(chosen + 1);
    });
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form->addRow(buttons);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    return RandomBatch{count->value(), vertices->value(), dimension->value(), seed->value()};
}

void TaylorControls::describeInput(const QString& file, const SimplexSet& simplices)
{
    const QString name = QFileInfo(file).fileName();
    fileName_->setText(file.startsWith(":/") ? tr("%1 (example)").arg(name) : name);
    QString text = QStringLiteral("%L1 %2")
                       .arg(simplices.size())
                       .arg(QString::fromStdString(simplices.shape.describe(simplices.size() != 1)));
    QStringList names;
    for (const auto& entry : simplices.parameters)
        names.append(QString::fromStdString(entry.first));
    numberColumns_ = names;
    textColumns_.clear();
    for (const auto& entry : simplices.texts)
        textColumns_.append(QString::fromStdString(entry.first));
    offerColumns(inputs().group, inputs().gradient);
    constexpr int mostNames = 6;
    if (!names.isEmpty())
        text += tr("\nPer-simplex parameters: %1")
                    .arg(names.mid(0, mostNames).join(", ") +
                         (names.size() > mostNames ? QStringLiteral("…") : QString()));
    contents_->setText(text);
}

} // namespace tessera::ui
