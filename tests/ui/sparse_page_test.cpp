// The Sparse page, driven by mouse and keyboard.

#include "tests/ui/driver.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/io/matrix/matrices.h"
#include "core/sparse/examples.h"
#include "tests/support/small_system.h"
#include "ui/common/sparse_picture.h"
#include "ui/pages/sparse/sparse_page.h"
#include "ui/pages/sparse/sparse_views.h"
#include "ui/plots/plot_widget.h"

#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QTableView>
#include <fmt/format.h>

#include <random>

namespace sparse_page_test {

using namespace tessera;
using namespace tessera::ui;

class SparsePageTest : public QObject, test::Driver<SparsePage> {
    Q_OBJECT

    const SparseModel::Results& results() const { return page().model().results(); }
    PlotWidget& plot() const { return page().views().plot(); }

    static bool same(const HostArray& a, const HostArray& b)
    {
        bool equal = a.size() == b.size() && a.size() > 0;
        for (std::int64_t k = 0; equal && k < a.size(); ++k)
            equal = a.at(k) == b.at(k);
        return equal;
    }

    static QString text(const HostArray& array, std::int64_t position)
    {
        return QString::fromStdString(io::formatElement(array, position));
    }

    QString matrixFile(const std::string& name, const std::string& body,
                       const std::string& field = "real") const
    {
        return folder_.write(name, "%%MatrixMarket matrix coordinate " + field + " general\n" + body).c_str();
    }

    bool open(const QString& file) const
    {
        page().open(file);
        return settle();
    }

    bool pick(const char* button, const QString& entry) const
    {
        for (QAction* action : find<QPushButton>(button)->menu()->actions())
            if (action->text() == entry) {
                action->trigger();
                return settle();
            }
        return false;
    }

    bool paste(const QString& matrix) const
    {
        find<QComboBox>("source")->setCurrentText("Typed or pasted");
        find<QPlainTextEdit>("text")->selectAll();
        find<QPlainTextEdit>("text")->insertPlainText(matrix);
        return settle();
    }

    // Types into the file dialog that is about to open.
    static void answerDialog(const QString& names)
    {
        QTimer::singleShot(0, [names] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            QWidget* line = dialog->findChild<QWidget*>("fileNameEdit");
            line->setProperty("text", names);
            static_cast<QDialog*>(dialog)->accept();
        });
    }

    double cell(const char* table, int row, int column = 0) const
    {
        return find<QTableView>(table)->model()->index(row, column).data(Qt::ToolTipRole).toDouble();
    }

    QString hoverAt(double row, double column) const
    {
        test::hover(plot().canvas(), plot().positionOf({column, row}));
        return label("readout");
    }

    bool inked(double row, double column) const
    {
        return test::colourAt(plot().canvas(), plot().positionOf({column, row})) !=
               page().palette().color(QPalette::Base).rgb();
    }

    std::string exported(const std::string& name) const
    {
        page().exportPlot(folder_.path(name).c_str());
        return settle() ? readFile(folder_.path(name)) : "";
    }

private slots:
    void initTestCase() { QApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }
    void init() { QVERIFY(openWindow("sparse")); }
    void cleanup() { window_.reset(); }

