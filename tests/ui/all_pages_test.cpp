// What all pages share: opening by content, commands, exports, themes and access.

#include "tests/ui/figure_driver.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/moments/moments_text.h"
#include "tests/ui/dialogs.h"
#include "ui/common/appearance.h"
#include "ui/common/command_line.h"
#include "ui/common/file_content.h"
#include "ui/common/scripts.h"
#include "ui/pages/body/body_page.h"
#include "ui/pages/fractal/fractal_page.h"
#include "ui/pages/fractal/fractal_view.h"
#include "ui/pages/lessons/lesson.h"
#include "ui/pages/sparse/sparse_page.h"
#include "ui/plots/plot_widget.h"

#include <QClipboard>
#include <QInputDialog>
#include <QJsonArray>
#include <QMenuBar>
#include <QStandardItemModel>
#include <QTabBar>
#include <QTableView>
#include <QTreeView>

namespace all_pages_test {

using namespace tessera;
using namespace tessera::ui;
using test::chooseFile;
using test::versionOne;

class AllPagesTest : public QObject, test::ClickingDriver {
    Q_OBJECT

    // What a shell makes of the page's copied command.
    test::Outcome runCopiedCommand() const
    {
        QApplication::clipboard()->clear();
        QTest::mouseClick(window_->findChild<QWidget*>("copyCommand"), Qt::LeftButton);
        const QString programs = QFileInfo(TESSERA_PROGRAM).path();
        return test::runProgram(
            "sh", {"-c", ("cd " + shellCommand({path("")}) + " && PATH=" + shellCommand({programs}) +
                          ":$PATH && " + QApplication::clipboard()->text())
                             .toStdString()});
    }

    // Chooses from the widget's context menu.
    static bool chooseFor(QWidget* widget, const QString& text)
    {
        const QPoint middle = widget->rect().center();
        QContextMenuEvent request(QContextMenuEvent::Mouse, middle, widget->mapToGlobal(middle));
        QApplication::sendEvent(widget, &request);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (!menu)
            return false;
        for (QAction* action : menu->actions())
            if (action->text() == text) {
                QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
                return true;
            }
        menu->close();
        return false;
    }

    static void addPageRows()
    {
        QTest::addColumn<QString>("name");
        for (const PageKind& kind : pageKinds())
            QTest::newRow(qPrintable(kind.name)) << kind.name;
    }

