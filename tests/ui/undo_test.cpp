// Undo and Redo, on every page and from every kind of control.

#include "tests/ui/clicking_driver.h"

#include "tests/ui/dialogs.h"
#include "ui/pages/bench/bench_page.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/shell/history.h"

#include <QClipboard>
#include <QJsonArray>
#include <QMenuBar>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>
#include <QTableView>

namespace undo_test {

using namespace tessera;
using namespace tessera::ui;

class UndoTest : public QObject, test::ClickingDriver {
    Q_OBJECT

    // The keys go to whatever has the focus.
    bool undo() const
    {
        QTest::keyClick(window_->windowHandle(), Qt::Key_Z, Qt::ControlModifier);
        return settle();
    }

    bool redo() const
    {
        QTest::keyClick(window_->windowHandle(), Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        return settle();
    }

    QString formula() const { return find<QPlainTextEdit>("formula")->toPlainText(); }
    const SharedResult& taylorResult() const { return dynamic_cast<TaylorPage&>(window_->page()).result(); }
    double firstCoefficient() const { return taylorResult()->table.at(0, 0); }

    bool sweep(QWidget* widget, QPoint from, QPoint stride) const
    {
        constexpr int strides = 4;
        QTest::mousePress(widget, Qt::LeftButton, {}, from);
        for (int k = 1; k <= strides; ++k) {
            QTest::mouseMove(widget, from + k * stride);
            if (!settle())
                return false;
        }
        QTest::mouseRelease(widget, Qt::LeftButton, {}, from + strides * stride);
        return settle();
    }

    // Measuring takes a moment at these sizes.
    bool startSmallBenchmarks()
    {
        QJsonObject sizes;
        for (const QString& name : offeredBenchmarks())
            sizes[name] = "8";
        writeWorkspace(path("small.tessera"),
                       {"benchmarks", {{"benchmarks", {{{"sizes", sizes}, {"device", "cpu"}}, path("")}}}});
        return start(path("small.tessera"));
    }

    // The results before the controls, and each from the bottom, so that a choice removes none that is to
    // come.
    QList<QPointer<QWidget>> controlsFromTheLast() const
    {
        const QWidget* left =
            window_->page().findChild<QSplitter*>({}, Qt::FindDirectChildrenOnly)->widget(0);
        QList<QWidget*> all = window_->page().findChildren<QWidget*>();
        all.removeIf(
            [](const QWidget* one) { return !(one->focusPolicy() & Qt::TabFocus) || one->focusProxy(); });
        std::ranges::stable_sort(all, {}, [left](const QWidget* one) {
            return std::pair(left->isAncestorOf(one), -one->mapToGlobal(QPoint()).y());
        });
        return {all.begin(), all.end()};
    }

    // Uses a control once, in a way that opens no dialog.
    static void use(QWidget* control)
    {
        const auto* button = qobject_cast<QAbstractButton*>(control);
        const auto* box = qobject_cast<QComboBox*>(control);
        control->setFocus();
        if (button) {
            if (button->isCheckable() && !button->objectName().startsWith("play"))
                QTest::keyClick(control, Qt::Key_Space);
        } else if (box) {
            const bool upwards = box->currentIndex() + 1 == box->count() || box->objectName() == "device";
            QTest::keyClick(control, upwards && box->currentIndex() > 0 ? Qt::Key_Up : Qt::Key_Down);
        } else if (qobject_cast<QSpinBox*>(control)) {
            QTest::keyClick(control, Qt::Key_Up);
        } else if (control->testAttribute(Qt::WA_InputMethodEnabled)) {
            QTest::keyClick(control, Qt::Key_End, Qt::ControlModifier);
            QTest::keyClick(control, '1');
            control->clearFocus();
        } else {
            QTest::keyClick(control, qobject_cast<QListWidget*>(control) ? Qt::Key_Down : Qt::Key_Right);
        }
    }

private slots:
    void cleanup() { window_.reset(); }

    void everyControlIsUndoneAndRedone_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("leastSteps");
        for (const auto& [name, steps] : {std::pair("functions", 6),
                                          {"taylor", 12},
                                          {"body", 12},
                                          {"sparse", 10},
                                          {"arrays", 10},
                                          {"fractal", 9},
                                          {"benchmarks", 6},
                                          {"devices", 4},
                                          {"lessons", 3}})
            QTest::newRow(name) << name << steps;
    }