    void itShowsWhatTheSolverGives()
    {
        const sparse::Matrix a = sparse::resistorNetwork(300);
        sparse::Solver solver(test::devices());
        solver.factor(a);
        const sparse::Solution solution = solver.solve(sparse::ones(a.rows()));
        QCOMPARE(page().failure(), "");
        QCOMPARE(label("size"), QStringLiteral("%L1 × %L1").arg(a.rows()));
        QCOMPARE(label("entries"), QStringLiteral("%L1, real").arg(a.entries()));
        QVERIFY(label("fill").startsWith(QStringLiteral("%L1, ").arg(solution.factorEntries)));
        VERIFY_AT_MOST(std::fabs(label("condition").toDouble() / *solution.condition - 1), 0.01);
        QCOMPARE(label("solvedBy").toStdString(), solution.method);
        QVERIFY(label("timings").contains("factor"));

        for (const auto& [view, values] :
             {std::pair("solution", solution.x), {"residual", solution.residual}}) {
            QVERIFY(click(view));
            const PlotSeries& series = plot().plotData().series.at(0);
            QCOMPARE(series.points.size(), a.rows());
            for (int i = 0; i < a.rows(); ++i)
                QVERIFY(series.points[i].y() == values.at(i).real());
        }

        const sparse::Factors factors = solver.factors();
        page().exportSolution(folder_.path("x.npy").c_str());
        QVERIFY(settle());
        QVERIFY(same(io::readArray(folder_.path("x.npy")).array, solution.x));
        const test::Folder ours;
        const test::Folder theirs;
        answerDialog(ours.path().c_str());
        QVERIFY(click("exportFactors"));
        io::writeFactors(theirs.path(), factors);
        QVERIFY(ours.entries().size() >= 4 && ours.entries() == theirs.entries());
        for (const QString& name : ours.entries())
            QVERIFY(readFile(ours.path(name.toStdString())) == readFile(theirs.path(name.toStdString())));

        QVERIFY(!results().factors);
        for (const auto& [view, matrix] : {std::pair("matrix", a),
                                           {"permuted", permuted(a, factors.p, factors.q)},
                                           {"factors", combined(factors)}}) {
            QVERIFY(click(view));
            exported("picture.csv");
            const sparse::Matrix saved = io::readMatrix(folder_.path("picture.csv")).matrix;
            QVERIFY(saved.pattern() == matrix.pattern() && same(saved.values(), matrix.values()));
        }
    }

    void theThreeSystemsAsNumbers()
    {
        const std::tuple<const char*, double, std::array<double, 3>> systems[] = {
            {"3 × 3, triangular", 0, {0.375, 0.25, 0.5}},
            {"3 × 3, symmetric", 1, {0.5, 0, 0.5}},
            {"3 × 3, unsymmetric", 3, {0, 1, -1}}};
        for (const QString method : {"LU", "QR"})
            for (const auto& [name, c, x] : systems) {
                find<QComboBox>("method")->setCurrentText(method);
                QVERIFY(pick("examples", name));
                QVERIFY(label("solvedBy").startsWith(method.toLower()) && find("L")->isVisible());
                for (int i = 0; i < 3; ++i) {
                    VERIFY_AT_MOST(std::fabs(cell("x", i) - x[i]), 1e-14);
                    for (int j = 0; j < 3; ++j) {
                        std::complex<double> rest =
                            sparse::smallSystem(c).at(qRound(cell("p", i)), qRound(cell("q", j))).value_or(0);
                        for (int k = 0; k < 3; ++k)
                            rest -= cell("L", i, k) * cell("U", k, j);
                        VERIFY_AT_MOST(std::abs(rest), 1e-14);
                    }
                }
            }
        VERIFY_CONTAINS(exported("numbers.csv"), "array,row,column,value\nL,0,0,1");
        exported("numbers.svg");
        QVERIFY(test::textsOfSvg(folder_.path("numbers.svg")).contains("p, the order of the rows"));
    }

    void aTypedMatrixSurvivesMistakes()
    {
        QVERIFY(paste("[0 2; 4 0]"));
        QVERIFY(cell("x", 0) == 0.25 && cell("x", 1) == 0.5);
        QVERIFY(paste("1 2\n3 oops"));
        QVERIFY(message().contains("oops") && !page().failure().isEmpty());
        QCOMPARE(cell("x", 1), 0.5);
        QVERIFY(pick("examples", "Poisson grid"));
        QCOMPARE(label("size"), "400 × 400");
        QCOMPARE(page().model().inputs().matrix.text, "1 2\n3 oops");
        type("side", "15");
        QVERIFY(click("numbers"));
        QVERIFY(label("size") == "225 × 225" && label("words").contains("up to order 200"));
    }

