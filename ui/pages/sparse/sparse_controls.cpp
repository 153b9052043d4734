#include "ui/pages/sparse/sparse_controls.h"

#include "ui/common/choosers.h"
#include "ui/common/dialogs.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/number_box.h"
#include "ui/common/script_editor.h"
#include "ui/common/text_change.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QMenu>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <QStandardItemModel>

namespace tessera::ui {
namespace {

QLabel* sectionHeading(const QString& text)
{
    QLabel* label = heading(text);
    label->setContentsMargins(0, sectionGap / 2, 0, 0);
    return label;
}

// A button shows a file's name, which must neither widen it nor give it a shortcut.
void nameOnButton(QPushButton& button, const QString& name)
{
    button.setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    const QFontMetrics metrics = button.fontMetrics();
    button.setText(
        metrics.elidedText(name, Qt::ElideMiddle, 24 * metrics.averageCharWidth()).replace("&", "&&"));
}

} // namespace

SparseControls::SparseControls(DeviceRegistry& devices)
    : form_(new QFormLayout), source_(named<QComboBox>("source")), fileName_(plainLabel("fileName")),
      text_(named<QPlainTextEdit>("text")), side_(named<QSpinBox>("side", tr("Unknowns along each side"))),
      nodes_(named<QSpinBox>("nodes")), rightHandSide_(button("rightHandSide", {})),
      method_(named<QComboBox>("method", tr("Automatic is LU for a square matrix, and otherwise QR"))),
      device_(new DeviceChooser(devices)), runKind_(named<QComboBox>("over")),
      steps_(named<QSpinBox>("steps")),
      spread_(named<NumberBox>("spread", tr("How far each value may move, at random"))),
      runFiles_(button("files", {}, tr("Matrices with the pattern of this one")))
{
    addMatrixSection();
    addSolverSection();
    addRunSection();
    addFacts();
    auto* compute = button("compute", tr("&Compute"), tr("Read the files again and compute (Ctrl+Return)"));
    connect(compute, &QPushButton::clicked, this, &SparseControls::computeRequested);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(form_, 1);
    column->addSpacing(sectionGap / 2);
    column->addWidget(compute);
    connectEdits();
    refresh();
}

void SparseControls::addMatrixSection()
{
    auto* open = button("open", tr("Open…"));
    connect(open, &QPushButton::clicked, this, &SparseControls::openRequested);
    auto* examples = button("examples", tr("E&xamples"));
    examples->setMenu(new QMenu(examples));
    for (const SparseExample& example : sparseExamples())
        examples->menu()->addAction(example.name, this, [this, &example] {
            emit aboutToReplace();
            change([&] {
                const MatrixSource before = std::exchange(inputs_.matrix, example.matrix);
                inputs_.matrix.file = before.file;
                if (example.matrix.kind != MatrixSource::Kind::Typed)
                    inputs_.matrix.text = before.text;
                inputs_.rightHandSide.clear();
                inputs_.run.kind = RunSettings::Kind::Perturbed;
                inputs_.view = example.view;
            });
        });
    source_->addItems({tr("File"), tr("Typed or pasted"), tr("Poisson grid"), tr("Resistor network")});
    text_->setAccessibleName(tr("Matrix"));
    text_->setPlaceholderText(tr("A row on each line, or [2 1; 1 2]"));
    text_->setFont(codeFont());
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    text_->setTabChangesFocus(true);
    text_->setUndoRedoEnabled(false); // the page's history has the text
    text_->setMinimumHeight(4 * text_->fontMetrics().lineSpacing());
    side_->setRange(1, MatrixSource::longestSide);
    nodes_->setRange(2, MatrixSource::mostNodes);
    nodes_->setSingleStep(100);

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(open);
    buttons->addWidget(examples);
    form_->addRow(heading(tr("Matrix")));
    form_->addRow(buttons);
    form_->addRow(tr("&Source"), source_);
    form_->addRow(tr("Name"), fileName_);
    form_->addRow(text_);
    form_->addRow(tr("S&ide"), side_);
    form_->addRow(tr("&Nodes"), nodes_);
}

void SparseControls::addSolverSection()
{
    auto* choices = new QMenu(rightHandSide_);
    choices->addAction(tr("All ones"), this, [this] { change([this] { inputs_.rightHandSide.clear(); }); });
    choices->addAction(tr("From a file…"), this, &SparseControls::chooseRightHandSide);
    rightHandSide_->setMenu(choices);
    method_->addItems({tr("Automatic"), tr("LU"), tr("QR")});
    form_->addRow(sectionHeading(tr("Solve")));
    form_->addRow(tr("&Right-hand side"), rightHandSide_);
    form_->addRow(tr("&Method"), method_);
    form_->addRow(tr("&Device"), device_);
}

void SparseControls::addRunSection()
{
    runKind_->addItems({tr("Perturbed values"), tr("Files")});
    steps_->setRange(1, RunSettings::mostSteps);
    steps_->setSingleStep(10);
    spread_->setRange(0, 100 * RunSettings::widestSpread);
    spread_->setSingleStep(5);
    spread_->setSuffix(QStringLiteral(" %"));
    connect(runFiles_, &QPushButton::clicked, this, &SparseControls::chooseRunFiles);
    form_->addRow(sectionHeading(tr("Refactor")));
    form_->addRow(tr("&Over"), runKind_);
    form_->addRow(tr("S&teps"), steps_);
    form_->addRow(tr("S&pread"), spread_);
    form_->addRow(tr("Fi&les"), runFiles_);
}

void SparseControls::addFacts()
{
    const auto add = [this](const char* name, const QString& title, const QString& tip) {
        QLabel* value = plainLabel(name);
        value->setWordWrap(false);
        value->setTextInteractionFlags(Qt::TextSelectableByMouse);
        value->setToolTip(tip);
        form_->addRow(title, value);
    };
    form_->addRow(sectionHeading(tr("Result")));
    add("size", tr("Size"), {});
    add("entries", tr("Entries"), tr("Stored zeros count"));
    add("solvedBy", tr("Solved by"), {});
    add("fill", tr("In the factors"),
        tr("The entries of the factors, and how many times those of A they are"));
    add("condition", tr("Condition"),
        tr("An estimate: in the 1-norm if A is square, and else in the 2-norm"));
    add("error", tr("Backward error"), tr("|b − A x| / (|A| |x| + |b|)"));
}

void SparseControls::connectEdits()
{
    connect(source_, &QComboBox::currentIndexChanged, this, [this](int index) {
        change([&] {
            inputs_.matrix.kind = static_cast<MatrixSource::Kind>(index);
            inputs_.matrix.reading = {};
            if (inputs_.matrix.kind == MatrixSource::Kind::Typed)
                inputs_.view = SparseView::Numbers;
        });
    });
    connect(text_, &QPlainTextEdit::textChanged, this, [this] {
        change(
            [this] {
                inputs_.matrix.text = text_->toPlainText();
                inputs_.matrix.reading = {}; // it was said of another text
            },
            true);
    });
    for (const auto& [box, number] :
         {std::pair(side_, &inputs_.matrix.side), {nodes_, &inputs_.matrix.nodes}})
        connect(box, &QSpinBox::valueChanged, this,
                [this, target = number](int value) { change([&] { *target = value; }, true); });
    connect(method_, &QComboBox::currentIndexChanged, this,
            [this](int index) { change([&] { inputs_.method = static_cast<sparse::Method>(index); }); });
    connect(device_, &QComboBox::currentIndexChanged, this,
            [this] { change([this] { inputs_.device = device_->device(); }); });

    // Whoever sets up a run wants to see it.
    const auto changeRun = [this](const std::function<void()>& edit, bool typing) {
        change(
            [&] {
                edit();
                inputs_.view = SparseView::Run;
            },
            typing);
    };
    connect(runKind_, &QComboBox::currentIndexChanged, this, [this, changeRun](int index) {
        changeRun([&] { inputs_.run.kind = static_cast<RunSettings::Kind>(index); }, false);
    });
    connect(steps_, &QSpinBox::valueChanged, this,
            [this, changeRun](int steps) { changeRun([&] { inputs_.run.steps = steps; }, true); });
    connect(spread_, &NumberBox::valueChanged, this, [this, changeRun](double percent) {
        changeRun([&] { inputs_.run.spread = percent / 100.0; }, true);
    });
}

void SparseControls::chooseRightHandSide()
{
    const QString file = QFileDialog::getOpenFileName(this, tr("Open a right-hand side"),
                                                      QFileInfo(inputs_.matrix.file).path(),
                                                      fileFilter(tr("Vectors"), tableExtensions() << ".mtx"));
    if (const QString input = askWhichArray(this, file); !input.isEmpty())
        change([&] {
            inputs_.rightHandSide = input;
            inputs_.rightHandSideReading = {};
        });
}

void SparseControls::chooseRunFiles()
{
    const QStringList files = QFileDialog::getOpenFileNames(this, tr("Open matrices of the same pattern"),
                                                            QFileInfo(inputs_.matrix.file).path());
    if (!files.isEmpty())
        change([&] {
            inputs_.run.files = files;
            inputs_.view = SparseView::Run;
        });
}

void SparseControls::change(const std::function<void()>& edit, bool typing)
{
    if (refreshing_)
        return;
    edit();
    if (typing) {
        emit edited();
    } else {
        refresh();
        emit chosen();
    }
}

void SparseControls::setInputs(const SparseInputs& inputs)
{
    inputs_ = inputs;
    refresh();
}

void SparseControls::refresh()
{
    using Kind = MatrixSource::Kind;
    const QScopedValueRollback quiet(refreshing_, true);
    const MatrixSource& matrix = inputs_.matrix;
    static_cast<QStandardItemModel*>(source_->model())->item(0)->setEnabled(!matrix.file.isEmpty());
    source_->setCurrentIndex(static_cast<int>(matrix.kind));
    fileName_->setText(QFileInfo(matrix.file).fileName());
    changeText(*text_, matrix.text);
    for (const auto& [box, value] :
         {std::pair(side_, matrix.side), {nodes_, matrix.nodes}, {steps_, inputs_.run.steps}})
        if (box->value() != value)
            box->setValue(value);
    if (spread_->value() / 100 != inputs_.run.spread)
        spread_->setValue(100 * inputs_.run.spread);
    nameOnButton(*rightHandSide_, inputs_.rightHandSide.isEmpty()
                                      ? tr("All ones")
                                      : QFileInfo(inputs_.rightHandSide).fileName());
    method_->setCurrentIndex(static_cast<int>(inputs_.method));
    device_->setDevice(inputs_.device);
    runKind_->setCurrentIndex(static_cast<int>(inputs_.run.kind));
    const QStringList& files = inputs_.run.files;
    nameOnButton(*runFiles_, files.isEmpty()     ? tr("Choose…")
                             : files.size() == 1 ? QFileInfo(files[0]).fileName()
                                                 : tr("%1 files").arg(files.size()));

    const bool perturbed = inputs_.run.kind == RunSettings::Kind::Perturbed;
    form_->setRowVisible(fileName_, matrix.kind == Kind::File);
    form_->setRowVisible(text_, matrix.kind == Kind::Typed);
    form_->setRowVisible(side_, matrix.kind == Kind::PoissonGrid);
    form_->setRowVisible(nodes_, matrix.kind == Kind::ResistorNetwork);
    form_->setRowVisible(steps_, perturbed);
    form_->setRowVisible(spread_, perturbed);
    form_->setRowVisible(runFiles_, !perturbed);
}

void SparseControls::showFacts(const SparseModel::Results& results)
{
    const auto set = [this](const char* name, const QString& text) {
        findChild<QLabel*>(name)->setText(text);
    };
    for (const char* name : {"size", "entries", "solvedBy", "fill", "condition", "error"})
        set(name, QStringLiteral("–"));
    if (!results.matrix)
        return;
    const sparse::Matrix& a = results.matrix->a;
    set("size", QStringLiteral("%L1 × %L2").arg(a.rows()).arg(a.columns()));
    set("entries", (a.isComplex() ? tr("%L1, complex") : tr("%L1, real")).arg(a.entries()));
    if (!results.system)
        return;
    const sparse::Solution& solution = results.system->solution;
    set("solvedBy", QString::fromStdString(solution.method));
    if (solution.factorEntries > 0)
        set("fill", tr("%L1, or %2 × A")
                        .arg(solution.factorEntries)
                        .arg(static_cast<double>(solution.factorEntries) / a.entries(), 0, 'f', 1));
    if (solution.condition)
        set("condition", QString::number(*solution.condition, 'g', 3));
    set("error", QString::number(solution.accuracy.backwardError, 'g', 2));
}

} // namespace tessera::ui
