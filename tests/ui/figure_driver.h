#pragma once

#include "tests/ui/clicking_driver.h"

#include "tests/ui/dialogs.h"
#include "ui/plots/export_dialog.h"
#include "ui/plots/plot_widget.h"

namespace tessera::test {

/// Answers the export dialog, after `choose` has worked it, and then the question for a file.
inline void exportAs(const std::string& path, const std::function<void(QDialog&)>& choose = {})
{
    whenAsked<ui::ExportDialog>([path, choose](ui::ExportDialog& dialog) {
        if (choose)
            choose(dialog);
        chooseFile(path);
        QTest::mouseClick(dialog.findChild<QWidget*>("saveFigure"), Qt::LeftButton);
    });
}

inline void typeOver(QWidget* field, const QString& text)
{
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(field, Qt::Key_Backspace);
    for (const QString& line : text.split('\n')) {
        if (!text.startsWith(line))
            QTest::keyClick(field, Qt::Key_Return);
        QTest::keyClicks(field, line);
    }
}

/// Works the plot in sight.
class FigureDriver : public ClickingDriver {
protected:
    ui::PlotWidget& plot() const { return *find<ui::PlotWidget>(); }
    const ui::PlotData& drawn() const { return plot().shownData(); }

    /// An empty one if there is none of that name.
    ui::PlotSeries curve(const QString& name) const
    {
        const auto found = std::ranges::find(drawn().series, name, &ui::PlotSeries::name);
        return found == drawn().series.end() ? ui::PlotSeries() : *found;
    }

    bool write(const char* name, const QString& text) const
    {
        typeOver(find(name), text);
        return settle();
    }

    bool enter(const char* name, const QString& text) const
    {
        typeOver(find(name), text);
        return press(name, Qt::Key_Return);
    }
};

} // namespace tessera::test