    void thePictureZoomsAndNamesItsEntries()
    {
        QVERIFY(open(matrixFile("a.mtx", "3 3 5\n1 1 2\n1 3 -0.1\n2 2 1e3\n3 2 0\n3 3 4\n")));
        QVERIFY(inked(0, 2) && !inked(2, 0) && inked(2, 1));
        QCOMPARE(hoverAt(0, 2), "A[0, 2] = -0.1");
        QCOMPARE(hoverAt(2, 1), "A[2, 1] = 0.0");
        QVERIFY(hoverAt(2, 0).startsWith("Scroll"));

        test::scroll(plot().canvas(), plot().positionOf({1, 1}), 3);
        const QRectF zoomed = plot().view();
        QVERIFY(zoomed.width() < 2 && inked(1, 1) && !inked(1, 0.4));
        QVERIFY(click("factors"));
        QCOMPARE(plot().view(), zoomed);

        QPalette dark = page().palette();
        dark.setColor(QPalette::Base, QColor(20, 20, 20));
        page().setPalette(dark);
        QVERIFY(click("matrix"));
        QVERIFY(inked(1, 1) && !inked(1, 0.4));
    }

    void noEntryIsLostInAFarView()
    {
        // A dense band, so that coarser layers are kept, and a few lone entries that are larger.
        constexpr int order = 1 << 14;
        constexpr int pixels = 256;
        sparse::Triplets entries{order, order};
        for (int i = 0; i < order; ++i)
            for (int j = i; j < std::min(i + 16, order); ++j)
                entries.add(i, j, 1);
        std::mt19937 random(1);
        for (int k = 0; k < 300; ++k)
            entries.add(static_cast<int>(random() % order), static_cast<int>(random() % order), 1e6);
        const SparsePicture picture("A", assemble(entries));

        for (const int side : {order, order / 8, pixels}) {
            const int corner = (order - side) / 2;
            QImage wanted(pixels, pixels, QImage::Format_ARGB32_Premultiplied);
            wanted.fill(0);
            for (std::size_t k = 0; k < entries.row.size(); ++k) {
                const QPoint at(entries.column[k] - corner, entries.row[k] - corner);
                if (QRect(0, 0, side, side).contains(at))
                    wanted.setPixel(at.x() * pixels / side, at.y() * pixels / side,
                                    entries.values[k] == 1 ? markColours().colours.first()
                                                           : markColours().colours[ColourMap::levels - 3]);
            }
            QCOMPARE(picture.render(QRectF(corner - 0.5, corner - 0.5, side, side), {pixels, pixels}),
                     wanted);
        }
        QCOMPARE(picture.describe({entries.column.back() + 9.0, entries.row.back() - 9.0}, {12, 12}),
                 QStringLiteral("A[%1, %2] = 1000000.0").arg(entries.row.back()).arg(entries.column.back()));
        QCOMPARE(picture.describe({-1e30, 1e30}, {12, 12}), "");
    }

    void aMillionEntriesShowBeforeTheyAreSolved()
    {
        SparseInputs inputs{{.kind = MatrixSource::Kind::PoissonGrid, .side = 448}};
        connect(&page().model(), &SparseModel::resultsChanged, this,
                [this] { // as soon as the matrix is there
                    QMetaObject::invokeMethod(find("cancel"), "clicked");
                });
        page().setInputs(inputs);
        QVERIFY(settle());
        QVERIFY(results().matrix->a.entries() > 1'000'000 && !results().system);
        QCOMPARE(message(), "Cancelled.");
        QVERIFY(hoverAt(100'000, 100'000).startsWith("A["));
        QVERIFY(!find("exportSolution")->isEnabled());
    }

