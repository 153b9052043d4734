// The Taylor page's groups, vectors, gradients, marks and typed numbers, driven by mouse and keyboard.

#include "tests/ui/driver.h"

#include "ui/common/monomial_text.h"
#include "ui/common/number_text.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/plots/plot_widget.h"

#include <QCheckBox>
#include <QClipboard>
#include <QLineEdit>
#include <QTableView>

#include <numbers>

namespace taylor_rows_test {

using namespace tessera;
using namespace tessera::ui;

// Segments of lengths 1, 3 and 2.
constexpr const char* rods = "x0,x1,metal,density\n0,1,tin,7\n2,5,=iron,8\n6,8,tin,7\n";

class TaylorRowsTest : public QObject, test::Driver<TaylorPage> {
    Q_OBJECT

    QTableView* table() const { return find<QTableView>("coefficients"); }
    const PlotData& plotted() const { return page().plot().plotData(); }

    double cell(int row, int column) const
    {
        return table()->model()->index(row, column).data(CoefficientTable::exactRole).toString().toDouble();
    }

    QStringList rowNames() const
    {
        QStringList names;
        for (int row = 0; row < table()->model()->rowCount(); ++row)
            names.append(table()->model()->headerData(row, Qt::Vertical).toString());
        return names;
    }

    bool chooseRow(int row) const
    {
        const QModelIndex index = table()->model()->index(row, 0);
        table()->scrollTo(index);
        QTest::mouseClick(table()->viewport(), Qt::LeftButton, {}, table()->visualRect(index).center());
        return settle();
    }

    bool choose(const char* name, const QString& entry) const
    {
        auto* box = find<QComboBox>(name);
        QTest::keyClick(box, Qt::Key_Home);
        for (int step = 0; step < box->count() && box->currentText() != entry; ++step)
            QTest::keyClick(box, Qt::Key_Down);
        return settle() && box->currentText() == entry;
    }

    bool paste(const QString& text) const
    {
        QApplication::clipboard()->setText(text);
        return click("paste");
    }

    std::string exported(const std::string& name) const
    {
        page().exportTable(folder_.path(name).c_str());
        return settle() ? readFile(folder_.path(name)) : "";
    }

private slots:
    void init() { QVERIFY(openWindow("taylor")); }
    void cleanup() { window_.reset(); }

    void constantExpressionsAreNumbers()
    {
        QCOMPARE(numberFrom(" 2*pi "), 2 * std::numbers::pi);
        QCOMPARE(numberFrom("1/3"), 1.0 / 3);
        QCOMPARE(numberFrom("-2^-1"), -0.5);
        QCOMPARE(numberFrom("10^30"), 1e30);
        QCOMPARE(numbersFrom("atan2(1, 1), sqrt(e^2)"),
                 (std::vector{std::numbers::pi / 4, std::sqrt(std::pow(std::numbers::e, 2))}));
        for (const char* text :
             {"1/0", "nan", "2*", "x", "[1]", "2j", "sin", "1, 2", "9^9^9^9", "sum(ones(10^9))", "a = 1"})
            VERIFY_CONTAINS(test::errorOf([&] { numberFrom(text); }), "is not a finite number");
    }

    void thePointAndTheParametersTakeExpressions()
    {
        type("formula", "a * sin(u[0]) + b");
        type("at", "pi/6, 2*pi");
        type("parameters", "a=1/3, b=0");
        QVERIFY(settle());
        QCOMPARE(cell(0, 0), 1.0 / 6);
        QCOMPARE(test::numbersOf(runCommand()).at(0).at(1), std::sqrt(3.0) / 6);
        QVERIFY(press("slider b", Qt::Key_End) && press("slider u[0]", Qt::Key_End));
        QCOMPARE(find<QLineEdit>("parameters")->text(), "a=1/3, b=5");
        QCOMPARE(find<QLineEdit>("at")->text(), "2, 2*pi");

        QVERIFY(click("direction"));
        type("along", "cos(0), sin(0)");
        type("distance", "pi - 2");
        QVERIFY(settle());
        QCOMPARE(plotted().series[0].points.last().y(), 5.0);
        type("at", "pie, 0");
        QVERIFY(settle() && message().contains("'pie' is no constant"));
    }

    void columnsShowTheirMonomialsAndExportTheirNames()
    {
        QCOMPARE(table()->model()->headerData(7, Qt::Horizontal).toString(), "x²y\nc_2_1");
        page().exportCsv(*table(), folder_.path("shown.csv").c_str());
        QVERIFY(settle() && readFile(folder_.path("shown.csv")).starts_with(",c_0_0,c_1_0,c_0_1,"));
        QVERIFY(click("derivatives"));
        QCOMPARE(table()->model()->headerData(7, Qt::Horizontal).toString(), "∂³/∂x²∂y\nc_2_1");
        QCOMPARE(withMonomial("m_0_12_0_1"), "m_0_12_0_1 (x₁¹²x₃)");
        QCOMPARE(withMonomial("c_max"), "c_max");
    }