    void everyControlIsUndoneAndRedone()
    {
        QFETCH(const QString, name);
        QFETCH(const int, leastSteps);
        QVERIFY(name == "benchmarks" ? startSmallBenchmarks() : openWindow(name, false));
        QList<QJsonObject> states{state()};
        const int passes = name == "lessons" ? 3 : 1; // each ends by choosing the next lesson
        for (int pass = 0; pass < passes; ++pass)
            for (const QPointer<QWidget>& control : controlsFromTheLast())
                if (control && control->isVisible() && control->isEnabled()) {
                    use(control);
                    QVERIFY(settle());
                    if (state() != states.last())
                        states.append(state());
                }
        QVERIFY2(states.size() > leastSteps, QByteArray::number(states.size() - 1));
        for (qsizetype k = states.size() - 2; k >= 0; --k) {
            QVERIFY(undo());
            QCOMPARE(state(), states[k]);
        }
        QCOMPARE(window_->page().failure(), "");
        QVERIFY(undo()); // past the start
        QCOMPARE(state(), states.first());
        QTRY_VERIFY(!window_->isWindowModified());
        for (const QJsonObject& next : states.mid(1)) {
            QVERIFY(redo());
            QCOMPARE(state(), next);
        }
    }

    void anExampleIsUndone_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("field");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("example");
        QTest::newRow("taylor") << "taylor"
                                << "formula"
                                << "2 * volume"
                                << "A cube";
        QTest::newRow("body") << "body"
                              << "formula"
                              << "2 * volume"
                              << "An open horn";
        QTest::newRow("sparse") << "sparse"
                                << "nodes"
                                << "12"
                                << "3 × 3, symmetric";
        QTest::newRow("arrays") << "arrays"
                                << "script"
                                << "6 * 7"
                                << "Heat";
    }