    void singularRectangularAndComplexMatrices()
    {
        QVERIFY(open(matrixFile("singular.mtx", "2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 4\n")));
        QVERIFY(message().contains("singular") && page().failure().isEmpty());
        QCOMPARE(hoverAt(1, 1), "A[1, 1] = 4.0");
        QVERIFY(label("condition") == "–" && !find("exportSolution")->isEnabled());
        for (const char* view : {"factors", "solution", "numbers", "times", "refactor"}) {
            QVERIFY(click(view));
            QVERIFY(page().failure().contains("singular") && find("words")->isVisible());
        }

        QVERIFY(open(matrixFile("tall.mtx", "2 1 2\n1 1 1\n2 1 3\n"))); // x = (1 + 3) / (1 + 9)
        QVERIFY(click("solution"));
        QCOMPARE(plot().plotData().title, "Least-squares solution");
        QCOMPARE(plot().plotData().series.at(0).points.at(0).y(), 0.4);
        QVERIFY(click("permuted"));
        QVERIFY(label("words").contains("square") && !find("exportFactors")->isEnabled());
        QVERIFY(click("times") && results().comparison->methods.size() == 1 && message().isEmpty());
        QVERIFY(click("refactor") && results().run->steps.size() == 41);

        QVERIFY(open(matrixFile("complex.mtx", "2 2 2\n1 1 0 2\n2 2 1 1\n", "complex")));
        QCOMPARE(hoverAt(0, 0), "A[0, 0] = " + text(results().matrix->a.values(), 0));
        QVERIFY(click("solution"));
        QCOMPARE(plot().plotData().series.at(0).points, QList<QPointF>({{0, 0}, {1, 0.5}}));
        QCOMPARE(plot().plotData().series.at(1).points, QList<QPointF>({{0, -0.5}, {1, -0.5}}));
        for (const char* view : {"factors", "numbers", "refactor"})
            QVERIFY(click(view) && message().isEmpty() && !find("words")->isVisible());

        QVERIFY(open(folder_.path("absent.mtx").c_str()));
        QVERIFY(page().failure().contains("absent.mtx"));
    }

    void aRightHandSideFromAFile()
    {
        QVERIFY(paste("2 0\n0 4"));
        answerDialog(folder_.write("b.csv", "2,6\n8,2\n").c_str());
        QVERIFY(pick("rightHandSide", "From a file…"));
        QVERIFY(cell("x", 0, 0) == 1 && cell("x", 0, 1) == 3 && cell("x", 1, 0) == 2 &&
                cell("x", 1, 1) == 0.5);
        QVERIFY(paste("2 0 0\n0 4 0\n0 0 8"));
        QVERIFY2(page().failure().contains("right-hand side"), qPrintable(page().failure()));
        QVERIFY(pick("rightHandSide", "All ones"));
        QCOMPARE(cell("x", 2), 0.125);
    }

    void timesForEachMethodAndDevice()
    {
        QVERIFY(!results().comparison);
        QVERIFY(pick("examples", "3 × 3, unsymmetric") && click("times"));
        QCOMPARE(message(), "");
        QStringList rows;
        for (const MethodTimes& one : results().comparison->methods) {
            rows.append(one.method + " on " + one.device);
            QVERIFY(one.phases.total() > 0 && one.backwardError <= sparse::backwardErrorLimit);
        }
        for (const char* row :
             {"lu (KLU) on cpu", "qr (SPQR) on cpu", "lu (batch kernel), each of 128 on cpu",
              "lu (batch kernel), each of 128 on opencl:0"})
            QVERIFY2(rows.count(row) == 1, qPrintable(rows.join("; ")));
        VERIFY_CONTAINS(exported("times.csv"), "method,device,analyse,factor,refactor,solve,check,");
        exported("times.svg");
        QVERIFY(test::textsOfSvg(folder_.path("times.svg")).contains("qr (SPQR)"));
    }

    void aRunOverPerturbedValues()
    {
        const auto system = results().system;
        type("steps", "5");
        type("spread", "30");
        QVERIFY(settle());
        QVERIFY(results().system == system); // not solved again
        const sparse::Matrix& a = system->a;
        sparse::Solver solver(test::devices());
        solver.factor(a);
        solver.solve(system->b);
        QCOMPARE(results().run->steps.size(), 6U);
        for (int step = 1; step <= 5; ++step) {
            const HostArray values = sparse::perturbedValues(a, 1, 0.3, step);
            solver.refactor(a.withValues({DType::F64, {a.entries()}, values.memory()}));
            const double error = solver.solve(system->b).accuracy.backwardError;
            QCOMPARE(page().views().errorPlot().plotData().series[0].points.at(step - 1),
                     QPointF(step, error));
            QVERIFY(plot().plotData().series[0].points.at(step - 1).y() > 0);
        }
    }

