#pragma once

#include "ui/common/paced_runner.h"
#include "ui/pages/lessons/lesson_shelf.h"
#include "ui/pages/page.h"

#include <set>

class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace tessera::ui {

class LessonControl;
class LessonSheet;
class PlotWidget;

/// The built-in lessons and a teacher's own, with their live controls among the text, and an editor. Exports,
/// commands and the stage take the control that was last used.
class LessonsPage : public Page {
    Q_OBJECT

public:
    LessonsPage(const PageContext& context, const QString& file);

    /// Adds the lesson to the list, or reads it again.
    void open(const QString& file) override;
    void openWithDialog() override;

    /// Reads a teacher's file again too.
    void compute() override;

    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;
    std::vector<Sweep> sweeps() const override;

    /// The lesson must have a control.
    PlotWidget& plot() const;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* createShelf();
    QWidget* createEditor();
    LessonControl* makeControl(int index);
    QList<QWidget*> stageParts() override;
    const OpenLesson& current() const { return shelf_.lessons()[row_]; }
    LessonControl* control() const;
    void showLesson(int row, bool anew);
    void setEditing(bool on);
    void noteEdit();
    void start() override;
    void saveLesson();
    void adjust(int index);
    JobRunner::Job jobFor(int index);
    void runNext();
    void showOutcome();
    void report(const QString& problem);

    DeviceRegistry& devices_;
    bool openGl_;
    LessonShelf shelf_;
    int row_ = 0;
    int used_ = 0;                  // the control
    int running_ = 0;               // that of the last job
    std::set<int> waiting_;         // controls that need a job
    std::map<int, QString> failed_; // controls, with their messages
    QString problem_; // with a file or a draft, which stays in the banner until the reader goes on
    QListWidget* list_;
    QPushButton* edit_;
    QPushButton* revert_;
    QPlainTextEdit* editor_;
    QWidget* editing_ = nullptr;
    LessonSheet* sheet_;
    PacedRunner runner_;
};

} // namespace tessera::ui
