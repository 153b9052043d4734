// Tables that can mean two things, settled in the dialog on each page that reads tables.

#include "tests/ui/dialogs.h"
#include "tests/ui/workspace_driver.h"

#include "ui/pages/body/body_page.h"
#include "ui/pages/sparse/sparse_page.h"
#include "ui/pages/taylor/taylor_page.h"

#include <QClipboard>
#include <QRadioButton>
#include <QTableWidget>

namespace ambiguous_table_test {

using namespace tessera;
using namespace tessera::ui;

class AmbiguousTableTest : public QObject, test::WorkspaceDriver {
    Q_OBJECT

    QStringList offered_; // each choice of the last dialog, with the first cell of its preview

    template <class Kind>
    Kind& as() const
    {
        return dynamic_cast<Kind&>(window_->page());
    }

    // By the terminal, for the command of the page in sight.
    std::string printed() const
    {
        std::vector<std::string> arguments;
        for (const QString& word : window_->page().command().mid(1))
            arguments.push_back(word.toStdString());
        return test::runProgram(TESSERA_PROGRAM, arguments).out;
    }

    bool offers() const { return find("offer") && find("offer")->isVisible(); }

    bool open(const char* page, const std::string& name, const std::string& text)
    {
        return start(folder_.write(name, text).c_str(), {}, pageNamed(page));
    }

    // Cancels if no choice has these words.
    bool choose(const QString& words)
    {
        offered_.clear();
        if (!offers())
            return false;
        bool found = false;
        test::whenAsked<QDialog>([&](QDialog& dialog) {
            if (!QTest::qWaitFor([&] { return dialog.findChild<QRadioButton*>() != nullptr; }, 60'000))
                return dialog.reject();
            const QList<QTableWidget*> previews = dialog.findChildren<QTableWidget*>();
            for (QRadioButton* choice : dialog.findChildren<QRadioButton*>()) {
                offered_.append(choice->text() + " | " + previews.at(offered_.size())->item(0, 0)->text());
                if (choice->text().contains(words) && !std::exchange(found, true))
                    QTest::keyClick(choice, Qt::Key_Space);
            }
            QTest::keyClick(&dialog, found ? Qt::Key_Return : Qt::Key_Escape);
        });
        return click("offer") && found;
    }

    // In a new window, from the page's state.
    bool reopen(const char* page)
    {
        const QDir folder(path(""));
        const QJsonObject state = window_->page().state(folder);
        if (!start({}, {}, pageNamed(page)))
            return false;
        window_->page().restore(state, folder);
        return settle() && window_->page().failure().isEmpty();
    }

private slots:
    void cleanup() { window_.reset(); }

    void theDimensionOfPastedSimplices()
    {
        QVERIFY(start({}, {}, pageNamed("taylor")) && !offers());
        QApplication::clipboard()->setText("5\t1\t8\t5\n0\t0\t0\t2\n");
        QVERIFY(click("paste"));
        QVERIFY(!choose("nothing of the kind") && offers());
        QCOMPARE(offered_, (QStringList{"Each vertex has 2 coordinates: 2 segments in 2-D | (5, 1)",
                                        "Each vertex has 4 coordinates: 2 points in 4-D | (5, 1, 8, 5)",
                                        "The first column names the rows, and each vertex has 3 coordinates: "
                                        "2 points in 3-D | (1, 8, 5)"}));
        QVERIFY(choose("segments") && !offers());
        QCOMPARE(as<TaylorPage>().result()->table.at(0, 0), 5.0);

        QTest::keyClick(window_.get(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(settle() && offers() && !QApplication::activeModalWidget());
        QTest::keyClick(window_.get(), Qt::Key_Y, Qt::ControlModifier);
        QVERIFY(settle() && !offers());
    }

    void theCommaOfAFileOfSimplices()
    {
        const std::string table = "x0\tx1\n1,000\t3,500\n";
        QVERIFY(open("taylor", "rod.tsv", table) && choose("thousands"));
        QVERIFY(offered_.size() == 2 && offered_[0].endsWith("| (1)") && offered_[1].endsWith("| (1000)"));
        QVERIFY(reopen("taylor"));
        QCOMPARE(as<TaylorPage>().result()->table.at(0, 0), 2500.0);
        QCOMPARE(test::numbersOf(printed()).at(0).at(0), 2500.0);
        window_->page().open(folder_.write("other.tsv", table).c_str());
        QVERIFY(settle() && offers()); // what was said of one file is not said of the next

        QVERIFY(open("body", "rod.tsv", table) && choose("decimal") && reopen("body"));
        QCOMPARE(as<BodyPage>().model().result()->moments->measure, 2.5);
        VERIFY_CONTAINS(printed(), " 2.5\n");
    }

    void aMatrixAndItsRightHandSide()
    {
        const auto x = [this](int row) {
            return as<SparsePage>().model().results().system->solution.x.at(row).real();
        };
        QVERIFY(open("sparse", "a.csv", "1,1,2\n2,2,4\n") && choose("a value"));
        QVERIFY(offered_.size() == 2 && offered_[0].contains("2 × 2") && offered_[1].contains("2 × 3"));
        QCOMPARE(x(1), 0.25);

        SparseInputs inputs = as<SparsePage>().model().inputs();
        inputs.rightHandSide = folder_.write("b.csv", "1,5\n2,05\n").c_str();
        as<SparsePage>().setInputs(inputs);
        QVERIFY(settle() && choose("decimal") && reopen("sparse"));
        QCOMPARE(x(0), 0.75);
        VERIFY_CONTAINS(printed(), "0.5125");
    }

    void arraysKeepAReadingEach()
    {
        QVERIFY(open("arrays", "w.csv", "1,5\n2,05\n") && choose("decimal"));
        QCOMPARE(script(), "w");
        QVERIFY(run("sum(w) * 20"));
        QCOMPARE(std::stod(printed()), 71.0);
        window_->page().open(folder_.write("h.csv", "0,1\n0.5,2.5\n").c_str());
        QVERIFY(settle() && choose("header") && run("sum(w) * 20 + sum(h)") && reopen("arrays"));
        QCOMPARE(std::stod(printed()), 74.0);
    }

    void anUnattendedRunAsksNothing()
    {
        const test::Outcome outcome =
            test::runProgram(TESSERA_GUI_PROGRAM, {folder_.write("four.csv", "5,1,8,5\n"), "--page", "taylor",
                                                   "--export", folder_.path("p.png")});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "could be several kinds of simplex");
    }
};

const tessera::test::Registered<AmbiguousTableTest> registered("ambiguous_table");

} // namespace ambiguous_table_test

#include "ambiguous_table_test.moc"