    QList<QWidget*> controls() const
    {
        QList<QWidget*> all = window_->page().findChildren<QWidget*>();
        all.removeIf([this](const QWidget* widget) {
            return !(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy() ||
                   widget->window() != window_.get();
        });
        return all;
    }

    static bool isScrolledLesson(const QWidget* viewport)
    {
        return viewport->parentWidget() && viewport->parentWidget()->objectName() == "sheet";
    }

    // Each control in sight, and whether it is squeezed or cut off by what is around it.
    QStringList layoutInSight() const
    {
        for (int turn = 0; turn < 10; ++turn) // a layout settles one level in each
            QTest::qWait(2);
        QStringList lines;
        for (const QWidget* control : controls()) {
            if (!control->isVisible())
                continue;
            QRect seen = control->rect();
            for (const QWidget* around = control; around && !isScrolledLesson(around);
                 around = around->parentWidget())
                seen &= QRect(control->mapFromGlobal(around->mapToGlobal(QPoint())), around->size());
            const QSize least = control->minimumSizeHint().boundedTo(control->maximumSize());
            const bool whole = seen == control->rect() && control->height() >= least.height();
            lines.append(
                QStringLiteral("%1 %2: %3")
                    .arg(control->metaObject()->className(), control->objectName(), whole ? "whole" : "cut"));
        }
        lines.sort();
        return lines;
    }

    // What the clicks have led to is whole, and is what a window shows that opens on the same state.
    void verifyAsIfOpened(const QString& how)
    {
        const QStringList clicked = layoutInSight();
        QCOMPARE(how + clicked.filter(": cut").join(", "), how);
        QVERIFY(window_->document().saveAs(path("clicked.tessera")));
        std::unique_ptr<MainWindow> first = std::move(window_);
        QVERIFY(start(path("clicked.tessera")));
        const QStringList opened = layoutInSight();
        window_ = std::move(first);
        QVERIFY(activate());
        QCOMPARE(how + clicked.join(", "), how + opened.join(", "));
    }

private slots:
    void cleanup()
    {
        window_.reset();
        applyTheme(Theme::System);
        setPresentationMode(false);
    }

    void theContentChoosesThePage()
    {
        const auto zeros = [](const std::string& shape, std::size_t count) {
            return test::npyBytes("<f8", false, shape, std::string(8 * count, '\0'));
        };
        std::string longTable = "x0,y0,x1,y1\n";
        while (longTable.size() < 100'000)
            longTable += "0.125,1,2,3\n";
        const std::pair<std::string, QString> cases[] = {
            {"x0,y0,x1,y1,x2,y2\n0,0,1,0,0,1\n", "taylor"},
            {"simplex,x,y\n0,0,0\n0,1,0\n0,0,1\n", "taylor"},
            {"x0,y0,x1,y1\n0,0,1,oops\n", "taylor"},
            {"0 0 1 0 0 1\n", "taylor"},
            {longTable, "taylor"},
            {"[[[0, 0], [1, 0], [0, 1]]]", "taylor"},
            {zeros("(5, 4, 3)", 60), "taylor"},
            {zeros("(5, 40, 3)", 600), "arrays"},
            {zeros("(8, 8)", 64), "arrays"},
            {zeros("(8,)", 8), "arrays"},
            {"[1, 2, 3]", "arrays"},
            {"time,height\n0,1\n1,4\n", "arrays"},
            {"1,2,3,4,5\n", "arrays"},
            {"\x89PNG\r\n", "arrays"},
            {"# A title\nx = arange(5)\nsum(x)\n", "arrays"},
            {readScript(":/fractal/escape_time.tsr").toStdString(), "fractal"},
            {"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n", "sparse"},
            {"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "body"},
            {"row,col,value\n0,0,2.5\n1,1,3\n", "sparse"},
            {R"({"version": "0.1.0", "hardware": {}, "results": []})", "benchmarks"},
            {"# Moments\n\nSome words, and then a question to try.\n", "lessons"},
            {"", ""},
            {std::string("\0\1\2\3", 4), ""}};
        for (const auto& [bytes, name] : cases)
            QVERIFY2(pagesSuiting(folder_.write("input", bytes).c_str()).value(0) == name,
                     bytes.substr(0, 80).c_str());
        QVERIFY(looksLikeWorkspace(folder_.write("input", readFile(versionOne)).c_str()));

        QVERIFY(openWindow("taylor"));
        chooseFile(folder_.write("script.txt", "sum(arange(11))"));
        QTest::keyClick(window_.get(), Qt::Key_O, Qt::ControlModifier);
        QVERIFY(settle());
        QCOMPARE(label("words"), "55");
    }

    void aPackedFileGoesByWhatItHolds()
    {
        const auto packed = [&](const std::string& name, const std::string& text) {
            const std::string file = folder_.write(name, text);
            test::runProgram("gzip", {file});
            return QString::fromStdString(file + ".gz");
        };
        const std::pair<QString, QString> cases[] = {
            {packed("a.csv", "x0,y0,x1,y1,x2,y2\n0,0,1,0,0,1\n"), "taylor"},
            {packed("b.csv", "time,height\n0,1\n1,4\n"), "arrays"},
            {packed("c.csv", "row,col,value\n0,0,2.5\n1,1,3\n"), "sparse"},
            {packed("d.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"), "body"},
            {packed("e", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n"), "sparse"},
            {sample("compressed/table.bz2"), "taylor"},
            {sample("vtk_xml/zlib.vtu"), "body"},
            {sample("archive/csr.npz"), "sparse"},
            {sample("npz/system.npz"), "arrays"}};
        for (const auto& [file, name] : cases) {
            QVERIFY(start(file));
            QCOMPARE(file + window_->page().metaObject()->className(),
                     file + window_->showPage(pageNamed(name)).metaObject()->className());
            QCOMPARE(window_->page().failure(), "");
        }
    }

    void eachArrayOfAFileCanBeReached()
    {
        // It holds K, the identity of order 2, and f = (1, 2).
        QVERIFY(start(sample("npz/system.npz")) && run("sum(matmul(K, f))"));
        QCOMPARE(label("words"), "3.0");
        QCOMPARE(runCopiedCommand().out, "3.0\n");

        QVERIFY(clickPage("sparse"));
        for (const QString name : {"f", "K"}) {
            chooseFile(sample("npz/system.npz").toStdString());
            test::whenAsked<QInputDialog>([name](QInputDialog& dialog) {
                dialog.setTextValue(name);
                dialog.accept();
            });
            window_->page().openWithDialog();
            QVERIFY(settle());
            QCOMPARE(QFileInfo(state()["file"].toString()).fileName(), "system.npz:" + name);
        }
        QCOMPARE(label("size"), "2 × 2");
    }

    void aShellReadsEachWordBack()
    {
        const QStringList words{"",   "a b", "it's", "$(echo x)", "`echo x`",  "a\nb\n",
                                "\\", "*",   "~",    "#",         "é;&|<>!\"", "=a"};
        const test::Outcome echoed =
            test::runProgram("sh", {"-c", "printf '[%s]' " + shellCommand(words).toStdString()});
        QCOMPARE(QString::fromStdString(echoed.out), "[" + words.join("][") + "]");
        VERIFY_CONTAINS(test::errorOf([] { shellCommand({"a\x1b[201~"}); }), "control character");
        VERIFY_CONTAINS(test::errorOf([] { shellCommand({QString(200'000, 'a')}); }), "too long");
    }

    void theArraysCommandGivesTheSameNumbers()
    {
        QVERIFY(openWindow("arrays"));
        page().open(folder_.write("it's $HOME=1.csv", "0.1,0.2,0.7\n").c_str());
        QVERIFY(settle());
        QVERIFY(run("-" + script() + " * slider('k', 0, 1)  # \"$(echo x)\" isn't run"));
        QVERIFY(press("slider k", Qt::Key_Right) && press("precision", Qt::Key_Down));
        QCOMPARE(page().failure(), "");
        const test::Outcome outcome = runCopiedCommand();
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        const HostArray& shown = page().model().outcome()->value;
        VERIFY_CONTAINS(outcome.out, io::formatElement(shown, 0) + "," + io::formatElement(shown, 1) + "," +
                                         io::formatElement(shown, 2) + "]");
    }

    void theFractalCommandGivesTheSameNumbers()
    {
        QVERIFY(openWindow("fractal"));
        auto& fractal = dynamic_cast<FractalPage&>(window_->page());
        fractal.view(FractalPage::Mandelbrot).moveTo({-0.7436, 0.1318}, 0.013);
        for (const FractalPage::Set set : {FractalPage::Mandelbrot, FractalPage::Julia}) {
            fractal.chooseView(set);
            QVERIFY(press("precision", set == FractalPage::Julia ? Qt::Key_Down : Qt::Key_Up));
            const test::Outcome outcome = runCopiedCommand();
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
            io::writeArray(folder_.path("shown.npy"), fractal.model(set).frame()->outcome.value);
            QVERIFY(readFile(folder_.path("fractal.npy")) == readFile(folder_.path("shown.npy")));
        }
    }

    void theSparseCommandGivesTheSameNumbers()
    {
        QVERIFY(start(writeVersionOne("solve"), {}, pageNamed("sparse")));
        const test::Outcome outcome = runCopiedCommand();
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        dynamic_cast<SparsePage&>(window_->page()).exportSolution(path("x.csv"));
        QVERIFY(settle());
        QCOMPARE(outcome.out, readFile(folder_.path("x.csv")));
        VERIFY_AT_MOST(std::abs(io::readArray(folder_.path("x.csv")).array.at(1) - 1.0),
                       1e-14); // b is A's second column
    }

    void anExampleBodyGetsAFileForItsCommand()
    {
        QVERIFY(openWindow("body"));
        const test::Outcome outcome = runCopiedCommand();
        const BodyResult& shown = *dynamic_cast<BodyPage&>(window_->page()).model().result();
        QCOMPARE(QString::fromStdString(outcome.out),
                 QString::fromStdString(taylor::momentsAsText(shown.loaded->body, *shown.moments)));
    }

    void anyPlotIsCopiedAndExported()
    {
        QVERIFY(openWindow("fractal"));
        auto& julia =
            dynamic_cast<FractalPage&>(window_->page()).view(FractalPage::Julia); // not the main one
        test::exportAs(folder_.path("julia.svg"));
        QVERIFY(chooseFor(&julia, "Export plot…") && settle());
        QVERIFY(test::textsOfSvg(folder_.path("julia.svg")).join(' ').contains("Julia set of"));

        QVERIFY(activate() && show("arrays") && run("arange(20)^2"));
        const QImage exported = imageOf(page().figure(), {}, {1762, 1104}); // at 192 to an inch
        const auto copied = [] {
            QImage image = QApplication::clipboard()->image();
            QApplication::clipboard()->clear();
            image.setDevicePixelRatio(1);
            return image;
        };
        QVERIFY(chooseFor(find<PlotWidget>()->canvas(), "Copy plot"));
        QCOMPARE(copied(), exported);
        find<PlotWidget>()->setFocus();
        QTest::keyClick(find<PlotWidget>()->canvas(), Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(copied(), exported);
    }

    void anyTableIsExported()
    {
        QVERIFY(openWindow("arrays") && run("reshape(arange(120000), (60000, 2)) / 3 - 1") && click("table"));
        chooseFile(folder_.path("table.csv"));
        QVERIFY(chooseFor(find<QTableView>("numbers")->viewport(), "Export as CSV…") && settle());
        const auto rows = test::numbersOf(readFile(folder_.path("table.csv")));
        QCOMPARE(rows.size(), 60'000U);
        for (std::size_t row = 0; row < rows.size(); ++row)
            QVERIFY(rows[row] == (std::vector{2.0 * row / 3 - 1, (2.0 * row + 1) / 3 - 1}));

        page().exportCsv(*find<QTableView>("numbers"), path("torn.csv"));
        emit find<QTableView>("numbers")->model()->dataChanged({}, {});
        QVERIFY(settle());
        QVERIFY(message().contains("the table changed") && !QFile::exists(path("torn.csv")));

        QStandardItemModel model;
        model.setHorizontalHeaderLabels({"a,b"});
        model.appendRow(new QStandardItem("=1+1"));
        model.item(0)->appendRow(new QStandardItem("-1+2j"));
        QTreeView tree;
        tree.setModel(&model);
        page().exportCsv(tree, path("tree.csv"));
        QVERIFY(settle());
        QCOMPARE(readFile(folder_.path("tree.csv")), "\"a,b\"\n\"'=1+1\"\n-1+2j\n");
    }

    void themesAndLargeTypeReachWhatIsShown()
    {
        QVERIFY(openWindow("arrays") && run("arange(20)"));
        const auto plotPaper = [&] {
            return QColor(test::colourAt(find<PlotWidget>()->canvas(), {4, 4})).lightness();
        };
        const auto tabPaper = [&] {
            return QColor(test::colourAt(window_->findChild<QTabBar*>("pages")->parentWidget(), {2, 2}))
                .lightness();
        };
        window_->setTheme(Theme::Dark);
        QVERIFY(settle());
        QVERIFY(plotPaper() < 60 && tabPaper() < 60);
        window_->setTheme(Theme::Light);
        QVERIFY(settle());
        QVERIFY(plotPaper() > 240 && tabPaper() > 240);

        const auto sizes = [&] {
            return QList{find("script")->font().pointSizeF(), find("compute")->font().pointSizeF(),
                         window_->findChild<QTabBar*>("pages")->font().pointSizeF()};
        };
        const QList<double> usual = sizes();
        QTest::keyClick(window_.get(), Qt::Key_F5);
        QTRY_COMPARE(sizes(), (QList{1.5 * usual[0], 1.5 * usual[1], 1.5 * usual[2]}));
        QTest::keyClick(window_.get(), Qt::Key_F5);
        QTRY_COMPARE(sizes(), usual);
    }

    void theEditMenuActsOnTheFocus()
    {
        QVERIFY(openWindow("arrays") && run("12345"));
        find("script")->setFocus();
        for (const Qt::Key key : {Qt::Key_A, Qt::Key_T}) {
            QTest::keyClick(window_.get(), Qt::Key_E, Qt::AltModifier);
            QTest::keyClick(QApplication::activePopupWidget(), key);
        }
        QCOMPARE(QApplication::clipboard()->text(), "12345");
        QCOMPARE(script(), "");
    }

    void everyPageIsWholeWhenReachedByClicks_data() { addPageRows(); }
    void everyPageIsWholeWhenReachedByClicks()
    {
        QFETCH(const QString, name);
        writeWorkspace(
            path("brief.tessera"),
            {name == "sparse" ? "taylor" : "sparse",
             {{"benchmarks", {{{"sizes", QJsonObject{{"exp", "8"}}}, {"device", "cpu"}}, path("")}}}});
        QVERIFY(start(path("brief.tessera")) && clickPage(name));
        verifyAsIfOpened("its tab");
        for (int row = 1; name == "lessons" && row <= builtInLessonNames().size(); ++row) {
            QVERIFY(clickRow("lessons", row % static_cast<int>(builtInLessonNames().size())));
            verifyAsIfOpened(find<QListWidget>("lessons")->currentItem()->text());
        }
        const QStringList& views = pageKinds()[pageNamed(name)].views;
        for (int view = 1; view < views.size(); ++view) {
            if (find<QAbstractButton>(qPrintable(views[view])))
                QVERIFY(click(qPrintable(views[view])));
            QCOMPARE(views[view] + layoutInSight().filter(": cut").join(", "), views[view]);
        }
        const auto* examples = find<QPushButton>("examples");
        for (const QAction* example : examples ? examples->menu()->actions() : QList<QAction*>())
            if (!example->text().contains("million")) {
                QVERIFY(clickExample(example->text()));
                QCOMPARE(example->text() + layoutInSight().filter(": cut").join(", "), example->text());
            }
        if (examples)
            verifyAsIfOpened("the last example");
    }

    void everyPageMakesTheRoundTrip_data() { addPageRows(); }
    void everyPageMakesTheRoundTrip()
    {
        QFETCH(const QString, name);
        QVERIFY(openWindow(name));
        QCOMPARE(window_->page().failure(), "");
        const QJsonObject untouched = window_->page().state(path(""));
        QVERIFY(window_->close()); // an example is no unsaved work
        QVERIFY(window_->document().saveAs(path("trip.tessera")));
        QVERIFY(start(path("trip.tessera")));
        QCOMPARE(window_->page().failure(), "");
        QCOMPARE(window_->page().state(path("")), untouched);

        for (const QJsonValue& nonsense :
             {QJsonValue(-1e300), QJsonValue("?"), QJsonValue(QJsonArray{true, QJsonObject()})}) {
            QJsonObject wrong;
            for (const QString& key : untouched.keys())
                if (untouched[key].type() != nonsense.type())
                    wrong[key] = nonsense;
            window_->page().restore(wrong, path(""));
        }
        QVERIFY(settle());
        QCOMPARE(window_->page().failure(), "");
    }

    void everyPageClosesInMidJob_data() { addPageRows(); }
    void everyPageClosesInMidJob()
    {
        QFETCH(const QString, name);
        for (const int turns : {0, 2, 8}) { // of the event loop, for the job to get further
            window_ = std::make_unique<MainWindow>(PageContext{test::devices(), false}, pageNamed(name));
            window_->show();
            for (int turn = 0; turn < turns; ++turn)
                QTest::qWait(10);
            window_->page().compute();
            const QPointer<Page> closed = &window_->page();
            QVERIFY(window_->close());
            window_.reset();
            QApplication::processEvents(); // nothing may be delivered to it now
            QVERIFY(!closed);
        }
    }

    void everyPageServesTheKeyboardAndScreenReaders_data() { addPageRows(); }
    void everyPageServesTheKeyboardAndScreenReaders()
    {
        QFETCH(const QString, name);
        QVERIFY(openWindow(name));
        const auto describe = [](const QWidget* widget) {
            return widget->metaObject()->className() + (" " + widget->objectName());
        };
        const QList<QLabel*> labels = window_->page().findChildren<QLabel*>();
        QStringList nameless;
        for (QWidget* control : controls()) {
            const auto* button = qobject_cast<QAbstractButton*>(control);
            const bool labelled = std::ranges::any_of(labels, [&](const QLabel* label) {
                return label->buddy() &&
                       (label->buddy() == control || label->buddy()->focusProxy() == control);
            });
            if (control->accessibleName().isEmpty() && !labelled && !(button && !button->text().isEmpty()))
                nameless.append(describe(control));
        }
        QCOMPARE(nameless.join(", "), "");

        QSet<QWidget*> visited;
        window_->findChild<QTabBar*>("pages")->setFocus();
        while (!visited.contains(QApplication::focusWidget())) {
            visited.insert(QApplication::focusWidget());
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        }
        QCOMPARE(QApplication::focusWidget()->objectName(), "pages"); // nothing has trapped it
        QStringList missed;
        for (QWidget* control : controls()) {
            const auto* button = qobject_cast<QAbstractButton*>(control);
            const bool byArrows = button && (button->group() || button->autoExclusive());
            if (control->isVisible() && control->isEnabled() && !visited.contains(control) && !byArrows)
                missed.append(describe(control));
        }
        QCOMPARE(missed.join(", "), "");

        QStringList keys;
        for (const QAction* title : window_->menuBar()->actions()) {
            keys.append(QKeySequence::mnemonic(title->text()).toString());
            for (const QAction* action : title->menu()->actions())
                keys.append(action->shortcut().toString());
        }
        for (const QAbstractButton* button : window_->page().findChildren<QAbstractButton*>())
            if (button->isVisible())
                keys.append(button->shortcut().toString());
        for (const QLabel* label : labels)
            if (label->isVisible() && label->buddy())
                keys.append(QKeySequence::mnemonic(label->text()).toString());
        keys.removeAll("");
        QStringList ambiguous;
        std::ranges::copy_if(keys, std::back_inserter(ambiguous),
                             [&](const QString& key) { return keys.count(key) > 1; });
        QCOMPARE(ambiguous.join(", "), "");
    }
};

const tessera::test::Registered<AllPagesTest> registered("all_pages");

} // namespace all_pages_test

#include "all_pages_test.moc"