    void anExampleIsUndone()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, field);
        QFETCH(const QString, text);
        QFETCH(const QString, example);
        QVERIFY(openWindow(name, false));
        find(qPrintable(field))->setFocus();
        type(qPrintable(field), text);
        QVERIFY(settle());
        const QJsonObject own = state();
        QVERIFY(clickExample(example));
        const QJsonObject given = state();
        QVERIFY(given != own && undo());
        QCOMPARE(state(), own);
        QCOMPARE(window_->page().failure(), "");
        QVERIFY(redo());
        QCOMPARE(state(), given);
    }

    void theFormulaOrderParametersAndPastedSimplicesComeBack()
    {
        QVERIFY(openWindow("taylor"));
        QApplication::clipboard()->setText("0\t0\t4\t0\t0\t1\n");
        QVERIFY(click("paste"));
        type("formula", "a * volume");
        type("order", "1");
        type("parameters", "a=21");
        QVERIFY(clickExample("Functions") && undo());
        QCOMPARE(firstCoefficient(), 42);
        QCOMPARE(taylorResult()->columns().size(), 3U);
        QCOMPARE(label("fileName"), "Pasted text");
        QCOMPARE(state()["file"], "Pasted text");
    }

    void aDragIsOneStep()
    {
        QVERIFY(openWindow("taylor"));
        auto* view = find<SimplexView>("simplex");
        const QPointF home = view->vertexPosition(2);
        QVERIFY(sweep(view, home.toPoint(), {6, 0}));
        const double area = firstCoefficient();
        QVERIFY(area > 3.5 && sweep(view, view->vertexPosition(2).toPoint(), {3, 0}));
        QVERIFY(firstCoefficient() > area && undo());
        QCOMPARE(firstCoefficient(), area);
        QVERIFY(click("putBack") && undo());
        QCOMPARE(firstCoefficient(), area);
        const QPointF origin = view->place({0, 0});
        QVERIFY(undo());
        QCOMPARE(firstCoefficient(), 3.5);
        QCOMPARE(view->place({0, 0}), origin);
        QVERIFY(!find("putBack")->isEnabled());

        QVERIFY(clickPage("lessons"));
        view = find<SimplexView>("simplex");
        const QString facts = label("facts");
        QVERIFY(sweep(view, view->vertexPosition(0).toPoint(), {4, 0}));
        QVERIFY(label("facts") != facts && undo());
        QCOMPARE(label("facts"), facts);
    }

    void aSweepIsOneStep()
    {
        QVERIFY(openWindow("taylor"));
        auto* slider = find<QSlider>("slider u[0]");
        QVERIFY(sweep(slider, slider->rect().center(), {5, 0}));
        const QJsonObject swept = state();
        QVERIFY(!swept["at"].toString().isEmpty());

        const int notch = slider->value();
        QTest::mouseClick(find("play u[0]"), Qt::LeftButton);
        QTRY_VERIFY_WITH_TIMEOUT(slider->value() > notch + 2, 60'000);
        QTest::mousePress(find("play u[0]"), Qt::LeftButton);
        QTest::qWait(100); // as a finger rests
        QTest::mouseRelease(find("play u[0]"), Qt::LeftButton);
        QVERIFY(undo());
        QCOMPARE(state(), swept);
        QCOMPARE(slider->value(), notch);

        for (int turn = 0; turn < 3; ++turn)
            test::scroll(slider, slider->rect().center(), 1);
        QVERIFY(state() != swept && undo());
        QCOMPARE(state(), swept);
        QVERIFY(undo());
        QCOMPARE(find<QLineEdit>("at")->text(), "");
    }

    void typingIsUndoneInRunsAndKeepsItsPlace()
    {
        QVERIFY(openWindow("taylor"));
        auto* editor = find<QPlainTextEdit>("formula");
        editor->setFocus();
        QTest::keyClick(editor, Qt::Key_Home);
        QTest::keyClicks(editor, "125 * ");
        QKeyEvent later(QEvent::KeyPress, Qt::Key_Minus, {}, "-");
        later.setTimestamp(5000);
        QApplication::sendEvent(editor, &later);
        QVERIFY(undo());
        QCOMPARE(formula(), "125 * volume * mgf(u)");
        for (int count = 0; count < 4; ++count)
            QTest::keyClick(editor, Qt::Key_Backspace);
        QVERIFY(undo());
        QCOMPARE(firstCoefficient(), 125 * 3.5);
        QCOMPARE(editor->textCursor().position(), 6);

        // The last change is undone, wherever the focus is.
        QVERIFY(click("derivatives"));
        editor->setFocus();
        QVERIFY(undo());
        QCOMPARE(state()["derivatives"], false);
        QCOMPARE(formula(), "125 * volume * mgf(u)");
        QVERIFY(undo());
        QCOMPARE(formula(), "volume * mgf(u)");
        QTest::keyClick(editor, Qt::Key_Y, Qt::ControlModifier);
        QCOMPARE(formula(), "125 * volume * mgf(u)");

        QVERIFY(clickPage("arrays"));
        const QString example = script();
        find("script")->setFocus();
        type("script", "lins");
        QVERIFY(QApplication::activePopupWidget());
        QTest::keyClick(QApplication::activePopupWidget(), 'p');
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(script(), example);
        QVERIFY(!QApplication::activePopupWidget());
        QVERIFY(undo() && clickPage("taylor")); // each page has its own history
        QCOMPARE(formula(), "125 * volume * mgf(u)");
    }

    void typingThatHasNotTakenEffectIsUndoneFirst()
    {
        QVERIFY(openWindow("fractal") && press("colours", Qt::Key_Down));
        const QJsonObject coloured = state();
        for (const char* name : {"point", "iterations"}) {
            find(name)->setFocus();
            const QString before = find(name)->property("text").toString();
            type(name, "12");
            QVERIFY(undo());
            QCOMPARE(find(name)->property("text").toString(), before);
            QCOMPARE(state(), coloured);
        }
        QVERIFY(undo());
        QCOMPARE(state()["colours"], "Ember");
    }

    void theMenusUndoThePage()
    {
        QVERIFY(openWindow("taylor"));
        const auto editMenu = [this]() -> QMenu& {
            QTest::keyClick(window_.get(), Qt::Key_E, Qt::AltModifier);
            return *window_->menuBar()->actions().at(1)->menu();
        };
        const auto enabled = [](QMenu& menu) {
            QList<bool> both{menu.actions().at(0)->isEnabled(), menu.actions().at(1)->isEnabled()};
            menu.close();
            return both;
        };
        QCOMPARE(enabled(editMenu()), (QList{false, false}));
        QVERIFY(click("sum"));
        QCOMPARE(enabled(editMenu()), (QList{true, false}));
        QVERIFY(clickEntry(editMenu(), "&Undo"));
        QCOMPARE(state()["sum"], false);
        QCOMPARE(enabled(editMenu()), (QList{false, true}));
        QVERIFY(clickEntry(editMenu(), "&Redo"));

        for (QWidget* field : {find("at"), find<QPlainTextEdit>("formula")->viewport()})
            for (const bool undoing : {true, false}) {
                QContextMenuEvent request(QContextMenuEvent::Mouse, {5, 5}, field->mapToGlobal(QPoint(5, 5)));
                QApplication::sendEvent(field, &request);
                auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
                QVERIFY(menu && clickEntry(*menu, undoing ? "&Undo" : "&Redo"));
                QCOMPARE(state()["sum"], !undoing);
            }
    }

    void lookingAroundKeepsRedoAndComputesNothing()
    {
        QVERIFY(start(folder_.write("segment.csv", "x0,x1\n1,4\n").c_str()));
        type("formula", "2 * volume");
        QVERIFY(settle() && QFile::remove(path("segment.csv")) && undo());
        QCOMPARE(firstCoefficient(), 3); // without the file
        const SharedResult result = taylorResult();
        QVERIFY(press("coefficients", Qt::Key_Right) && click("batch") && undo());
        QVERIFY(find<QAbstractButton>("degrees")->isChecked());
        QCOMPARE(taylorResult(), result);
        QVERIFY(redo() && redo());
        QCOMPARE(firstCoefficient(), 6);

        QVERIFY(undo() && click("sum") && redo());
        QCOMPARE(formula(), "volume * mgf(u)");
    }

    void aSimplexFromTheBodyPageIsUndoneInAPageNotYetShown()
    {
        QVERIFY(start(writeVersionOne("sent"), {}, pageNamed("body")) && click("toTaylor"));
        QCOMPARE(formula(), "volume * mgf(2 * u)");
        QVERIFY(undo());
        QCOMPARE(formula(), "a * log(mgf(u))");
        QCOMPARE(state()["simplex"], 1);
    }

    void filesSlidersAndSlicesComeBack()
    {
        QVERIFY(openWindow("arrays") && run("reshape(arange(12), (3, 2, 2)) + slider('k', 0, 10, step=1)"));
        QVERIFY(press("slice", Qt::Key_PageUp));
        window_->open(folder_.write("weights.csv", "1,2,4,8,16\n").c_str());
        QVERIFY(settle() && click("remove"));
        QVERIFY(!page().failure().isEmpty() && undo());
        QCOMPARE(page().model().outcome()->value.at(4).real(), 16);
        QVERIFY(undo());
        QVERIFY(!find("files")->isVisible());
        QCOMPARE(find<QSpinBox>("slice")->value(), 2);
        QCOMPARE(find<QTableView>("numbers")->model()->index(0, 0).data(), "13");

        // With Live off, Undo computes no more than an edit does.
        QVERIFY(click("live") && press("slider k", Qt::Key_End) && click("compute") && undo());
        QCOMPARE(find<QSlider>("slider k")->value(), 5);
        QCOMPARE(page().model().outcome()->value.at(0).real(), 10);
        QCOMPARE(page().failure(), "The controls have changed.");
    }

    void measuredResultsComeBackAsTheyWere()
    {
        QVERIFY(startSmallBenchmarks());
        const BenchModel& model = dynamic_cast<BenchPage&>(window_->page()).model();
        const auto times = [&] {
            QList<double> all;
            for (const bench::Result& result : model.measured()->results)
                all.append(result.median);
            return all;
        };
        const QList<double> first = times();
        QVERIFY(!first.isEmpty() && click("removeRun"));
        QVERIFY(!model.measured() && undo());
        QCOMPARE(times(), first);
        QVERIFY(press("precision", Qt::Key_Down));
        QVERIFY(times() != first && undo());
        QCOMPARE(times(), first);
        QVERIFY(click("transfers") && undo());
        QCOMPARE(times(), first);
    }

    void theHistoryKeepsItsNewestSteps()
    {
        History history({{"step", 0}}, {});
        const int steps = History::mostSteps + 5;
        for (int step = 1; step <= steps; ++step)
            QVERIFY(history.record({{"step", step}}));
        QJsonObject oldest;
        while (history.canUndo())
            oldest = history.undo();
        QCOMPARE(oldest["step"], 5);
    }
};

const tessera::test::Registered<UndoTest> registered("undo");

} // namespace undo_test

#include "undo_test.moc"