    void rowsAreAddedByGroup()
    {
        page().open(folder_.write("rods.csv", rods).c_str());
        type("formula", "density * volume * mgf(u)");
        type("order", "1");
        QVERIFY(click("sum") && choose("group", "metal"));
        QVERIFY(!find<QCheckBox>("sum")->isChecked());
        QCOMPARE(rowNames(), (QStringList{"=iron", "tin"}));
        QCOMPARE(cell(0, 0), 24.0);
        QCOMPARE(cell(1, 1), 7 * (0.5 + 2 * 7));
        QCOMPARE(table()->currentIndex().row(), 1); // the group of the first simplex
        QCOMPARE(exported("groups.csv"), "metal,c_0,c_1\n\"'=iron\",24,84\ntin,21,101.5\n");
        QCOMPARE(runCommand(), exported("groups.csv"));

        QVERIFY(click("direction")); // the integral of 7 exp(x) over the two rods of tin
        QCOMPARE(plotted().series[0].points.last().y(), 7 * (std::exp(1) - 1 + std::exp(8) - std::exp(6)));
        QVERIFY(click("batch") && chooseRow(0));
        QCOMPARE(find<SimplexView>()->selected(), 1U);
        QCOMPARE(plotted().categories, (QStringList{"=iron", "tin"}));

        QVERIFY(choose("group", "density"));
        QCOMPARE(rowNames(), (QStringList{"7", "8"}));
        QVERIFY(click("sum"));
        QCOMPARE(rowNames(), QStringList{"sum"});
        QTest::keyClick(window_.get(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(settle());
        QCOMPARE(rowNames(), (QStringList{"7", "8"}));
    }

    void theCommandGroupsPastedRowsToo()
    {
        type("formula", "volume");
        type("order", "0");
        QVERIFY(paste("simplex,x0,x1,metal\n\"a,\",0,1,tin\nb,2,5,\"cast, iron\"\nc,6,8,tin\n") &&
                choose("group", "metal"));
        QCOMPARE(runCommand(), "metal,c_0\n\"cast, iron\",3\ntin,3\n");
    }

    void aVectorHasARowForEachComponent()
    {
        page().open(folder_.write("rods.csv", rods).c_str());
        type("formula", "[volume, exp(density * u[0])]");
        type("order", "2");
        QVERIFY(settle() && chooseRow(3));
        QCOMPARE(rowNames().mid(1, 3), (QStringList{"0: f[1]", "1: f[0]", "1: f[1]"}));
        QCOMPARE(cell(2, 0), 3.0);
        QCOMPARE(cell(3, 2), 32.0);
        QVERIFY(plotted().title.endsWith("simplex 1, f[1]"));
        QCOMPARE(runCommand(), exported("vector.csv"));
        VERIFY_CONTAINS(exported("vector.npy"), "(3, 2, 3)");

        QVERIFY(press("simplex", Qt::Key_PageDown) && click("direction"));
        QCOMPARE(table()->currentIndex().row(), 5);
        QCOMPARE(plotted().series[0].points.last().y(), std::exp(7));
        QVERIFY(click("batch") && press("coefficients", Qt::Key_Right));
        QCOMPARE(plotted().series[0].points, (QList<QPointF>{{0, 7}, {1, 8}, {2, 7}}));
    }

    // The integral of x from a to b has the derivatives -a and b.
    void gradientsInTheVerticesAndInAParameter()
    {
        page().open(folder_.write("rods.csv", rods).c_str());
        type("formula", "k^2 * volume * mgf(u)");
        type("parameters", "k=3");
        type("order", "1");
        QVERIFY(settle() && choose("gradient", "k"));
        QCOMPARE(rowNames().at(1), "1: ∂/∂k");
        QCOMPARE(cell(1, 0), 18.0);
        QVERIFY(choose("gradient", "v") && chooseRow(3));
        QCOMPARE(rowNames().at(3), "1: ∂/∂v[1, 0]");
        QCOMPARE(cell(2, 1), -9 * 2.0);
        QCOMPARE(cell(3, 1), 9 * 5.0);
        QCOMPARE(runCommand(), exported("gradient.csv"));
        QVERIFY(click("direction"));
        QCOMPARE(plotted().series[0].points.last().y(), 9 * std::exp(5));

        QVERIFY(choose("group", "metal"));
        const QDir folder(folder_.path().c_str());
        const QJsonObject state = page().state(folder);
        QVERIFY(openWindow("taylor"));
        page().restore(state, folder);
        QVERIFY(settle());
        QCOMPARE(page().state(folder), state);
        QCOMPARE(table()->currentIndex().row(), 1);
        QCOMPARE(cell(3, 1), 9 * (1 + 8.0));
    }

    // The recurrence of sin(x) / x loses its digits near zero only.
    void rowsThatNeededMorePrecisionAreMarked()
    {
        QVERIFY(paste("x0,x1,a,side\n0,1,9,left\n0,1,0.01,right\n0,1,8,right\n"));
        type("formula", "sin(u[0] + a) / (u[0] + a)");
        type("order", "8");
        QVERIFY(settle());
        QCOMPARE(rowNames(), (QStringList{"0", "1 *", "2"}));
        QVERIFY(message().contains("1 of 3 simplices needed more precision"));
        QVERIFY(table()->model()->index(1, 0).data(Qt::BackgroundRole).isValid());
        QVERIFY(!table()->model()->index(2, 0).data(Qt::BackgroundRole).isValid());
        QVERIFY(choose("group", "side"));
        QCOMPARE(rowNames(), (QStringList{"left", "right *"}));
    }
};

const tessera::test::Registered<TaylorRowsTest> registered("taylor_rows");

} // namespace taylor_rows_test

#include "taylor_rows_test.moc"
