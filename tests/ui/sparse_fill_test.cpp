// Fill-in and orderings on the Sparse page.

#include "tests/ui/driver.h"

#include "ui/common/sparse_picture.h"
#include "ui/pages/sparse/sparse_page.h"
#include "ui/pages/sparse/sparse_views.h"
#include "ui/plots/plot_widget.h"

namespace sparse_fill_test {

using namespace tessera;
using namespace tessera::ui;

class SparseFillTest : public QObject, test::Driver<SparsePage> {
    Q_OBJECT

    PlotWidget& natural() const { return page().views().naturalPlot(); }
    PlotWidget& plot() const { return page().views().plot(); }

    static QRgb colourOf(PlotWidget& shown, double row, double column)
    {
        return test::colourAt(shown.canvas(), shown.positionOf({column, row}));
    }

    bool open(const std::string& name, const std::string& text) const
    {
        page().open(folder_.write(name, text).c_str());
        return settle();
    }

private slots:
    void init() { QVERIFY(openWindow("sparse")); }
    void cleanup() { window_.reset(); }

    // An arrow of order n fills all its (n - 1)(n - 2) empty places if its point comes first, and none if
    // last.
    void anArrowFillsInOneOrderOnly()
    {
        QVERIFY(open("<arrow>.txt", "9 1 1 1 1\n1 9 0 0 0\n1 0 9 0 0\n1 0 0 9 0\n1 0 0 0 9\n"));
        QVERIFY(plot().plotData().title.startsWith("<arrow>.txt: A"));
        QVERIFY(click("orderings"));
        QCOMPARE(natural().plotData().title, "Natural order: 12 fill-in (green)");
        QCOMPARE(plot().plotData().title, "Fill-reducing order: no fill-in");
        QVERIFY(natural().isVisible() && natural().geometry().right() < plot().geometry().left());
        QCOMPARE(colourOf(natural(), 1, 2), SparsePicture::fillColour);
        QVERIFY(colourOf(natural(), 0, 2) != SparsePicture::fillColour);
        QCOMPARE(natural().plotData().raster->describe({2, 1}),
                 "(L + U)[1, 2] = -0.1111111111111111, fill-in");

        for (const char* name : {"both.svg", "both.csv"}) {
            page().exportPlot(folder_.path(name).c_str());
            QVERIFY(settle());
        }
        const QStringList texts = test::textsOfSvg(folder_.path("both.svg"));
        QVERIFY(texts.contains(natural().plotData().title) && texts.contains(plot().plotData().title));
        const QString csv = readFile(folder_.path("both.csv")).c_str();
        QCOMPARE(csv.count("\nnatural,"), 25);
        QCOMPARE(csv.count("\nfill-reducing,"), 13);
        QCOMPARE(csv.count(",1\n"), 12);
    }

    // In any order, eliminating a node of a ring joins its two neighbours, until three are left.
    void aRingFillsInEveryOrder()
    {
        QVERIFY(open("ring.txt",
                     "9 1 0 0 0 1\n1 9 1 0 0 0\n0 1 9 1 0 0\n0 0 1 9 1 0\n0 0 0 1 9 1\n1 0 0 0 1 9\n"));
        QVERIFY(click("factors"));
        QCOMPARE(plot().plotData().title, "ring.txt: L + U − I, with 6 fill-in (green)");
        int green = 0;
        for (int place = 0; place < 36; ++place)
            green += colourOf(plot(), std::floor(place / 6.0), place % 6) == SparsePicture::fillColour;
        QCOMPARE(green, 6);
    }

    // A grid of side s fills its band, which is 2 (s - 1)^3 places more than it has.
    void aGridFillsItsBandUnlessThatIsTooLarge()
    {
        page().setInputs(
            {.matrix = {.kind = MatrixSource::Kind::PoissonGrid, .side = 8}, .view = SparseView::Orderings});
        QVERIFY(settle());
        QCOMPARE(natural().plotData().title, "Natural order: 686 fill-in (green)");
        QVERIFY(page().model().results().factors->fill < 686);
        type("side", "130");
        QVERIFY(settle() && page().failure().isEmpty());
        QVERIFY(message().contains("not factored in the natural order"));
    }

    void aZeroOnTheDiagonalExchangesRows()
    {
        QVERIFY(open("swap.txt", "0 2\n4 0\n") && click("orderings"));
        QCOMPARE(natural().plotData().title, "Natural order: no fill-in");
        QVERIFY(message().contains("rows were exchanged"));
    }

    void theSpreadTakesAnExpression()
    {
        type("steps", "1");
        type("spread", "100/8");
        QVERIFY(press("spread", Qt::Key_Return));
        QCOMPARE(page().model().inputs().run.spread, 0.125);
        QCOMPARE(find("spread")->property("text").toString(), "12.5 %");
    }
};

const tessera::test::Registered<SparseFillTest> registered("sparse_fill");

} // namespace sparse_fill_test

#include "sparse_fill_test.moc"
