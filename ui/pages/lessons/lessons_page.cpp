#include "ui/pages/lessons/lessons_page.h"

#include "ui/common/banner.h"
#include "ui/common/dial_panel.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/workspace.h"
#include "ui/pages/lessons/lesson_text.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QJsonArray>
#include <QListWidget>

namespace tessera::ui {
namespace {

// As high as its entries, up to the built-in lessons and one more, in any font.
class LessonList : public QListWidget {
public:
    QSize sizeHint() const override
    {
        return {1, std::min(count(), 7) * sizeHintForRow(0) + 2 * frameWidth() + 2};
    }
};

void keepValue(Dial& dial, double value)
{
    dial.value = value == dial.value ? value : dial.valueAt(dial.notchOf(value));
}

} // namespace

LessonsPage::LessonsPage(const PageContext& context, const QString& file)
    : devices_(context.devices), list_(named<LessonList>("lessons")), text_(new LessonText),
      plot_(new PlotWidget), simplex_(new SimplexView),
      dials_(new DialPanel(simplex_, [this] { return runner_.busy(); })), facts_(plainLabel("facts"))
{
    QPushButton* opener = button("openLesson", tr("Open lesson…"), tr("A Markdown file of your own"));
    connect(opener, &QPushButton::clicked, this, &LessonsPage::openWithDialog);
    arrange(createReader(), 80, createControl(), {opener});
    jobBar().follow(runner_);
    connect(&jobBar(), &JobBar::cancelled, dials_, &DialPanel::stopPlaying);
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) {
        markFailed((problem_ + '\n' + QString(failure.message).remove(" with --at")).trimmed());
    });
    connect(plot_, &PlotWidget::exportRequested, this, &Page::exportPlotWithDialog);
    connect(list_, &QListWidget::currentRowChanged, this, &LessonsPage::showLesson);
    connect(dials_, &DialPanel::turned, this, [this](const QString& name, double value) {
        std::ranges::find(current().lesson.dials, name, &Dial::name)->value = value;
        problem_.clear();
        start();
    });
    connect(simplex_, &SimplexView::moved, this, [this] {
        current().moves = simplex_->moves();
        start();
    });

    listBuiltInLessons();
    showLesson(0);
    if (!file.isEmpty())
        LessonsPage::open(file);
}

QWidget* LessonsPage::createReader()
{
    list_->setAccessibleName(tr("Lessons"));
    list_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* reader = new QWidget;
    auto* column = new QVBoxLayout(reader);
    column->setContentsMargins({});
    column->addWidget(list_);
    column->addWidget(text_, 1);
    return reader;
}

// The banner is below the sliders, which it would otherwise push from under the pointer.
QLayout* LessonsPage::createControl()
{
    facts_->setAccessibleName(tr("Results"));
    facts_->setAlignment(Qt::AlignTop);
    facts_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    dials_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed); // so that no row is scrolled away
    auto* side = new QVBoxLayout;
    side->addWidget(dials_);
    side->addWidget(facts_);
    side->addStretch();
    auto* controls = new QHBoxLayout;
    controls->setSpacing(sectionGap);
    controls->addWidget(simplex_);
    controls->addLayout(side, 1);

    auto* column = new QVBoxLayout;
    column->addLayout(controls);
    column->addWidget(&banner());
    column->addLayout(veiled(plot_), 1);
    return column;
}

LessonsPage::Entry& LessonsPage::current()
{
    return entries_[list_->currentRow()];
}

const LessonsPage::Entry& LessonsPage::current() const
{
    return entries_[list_->currentRow()];
}

void LessonsPage::listBuiltInLessons()
{
    const QSignalBlocker quiet(list_);
    list_->clear();
    entries_.clear();
    for (const QString& name : builtInLessonNames())
        load(builtInLessonFile(name));
}

// Past the last one if the lesson is not listed.
int LessonsPage::rowOf(const QString& file) const
{
    const auto sameFile = [&](const Entry& entry) { return entry.lesson.file == file; };
    return static_cast<int>(std::ranges::find_if(entries_, sameFile) - entries_.begin());
}

// Whether these are the listed lessons.
bool LessonsPage::lists(const QStringList& files) const
{
    return std::ranges::equal(files, entries_, {}, {}, [](const Entry& entry) { return entry.lesson.file; });
}

// Gives the lesson's row. A lesson that is read again keeps the reader's values.
int LessonsPage::load(const QString& file)
{
    Entry fresh{readLesson(file.startsWith(":/") ? file : QFileInfo(file).absoluteFilePath())};
    fresh.simplex = simplexOf(fresh.lesson);
    const int row = rowOf(fresh.lesson.file);
    if (row == list_->count()) {
        entries_.emplace_back();
        list_->addItem(QString());
        list_->updateGeometry();
    }
    for (const Dial& old : entries_[row].lesson.dials)
        for (Dial& dial : fresh.lesson.dials)
            if (dial.name == old.name)
                keepValue(dial, old.value);
    fresh.moves = entries_[row].moves;
    list_->item(row)->setText(QStringLiteral("%1.  %2").arg(row + 1).arg(fresh.lesson.title));
    entries_[row] = std::move(fresh);
    return row;
}