    void aRunOverFilesMarksWhatWasRepivoted()
    {
        const auto full = [&](const char* name, int diagonal, int rest) {
            return matrixFile(name,
                              fmt::format("2 2 4\n1 1 {0}\n1 2 {1}\n2 1 {1}\n2 2 {0}\n", diagonal, rest));
        };
        answerDialog(full("first.mtx", 4, 1));
        QVERIFY(click("open"));
        full("near.mtx", 3, 1);
        full("=stale.mtx", 0, 1);
        full("singular.mtx", 1, 1);
        matrixFile("other.mtx", "2 2 2\n1 1 1\n2 2 1\n");
        find<QComboBox>("over")->setCurrentText("Files");
        QVERIFY(settle() && message().contains("Choose the files"));
        answerDialog(R"("near.mtx" "other.mtx" "=stale.mtx" "singular.mtx")");
        QVERIFY(click("files"));

        const std::vector<PlotSeries>& series = plot().plotData().series;
        QVERIFY(series[0].points.size() == 1 && series[0].points[0].x() == 1);
        QVERIFY(series[1].name == "Repivoted" && series[1].points.size() == 1 &&
                series[1].points[0].x() == 3);
        QVERIFY(series[1].describe(0).endsWith("repivoted"));
        QVERIFY2(message().contains(QRegularExpression("Step 2 .*pattern.*\nStep 4 .*is singular")),
                 qPrintable(message()));
        const QStringList lines = QString::fromStdString(exported("run.csv")).split(u'\n');
        QVERIFY(lines.size() == 5 && lines[3].endsWith(",1") && !lines[3].contains(",="));
        exported("run.svg");
        const QStringList texts = test::textsOfSvg(folder_.path("run.svg"));
        QVERIFY(texts.contains("Milliseconds") && texts.contains("Backward error of each step"));
    }

    void oneValueRestoresThePage()
    {
        const SparseInputs inputs{{.kind = MatrixSource::Kind::PoissonGrid, .side = 3},
                                  {},
                                  sparse::Method::Qr,
                                  "reference",
                                  {.steps = 2, .spread = 0.25},
                                  SparseView::Run};
        page().setInputs(inputs);
        QTRY_COMPARE_WITH_TIMEOUT(find<QComboBox>("device")->currentData().toString(), "reference", 120'000);
        QVERIFY(click("compute"));
        QVERIFY(page().model().inputs() == inputs && results().run->steps.size() == 3);
        QCOMPARE(find("spread")->property("text").toString(), "25 %");
    }

    void aMatrixFindsItsPageByItsContents()
    {
        const QString file = matrixFile("matrix.txt", "2 2 2\n1 1 2\n2 2 4\n");
        QTest::keyClick(window_.get(), Qt::Key_1, Qt::ControlModifier);
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(file)});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, {}, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &data, {}, {});
        QApplication::sendEvent(window_.get(), &enter);
        QApplication::sendEvent(window_.get(), &drop);
        QVERIFY(settle());
        QCOMPARE(label("fileName"), "matrix.txt");
        QCOMPARE(label("size"), "2 × 2");

        const test::Outcome outcome = test::runProgram(
            TESSERA_GUI_PROGRAM, {file.toStdString(), "--view", "solution", "--export", folder_.path("x.csv"),
                                  "--screenshot", folder_.path("s.png")});
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        VERIFY_CONTAINS(readFile(folder_.path("x.csv")), ",1,0.25,x[1] = 0.25\n");
        QVERIFY(!QImage(folder_.path("s.png").c_str()).isNull());
    }
};

const tessera::test::Registered<SparsePageTest> registered("sparse_page");

} // namespace sparse_page_test

#include "sparse_page_test.moc"
