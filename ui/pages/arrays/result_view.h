#pragma once

#include "ui/pages/arrays/array_table.h"
#include "ui/pages/arrays/presentation.h"
#include "ui/plots/figure.h"

#include <QJsonObject>
#include <QWidget>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;
class QSpinBox;
class QStackedWidget;

namespace tessera::ui {

class ColourMapChooser;
class NumberTable;
class PlotWidget;

/// An array in one of its views, with the controls that choose and adjust the view.
class ResultView : public QWidget {
    Q_OBJECT

public:
    explicit ResultView(bool openGl);

    ViewSettings settings() const;

    /// Without one, the view follows the shape of each result.
    void chooseView(std::optional<View> view);

    /// The view and its options, for a workspace.
    QJsonObject state() const;
    void restore(const QJsonObject& state);

    void setPresentation(const Presentation& presentation);

    /// Throws InputError if the view has nothing to show.
    Figure figure() const;

signals:
    void settingsChanged();
    void exportRequested();
    void refused(const QString& reason);

private:
    QLayout* createViewButtons();
    QLayout* createOptions();
    void showOptions();
    void showData(bool keepView);
    void showWords(const QString& words, double magnification);

    Presentation shown_;
    int wantedItem_ = 0; // these outlast a result that has fewer
    int wantedSlice_ = 0;
    ArrayTable numbers_;
    QButtonGroup* views_;
    QCheckBox* automatic_;
    QLabel* summary_;
    QSpinBox* item_;
    QSpinBox* slice_;
    QComboBox* part_;
    QSpinBox* bins_;
    QCheckBox* firstIsX_;
    ColourMapChooser* colours_;
    QStackedWidget* stack_;
    QLabel* words_; // a scalar, or why there is nothing to show
    NumberTable* table_;
    PlotWidget* plot_;
};

} // namespace tessera::ui