void LessonsPage::open(const QString& file)
{
    try {
        showLesson(load(file));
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
    if (const QString file = current().lesson.file; !file.startsWith(":/"))
        return open(file);
    problem_.clear();
    start();
}

void LessonsPage::chooseView(int view)
{
    showLesson(view);
}

void LessonsPage::showLesson(int row)
{
    {
        const QSignalBlocker quiet(list_);
        list_->setCurrentRow(std::max(row, 0));
    }
    const Entry& entry = current();
    problem_.clear();
    text_->setLesson(entry.lesson.markdown);
    dials_->setDials({});
    dials_->setDials(entry.lesson.dials);
    dials_->setVisible(!entry.lesson.dials.empty());
    simplex_->setSimplices(entry.simplex, entry.moves);
    simplex_->setVisible(entry.simplex != nullptr);
    facts_->clear();
    facts_->hide();
    hasPlot_ = false;
    plot_->setData({});
    markDone();
    runner_.cancel();
    start();
}

// Leaves the text where it is scrolled to, and the focus where it is.
void LessonsPage::showValues()
{
    problem_.clear();
    dials_->stopPlaying();
    dials_->setDials(current().lesson.dials);
    simplex_->setMoves(current().moves);
    start();
}

void LessonsPage::start()
{
    markUnfinished();
    runner_.follow([this, entry = current()](const Progress& progress) -> JobRunner::Delivery {
        return
            [this, result = runLesson(entry.lesson, entry.moves, devices_, progress)] { showResult(result); };
    });
}

void LessonsPage::showResult(const LessonResult& result)
{
    hasPlot_ = result.plot.has_value();
    plot_->setData(result.plot.value_or(PlotData()), true);
    plot_->setVisible(hasPlot_);
    facts_->setText(result.facts.join('\n'));
    facts_->setVisible(!result.facts.isEmpty());
    jobBar().showTimes(result.device.value_or(DeviceInfo{"cpu", {}}),
                       result.device ? QList{std::pair(tr("compile"), result.timings.compile),
                                             std::pair(tr("compute"), result.timings.compute)}
                                     : QList<std::pair<QString, double>>());
    if (!problem_.isEmpty())
        return markFailed(problem_);
    markDone();
    if (runner_.behind())
        markUnfinished();
}

Figure LessonsPage::figure() const
{
    if (!hasPlot_)
        throw InputError("this lesson has no plot to export");
    return plot_->figure();
}

QStringList LessonsPage::command() const
{
    return lessonCommand(current().lesson, current().moves);
}

QJsonObject LessonsPage::state(const QDir& folder) const
{
    const auto nameOf = [&](const Entry& entry) { return pathToStore(folder, entry.lesson.file); };
    QJsonArray lessons;
    for (const Entry& entry : entries_) {
        QJsonObject values;
        for (const Dial& dial : entry.lesson.dials)
            values[dial.name] = dial.value;
        lessons.append(
            QJsonObject{{"file", nameOf(entry)}, {"values", values}, {"moves", toJson(entry.moves)}});
    }
    for (const auto& [file, saved] : unread_.asKeyValueRange())
        if (std::ranges::none_of(
                entries_, [&absent = file](const Entry& entry) { return entry.lesson.file == absent; }))
            lessons.append(QJsonObject{
                {"file", pathToStore(folder, file)}, {"values", saved["values"]}, {"moves", saved["moves"]}});
    return {{"lessons", lessons}, {"current", nameOf(current())}};
}

void LessonsPage::restore(const QJsonObject& state, const QDir& folder)
{
    QStringList files;
    for (const QJsonValue item : state["lessons"].toArray())
        files.append(storedPath(folder, item["file"]));
    const bool listed = lists(files);
    if (!listed)
        listBuiltInLessons();
    unread_.clear();
    int shown = 0;
    QStringList problems;
    for (const auto& item : state["lessons"].toArray()) {
        const QJsonObject saved = item.toObject();
        const QString file = saved["file"].toString();
        if (file.isEmpty())
            continue;
        try {
            const int row = listed ? rowOf(storedPath(folder, file)) : load(storedPath(folder, file));
            for (Dial& dial : entries_[row].lesson.dials)
                keepValue(dial, saved["values"][dial.name].toDouble(dial.value));
            entries_[row].moves = movesFrom(saved["moves"].toObject());
            shown = state["current"] == file ? row : shown;
        } catch (const Error& error) {
            problems.append(QString::fromStdString(describe(error)));
            unread_[storedPath(folder, file)] = saved;
        }
    }
    if (listed && shown == list_->currentRow())
        showValues();
    else
        showLesson(shown);
    if (!problems.isEmpty())
        report(problems.join('\n'));
}

} // namespace tessera::ui
