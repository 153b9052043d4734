#include "tests/ui/driver.h"

#include "ui/plots/plot_export.h"
#include "ui/plots/plot_widget.h"

namespace plot_test {

using namespace tessera;
using namespace tessera::ui;

class PlotTest : public QObject {
    Q_OBJECT

    static constexpr QRgb firstColour = 0xFF0072B2;
    const QString title_ = "a <b>&amp; \"c\" </svg>";
    std::unique_ptr<PlotWidget> plot_;
    test::Folder folder_;

    QString readout() const { return plot_->findChild<QLabel*>("readout")->text(); }

    void scroll(QPointF position, int notches) const { test::scroll(plot_->canvas(), position, notches); }
    QRgb colourAt(QPointF value) const { return test::colourAt(plot_->canvas(), plot_->positionOf(value)); }
    void exportTo(const std::string& name) const
    {
        exportFigure(plot_->figure(), folder_.path(name).c_str());
    }

private slots:
    void init()
    {
        plot_ = std::make_unique<PlotWidget>();
        plot_->setData({title_,
                        "Across",
                        "Up",
                        {{"=dots", PlotSeries::Style::Circles, {{1, 2}, {3, 5}, {4, NAN}}},
                         {"wire", PlotSeries::Style::Line, {{0, 0}, {10, 1.5}}}}});
        plot_->resize(700, 450);
        plot_->show();
        QVERIFY(QTest::qWaitForWindowExposed(plot_.get()));
    }

    void cleanup() { plot_.reset(); }

    void hoveringShowsTheValue()
    {
        QCOMPARE(readout(), "1 point left out as not finite");
        QCOMPARE(colourAt({3, 5}), firstColour);
        test::hover(plot_->canvas(), plot_->positionOf({3, 5}) + QPointF(3, 2));
        QCOMPARE(readout(), "=dots: (3, 5)");
    }

    void zoomPanAndReset()
    {
        const QRectF whole = plot_->view();
        const QPointF position = plot_->positionOf({1, 2});
        scroll(position, 2);
        QCOMPARE(plot_->view().width(), whole.width() / 1.25 / 1.25);
        QVERIFY((plot_->positionOf({1, 2}) - position).manhattanLength() < 8);
        QCOMPARE(colourAt({1, 2}), firstColour);

        const QPointF before = plot_->positionOf({1, 2});
        test::drag(plot_->canvas(), {300, 200}, {380, 170});
        QVERIFY((plot_->positionOf({1, 2}) - before - QPointF(80, -30)).manhattanLength() < 8);

        QTest::mouseClick(plot_->findChild<QWidget*>("resetView"), Qt::LeftButton);
        QCOMPARE(plot_->view(), whole);
        QTest::keyClick(plot_->canvas(), Qt::Key_Right);
        QVERIFY(plot_->view().left() > whole.left());
        QTest::mouseDClick(plot_->canvas(), Qt::LeftButton);
        QCOMPARE(plot_->view(), whole);
    }

    void theLegendSurvivesRedrawing()
    {
        const auto legend = [&] { return plot_->canvas()->grab(QRect(200, 20, 300, 25)).toImage(); };
        const QImage before = legend();
        QVERIFY(!before.allGray());
        scroll({300, 200}, 1);
        QCOMPARE(legend(), before);
        plot_->resize(700, 420);
        QCOMPARE(legend(), before);
    }

    void zoomingHasBounds()
    {
        for (const int notches : {20, -200})
            for (int k = 0; k < 30; ++k) {
                scroll({300, 200}, notches);
                QVERIFY(plot_->view().width() > 1e-11 && std::isfinite(plot_->view().width()));
            }
    }

    void aTinyRangeIsDrawnInItsOwnUnits()
    {
        plot_->setData(
            {"", "x", "Error", {{"", PlotSeries::Style::Circles, {{0, 1e-16}, {1, 3e-16}, {2, 2e-16}}}}});
        QCOMPARE(colourAt({1, 3e-16}), firstColour);
        QVERIFY(plot_->positionOf({1, 3e-16}).y() + 100 < plot_->positionOf({0, 1e-16}).y());
        exportTo("a.svg");
        QVERIFY(test::textsOfSvg(folder_.path("a.svg")).contains("Error, in units of 10⁻¹⁶"));
    }

    void zeroHasNoSign()
    {
        for (const double low : {-0.3, -0.7, -1.0, -1.3, -1.9}) {
            plot_->setData({"", "x", "y", {{"", PlotSeries::Style::Circles, {{low, 5}, {0, 6}}}}});
            exportTo("a.svg");
            const QStringList texts = test::textsOfSvg(folder_.path("a.svg"));
            QCOMPARE(texts.filter(QRegularExpression("^0\\.0+$")).size(), 1);
        }
    }

    void pngHoldsTheMarkers()
    {
        exportTo("a.png");
        const QImage image = QImage(folder_.path("a.png").c_str()).convertToFormat(QImage::Format_RGB32);
        const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
        QCOMPARE(image.size(), QSize(2752, 1724)); // 233 by 146 mm, at 300 to an inch
        QVERIFY(std::count(pixels, pixels + image.sizeInBytes() / 4, firstColour) >
                500); // two markers and the legend's
    }

    void textStaysTextInSvgAndPdf()
    {
        exportTo("a.svg");
        const QStringList texts = test::textsOfSvg(folder_.path("a.svg"));

        exportTo("a.pdf");
        const std::string pdf = test::runProgram("pdftotext", {folder_.path("a.pdf"), "-"}).out;
        for (const QString& text : QStringList{title_, "Across", "Up", "=dots", "wire", "10"}) {
            QVERIFY2(texts.contains(text), qPrintable(texts.join('|')));
            VERIFY_CONTAINS(pdf, text.toStdString());
        }
    }

    void csvHoldsAllTheDataWhateverTheView()
    {
        scroll({300, 200}, 10);
        exportTo("a.csv");
        QCOMPARE(readFile(folder_.path("a.csv")), "series,Across,Up,description\n\"'=dots\",1,2,\n\"'=dots\","
                                                  "3,5,\n\"'=dots\",4,nan,\nwire,0,0,\nwire,10,1.5,\n");
        VERIFY_CONTAINS(test::errorOf([&] { exportTo("a.bmp"); }), "no plot format");
    }
};

const tessera::test::Registered<PlotTest> registered("plot");

} // namespace plot_test

#include "plot_test.moc"
