#include "ui/pages/lessons/lesson_shelf.h"

#include "ui/common/workspace.h"

namespace tessera::ui {
namespace {

void keepValue(Dial& dial, double value)
{
    dial.value = value == dial.value ? value : dial.valueAt(dial.notchOf(value));
}

// The first control's members stand in the lesson's own object, and those of the others in its "more".
QJsonObject storedLesson(const OpenLesson& open, const QDir& folder)
{
    QJsonArray controls;
    for (std::size_t k = 0; k < open.lesson.blocks.size(); ++k) {
        QJsonObject values;
        for (const Dial& dial : open.lesson.blocks[k].dials)
            values[dial.name] = dial.value;
        controls.append(QJsonObject{{"values", values}, {"moves", toJson(open.dragged[k].moves)}});
    }
    QJsonObject stored = controls.isEmpty() ? QJsonObject() : controls.takeAt(0).toObject();
    stored["file"] = pathToStore(folder, open.lesson.file);
    if (!controls.isEmpty())
        stored["more"] = controls;
    if (open.draft)
        stored["draft"] = *open.draft;
    QJsonArray pictures;
    for (const QString& picture : open.pictures)
        pictures.append(pathToStore(folder, picture));
    if (!pictures.isEmpty())
        stored["pictures"] = pictures;
    return stored;
}

void restoreValues(OpenLesson& open, const QJsonObject& stored)
{
    for (std::size_t k = 0; k < open.lesson.blocks.size(); ++k) {
        const QJsonValue control = k == 0 ? stored : stored["more"][static_cast<qsizetype>(k) - 1];
        for (Dial& dial : open.lesson.blocks[k].dials)
            keepValue(dial, control["values"][dial.name].toDouble(dial.value));
        open.dragged[k].moves = movesFrom(control["moves"].toObject());
    }
}

} // namespace

void OpenLesson::parse()
{
    Lesson fresh = parseLesson(lesson.file, draft.value_or(saved));
    std::vector<Dragged> freshDragged;
    for (std::size_t k = 0; k < fresh.blocks.size(); ++k) {
        LessonBlock& block = fresh.blocks[k];
        freshDragged.push_back({simplexOf(block), k < dragged.size() ? dragged[k].moves : Moves()});
        if (k >= lesson.blocks.size())
            continue;
        for (const Dial& old : lesson.blocks[k].dials)
            for (Dial& dial : block.dials)
                if (dial.name == old.name)
                    keepValue(dial, old.value);
    }
    lesson = std::move(fresh);
    dragged = std::move(freshDragged);
    pictures = pictureFiles(lesson);
}

LessonShelf::LessonShelf()
{
    loadBuiltIn();
}

void LessonShelf::loadBuiltIn()
{
    lessons_.clear();
    for (const QString& name : builtInLessonNames())
        load(builtInLessonFile(name));
}

int LessonShelf::positionOf(const QString& file) const
{
    const auto sameFile = [&](const OpenLesson& open) { return open.lesson.file == file; };
    return static_cast<int>(std::ranges::find_if(lessons_, sameFile) - lessons_.begin());
}

int LessonShelf::load(const QString& file)
{
    const QString path = file.startsWith(":/") ? file : QFileInfo(file).absoluteFilePath();
    const int position = positionOf(path);
    OpenLesson open = position < std::ssize(lessons_) ? lessons_[position] : OpenLesson{{path}};
    open.saved = readLessonText(path);
    if (const QJsonValue draft = unread_.value(path).value("draft"); draft.isString())
        open.draft = draft.toString();
    open.parse();
    lessons_.resize(std::max<std::size_t>(lessons_.size(), position + 1));
    lessons_[position] = std::move(open);
    unread_.remove(path);
    return position;
}

QJsonArray LessonShelf::state(const QDir& folder) const
{
    QJsonArray all;
    for (const OpenLesson& open : lessons_)
        all.append(storedLesson(open, folder));
    for (auto entry = unread_.begin(); entry != unread_.end(); ++entry) {
        QJsonObject stored = *entry;
        stored["file"] = pathToStore(folder, entry.key());
        stored.remove("pictures");
        all.append(stored);
    }
    return all;
}

QStringList LessonShelf::restore(const QJsonArray& state, const QDir& folder)
{
    const auto fileOf = [&](const QJsonValue& stored) { return storedPath(folder, stored["file"]); };
    bool listed = state.size() == std::ssize(lessons_);
    for (qsizetype k = 0; k < state.size() && listed; ++k)
        listed = fileOf(state[k]) == lessons_[k].lesson.file;
    if (!listed)
        loadBuiltIn();
    unread_.clear();
    QStringList problems;
    for (const QJsonValue stored : state) {
        const QString file = fileOf(stored);
        if (file.isEmpty())
            continue;
        try {
            const int position = listed ? positionOf(file) : load(file);
            OpenLesson& open = lessons_[position];
            const auto draft =
                stored["draft"].isString() ? std::optional(stored["draft"].toString()) : std::nullopt;
            if (std::exchange(open.draft, draft) != draft)
                open.parse();
            restoreValues(open, stored.toObject());
        } catch (const Error& error) {
            problems.append(QString::fromStdString(describe(error)));
            if (positionOf(file) == std::ssize(lessons_))
                unread_[file] = stored.toObject();
        }
    }
    return problems;
}

} // namespace tessera::ui
