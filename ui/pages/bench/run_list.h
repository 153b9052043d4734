#pragma once

#include "ui/pages/bench/bench_model.h"

#include <QSet>
#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace tessera::ui {

/// The runs on the Benchmarks page with their hardware, each with its contestants to tick, and with those
/// that its machine lacked.
class RunList : public QWidget {
    Q_OBJECT

public:
    RunList();

    void setRuns(const std::vector<ShownRun>& runs, const QString& benchmark);

    /// By contestantKey().
    const QSet<QString>& hidden() const { return hidden_; }
    void setHidden(const QSet<QString>& hidden) { hidden_ = hidden; }

signals:
    void hiddenChanged();
    void openRequested();
    void saveRequested();
    void removeRequested(const QString& file);

private:
    void addContestants(QTreeWidgetItem& parent, const ShownRun& shown, const QString& benchmark);
    void showCurrent();

    QSet<QString> hidden_;
    QTreeWidget* tree_;
    QLabel* details_;
    QPushButton* save_;
    QPushButton* remove_;
};

} // namespace tessera::ui
