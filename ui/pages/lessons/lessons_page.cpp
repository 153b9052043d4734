#include "ui/pages/lessons/lessons_page.h"

#include "core/base/files.h"
#include "ui/common/banner.h"
#include "ui/common/dial_panel.h"
#include "ui/common/dialogs.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/script_editor.h"
#include "ui/common/text_change.h"
#include "ui/common/workspace.h"
#include "ui/pages/lessons/lesson_control.h"
#include "ui/pages/lessons/lesson_sheet.h"
#include "ui/plots/plot_widget.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QListWidget>

namespace tessera::ui {
namespace {

// Of the left side, in characters.
constexpr int readingWidth = 30;
constexpr int editingWidth = 84;

} // namespace

LessonsPage::LessonsPage(const PageContext& context, const QString& file)
    : devices_(context.devices), openGl_(context.openGl), list_(named<QListWidget>("lessons")),
      edit_(button("editLesson", tr("E&dit"), tr("Change the text beside a live preview"))),
      revert_(button("revertLesson", tr("Revert"), tr("Go back to the file's text"))),
      editor_(named<QPlainTextEdit>("lessonSource")),
      sheet_(new LessonSheet([this](int index) { return makeControl(index); }))
{
    addAction(tr("&Save lesson…"), Qt::CTRL | Qt::ALT | Qt::Key_S, this, &LessonsPage::saveLesson);
    QPushButton* opener = button("openLesson", tr("Open lesson…"), tr("A Markdown file of your own"));
    edit_->setCheckable(true);
    auto* column =
        new QVBoxLayout; // with the banner below the sliders, which it would push from under the pointer
    column->addWidget(sheet_, 1);
    column->addWidget(&banner());
    arrange(createShelf(), readingWidth, column, {edit_, opener});

    jobBar().follow(runner_);
    connect(&jobBar(), &JobBar::cancelled, this, [this] {
        waiting_.clear();
        for (const LessonControl* each : sheet_->controls())
            each->dials().stopPlaying();
    });
    connect(opener, &QPushButton::clicked, this, &LessonsPage::openWithDialog);
    connect(edit_, &QPushButton::toggled, this, &LessonsPage::setEditing);
    connect(list_, &QListWidget::currentRowChanged, this, &LessonsPage::chooseView);
    connect(qApp, &QApplication::focusChanged, sheet_, [this](QWidget*, const QWidget* now) {
        for (qsizetype k = 0;
             now && now->isVisible() && sheet_->isAncestorOf(now) && k < sheet_->controls().size(); ++k)
            used_ = sheet_->controls()[k]->isAncestorOf(now) ? static_cast<int>(k) : used_;
    });

    showLesson(0, true);
    if (!file.isEmpty())
        LessonsPage::open(file);
}

QWidget* LessonsPage::createShelf()
{
    list_->setAccessibleName(tr("Lessons"));
    list_->setWordWrap(true);
    list_->setSpacing(3);
    list_->setResizeMode(QListView::Adjust);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* column = new QVBoxLayout;
    column->addWidget(list_);
    column->addWidget(createEditor());
    return widgetOf(column);
}

QWidget* LessonsPage::createEditor()
{
    editor_->setAccessibleName(tr("Markdown of the lesson"));
    editor_->setFont(codeFont());
    editor_->setTabChangesFocus(true);
    QPushButton* saver = button("saveLesson", tr("Save…"));
    connect(saver, &QPushButton::clicked, this, &LessonsPage::saveLesson);
    connect(editor_, &QPlainTextEdit::textChanged, this, &LessonsPage::noteEdit);
    connect(revert_, &QPushButton::clicked, this, [this] { changeText(*editor_, current().saved); });
    auto* top = new QHBoxLayout;
    top->addWidget(heading(tr("&Markdown"), editor_), 1);
    top->addWidget(revert_);
    top->addWidget(saver);
    auto* column = new QVBoxLayout;
    column->addLayout(top);
    column->addWidget(editor_, 1);
    editing_ = widgetOf(column);
    editing_->hide();
    return editing_;
}

LessonControl* LessonsPage::makeControl(int index)
{
    auto* made = new LessonControl(openGl_, [this] { return runner_.busy(); });
    connect(made, &LessonControl::turned, this, [this, index](const QString& name, double value) {
        std::ranges::find(shelf_[row_].lesson.blocks[index].dials, name, &Dial::name)->value = value;
        adjust(index);
    });
    connect(made, &LessonControl::moved, this, [this, index](const Moves& moves) {
        shelf_[row_].dragged[index].moves = moves;
        adjust(index);
    });
    connect(&made->plot(), &PlotWidget::exportRequested, this, [this, index] {
        used_ = index;
        exportPlotWithDialog();
    });
    return made;
}

LessonControl* LessonsPage::control() const
{
    return sheet_->controls().value(used_);
}

PlotWidget& LessonsPage::plot() const
{
    return control()->plot();
}

QList<QWidget*> LessonsPage::stageParts()
{
    if (!control())
        return {sheet_};
    control()->setMaximumHeight(QWIDGETSIZE_MAX);
    control()->setMinimumHeight(0);
    return {control()};
}

// On the stage, these keys go from one control to the next.
void LessonsPage::keyPressEvent(QKeyEvent* event)
{
    const int step = event->key() == Qt::Key_PageDown ? 1 : event->key() == Qt::Key_PageUp ? -1 : 0;
    if (!staged() || step == 0 || !sheet_->controls().value(used_ + step))
        return Page::keyPressEvent(event);
    const int next = used_ + step;
    setStaged(false);
    used_ = next;
    setStaged(true);
    plot().setFocus();
}

void LessonsPage::open(const QString& file)
{
    try {
        const int row = shelf_.load(file);
        problem_.clear();
        showLesson(row, true);
    } catch (const Error& error) {
        report(QString::fromStdString(describe(error)));
    }
}

void LessonsPage::report(const QString& problem)
{
    problem_ = problem;
    markFailed(problem);
}

void LessonsPage::openWithDialog()
{
    chooseAndOpen(tr("Open lesson"), tr("Markdown (*.md *.markdown);;All files (*)"));
}

void LessonsPage::compute()
{
    try {
        shelf_.load(QString(current().lesson.file));
        problem_.clear();
        showLesson(row_, false);
    } catch (const Error& error) {
        report(QString::fromStdString(describe(error)));
    }
}

void LessonsPage::chooseView(int view)
{
    problem_.clear();
    showLesson(std::max(view, 0), true);
}

// Unless `anew`, it leaves the text where it is scrolled to, and the focus where it is.
void LessonsPage::showLesson(int row, bool anew)
{
    stopPause();
    runner_.cancel();
    row_ = row;
    const OpenLesson& open = current();
    const bool restaged = staged() && (anew || sheet_->controls().size() != std::ssize(open.lesson.blocks));
    if (restaged)
        setStaged(false);
    {
        const QSignalBlocker quietList(list_);
        const QSignalBlocker quietEditor(editor_);
        while (list_->count() > std::ssize(shelf_.lessons()))
            delete list_->takeItem(list_->count() - 1);
        for (int k = 0; k < std::ssize(shelf_.lessons()); ++k) {
            const OpenLesson& each = shelf_.lessons()[k];
            (k < list_->count() ? list_->item(k) : new QListWidgetItem(list_))
                ->setText(
                    QStringLiteral("%1.  %2%3").arg(k + 1).arg(each.lesson.title, each.draft ? " *" : ""));
        }
        list_->setCurrentRow(row);
        anew ? editor_->setPlainText(open.draft.value_or(open.saved))
             : changeText(*editor_, open.draft.value_or(open.saved));
    }
    revert_->setEnabled(open.draft.has_value());
    sheet_->setLesson(open.lesson, anew);
    used_ = anew || used_ >= sheet_->controls().size() ? 0 : used_;
    waiting_.clear();
    failed_.clear();
    for (int k = 0; k < sheet_->controls().size(); ++k) {
        LessonControl& each = *sheet_->controls()[k];
        each.setBlock(open.lesson.blocks[k], open.dragged[k].simplex, open.dragged[k].moves);
        each.plot().setSubject(
            QStringLiteral("%1 %2").arg(QFileInfo(open.lesson.file).fileName()).arg(k + 1));
        waiting_.insert(k);
    }
    if (restaged)
        setStaged(true);
    plotStyles().setHolding(false);
    runNext();
}

void LessonsPage::setEditing(bool on)
{
    list_->setVisible(!on);
    editing_->setVisible(on);
    setControlsWidth(on ? editingWidth : readingWidth);
    if (on)
        editor_->setFocus();
}

void LessonsPage::noteEdit()
{
    const QString text = editor_->toPlainText();
    OpenLesson& open = shelf_[row_];
    open.draft = text == open.saved ? std::nullopt : std::optional(text);
    revert_->setEnabled(open.draft.has_value());
    startAfterPause();
}

// After a pause in typing. A mistake leaves the last preview in place.
void LessonsPage::start()
{
    try {
        shelf_[row_].parse();
        problem_.clear();
        showLesson(row_, false);
    } catch (const Error& error) {
        report(QString::fromStdString(describe(error)));
    }
}

// A lesson may replace its own file, which no export may.
void LessonsPage::saveLesson()
{
    const QString own = current().lesson.file;
    const QString path =
        askWhereToSave(this, tr("Save lesson"), own.startsWith(":/") ? QFileInfo(own).fileName() : own,
                       {{tr("Markdown"), "md"}});
    if (path.isEmpty() || (QFileInfo(path) != QFileInfo(own) && !mayWrite(path)))
        return;
    try {
        writeFile(path.toStdString(), current().draft.value_or(current().saved).toStdString());
        const int row = shelf_.load(path);
        for (const int each : {row_, row}) {
            shelf_[each].draft.reset();
            shelf_[each].parse();
        }
        problem_.clear();
        showLesson(row, row != row_);
        emit fileChosen(path);
    } catch (const Error& error) {
        report(QString::fromStdString(describe(error)));
    }
}

void LessonsPage::adjust(int index)
{
    used_ = index;
    if (!current().draft)
        problem_.clear();
    plotStyles().setHolding(true);
    markUnfinished();
    if (runner_.busy() && running_ == index)
        return runner_.follow(jobFor(index));
    waiting_.insert(index);
    if (!runner_.busy())
        runNext();
}

// One control's mistake leaves the others working.
JobRunner::Job LessonsPage::jobFor(int index)
{
    return [this, index, block = current().lesson.blocks[index],
            moves = current().dragged[index].moves](const Progress& progress) -> JobRunner::Delivery {
        try {
            return [this, index, result = runLesson(block, moves, devices_, progress)] {
                failed_.erase(index);
                sheet_->controls()[index]->showResult(result);
                jobBar().showTimes(result.device.value_or(DeviceInfo{"cpu", {}}),
                                   result.device ? QList{std::pair(tr("compile"), result.timings.compile),
                                                         std::pair(tr("compute"), result.timings.compute)}
                                                 : QList<std::pair<QString, double>>());
                runNext();
            };
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& error) {
            return [this, index, message = QString::fromStdString(describe(error)).remove(" with --at")] {
                failed_[index] = message;
                sheet_->controls()[index]->showFailure();
                runNext();
            };
        }
    };
}

void LessonsPage::runNext()
{
    showOutcome();
    if (runner_.behind() || waiting_.empty())
        return;
    running_ = waiting_.extract(waiting_.begin()).value();
    runner_.restart(jobFor(running_));
}

void LessonsPage::showOutcome()
{
    const QString message =
        (problem_ + u'\n' + (failed_.empty() ? QString() : failed_.begin()->second)).trimmed();
    if (!message.isEmpty())
        return markFailed(message);
    markDone();
    if (runner_.behind() || !waiting_.empty())
        markUnfinished();
}

Figure LessonsPage::figure() const
{
    if (!control() || !control()->hasPlot())
        throw InputError("this lesson has no plot to export");
    return plot().figure();
}

// Those of the control in use, and then those of the others that have other names.
std::vector<Sweep> LessonsPage::sweeps() const
{
    std::vector<Sweep> all = control() ? sweepsIn(*control()) : std::vector<Sweep>();
    for (const LessonControl* other : sheet_->controls())
        for (Sweep& sweep : sweepsIn(*other))
            if (std::ranges::count(all, sweep.name, &Sweep::name) == 0)
                all.push_back(std::move(sweep));
    return all;
}

QStringList LessonsPage::command() const
{
    if (!control())
        throw InputError("the terminal has no command for this lesson", "It has no live control.");
    return lessonCommand(current().lesson.blocks[used_], current().dragged[used_].moves);
}

QJsonObject LessonsPage::state(const QDir& folder) const
{
    QJsonObject all{{"lessons", shelf_.state(folder)},
                    {"current", pathToStore(folder, current().lesson.file)}};
    if (edit_->isChecked())
        all["editing"] = true;
    return all;
}

void LessonsPage::restore(const QJsonObject& state, const QDir& folder)
{
    const QString before = current().lesson.file;
    problem_ = shelf_.restore(state["lessons"].toArray(), folder).join(u'\n');
    int row = shelf_.positionOf(storedPath(folder, state["current"]));
    row = row < std::ssize(shelf_.lessons()) ? row : 0;
    showLesson(row, shelf_.lessons()[row].lesson.file != before);
    edit_->setChecked(state["editing"].toBool());
}

} // namespace tessera::ui
