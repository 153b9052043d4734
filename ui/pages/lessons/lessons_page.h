#pragma once

#include "ui/common/paced_runner.h"
#include "ui/pages/lessons/lesson_run.h"
#include "ui/pages/page.h"

class QLabel;
class QListWidget;

namespace tessera::ui {

class DialPanel;
class LessonText;
class PlotWidget;
class SimplexView;

/// The built-in lessons and a teacher's own: the text at the left, and its live control at the right.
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

    PlotWidget& plot() const { return *plot_; }

private:
    struct Entry {
        Lesson lesson; // whose dials hold the reader's values
        std::shared_ptr<const SimplexSet> simplex{};
        Moves moves{};
    };

    QWidget* createReader();
    QLayout* createControl();
    Entry& current();
    const Entry& current() const;
    int load(const QString& file);
    void listBuiltInLessons();
    bool lists(const QStringList& files) const;
    int rowOf(const QString& file) const;
    void showLesson(int row);
    void showValues();
    void start() override;
    void showResult(const LessonResult& result);
    void report(const QString& problem);

    DeviceRegistry& devices_;
    std::vector<Entry> entries_;
    QMap<QString, QJsonObject> unread_; // what a workspace holds of lessons whose files cannot be read
    QString problem_;                   // with a file, which stays in the banner until the reader goes on
    bool hasPlot_ = false;
    QListWidget* list_;
    LessonText* text_;
    PlotWidget* plot_;
    SimplexView* simplex_;
    DialPanel* dials_;
    QLabel* facts_;
    PacedRunner runner_;
};

} // namespace tessera::ui
