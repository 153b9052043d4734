// The Functions page, as a lecturer works it.

#include "tests/ui/figure_driver.h"

#include "ui/common/maths_label.h"

#include <QSlider>

#include <numbers>

namespace functions_page_test {

using namespace tessera;
using namespace tessera::ui;

class FunctionsPageTest : public QObject, test::FigureDriver {
    Q_OBJECT

    QString polynomial(int line = 0) const
    {
        return dynamic_cast<MathsLabel*>(find("polynomials"))->lines().value(line).text;
    }

    // The largest distance of a curve from a function; infinite if there is no such curve.
    double distance(const QString& name, const std::function<double(double)>& f) const
    {
        const QList<QPointF> points = curve(name).points;
        double largest = points.size() < 100 ? INFINITY : 0;
        for (const QPointF point : points)
            if (std::isfinite(f(point.x())) && std::isfinite(point.y()))
                largest = std::max(largest, std::fabs(point.y() - f(point.x())) / (1 + std::fabs(point.y())));
        return largest;
    }

    bool dragPointTo(QPointF place) const
    {
        test::drag(plot().canvas(), plot().positionOf(drawn().handle.value_or(QPointF())).toPoint(),
                   plot().positionOf(place).toPoint());
        return settle();
    }

private slots:
    void init() { QVERIFY(start({})); }
    void cleanup() { window_.reset(); }

    void theLectureOnTheSine()
    {
        QVERIFY(window_->page().inherits("tessera::ui::FunctionsPage"));
        QVERIFY(write("functions", "cos(x)") && write("functions", "sin(x)"));
        VERIFY_AT_MOST(distance("sin(x)", [](double x) { return std::sin(x); }), 1e-15);
        VERIFY_AT_MOST(
            distance("series of sin(x)", [](double x) { return x - x * x * x / 6 + std::pow(x, 5) / 120; }),
            1e-13);
        VERIFY_AT_MOST(distance("order 1 of sin(x)", [](double x) { return x; }), 0);
        QCOMPARE(polynomial(), R"($T_{5}(x) =$ $x$ $-\;\dfrac{x^{3}}{6}$ $+\;\dfrac{x^{5}}{120}$)");
        QVERIFY(std::isinf(drawn().strips.at(0).to));

        const QRectF axes = plot().view();
        QVERIFY(dragPointTo({2, 0}));
        const double at = state()["point"][0].toDouble();
        VERIFY_AT_MOST(std::fabs(at - 2), 0.05);
        QVERIFY(enter("value order", "1"));
        VERIFY_AT_MOST(
            distance("series of sin(x)", [at](double x) { return std::sin(at) + std::cos(at) * (x - at); }),
            1e-14);

        QVERIFY(enter("value point", "pi/2") && enter("value order", "2"));
        QCOMPARE(polynomial(), R"($T_{2}(x) =$ $1$ $-\;\dfrac{(x - \pi/2)^{2}}{2}$)");
        QTest::mouseClick(find("play order"), Qt::LeftButton);
        QTRY_VERIFY_WITH_TIMEOUT(state()["order"].toInt() >= 5, 60'000);
        QVERIFY(click("play order"));
        QVERIFY(polynomial().contains(R"(\dfrac{(x - \pi/2)^{4}}{24})"));
        QCOMPARE(plot().view(), axes);

        QVERIFY(enter("value point", "0") && enter("value order", "3"));
        QCOMPARE(runCommand(), "[0.0,1.0,0.0,-0.16666666666666666]\n");
    }

    void otherLettersBecomeSliders()
    {
        QVERIFY(write("functions", "f(x) = a * cos(k * x)\ng(x) = f(x) + omega"));
        QVERIFY(enter("value a", "2*pi") && press("slider k", Qt::Key_End) && enter("value omega", "-3"));
        const auto f = [](double x) { return 2 * std::numbers::pi * std::cos(5 * x); };
        VERIFY_AT_MOST(distance("a * cos(k * x)", f), 1e-13);
        VERIFY_AT_MOST(distance("f(x) + omega", [&](double x) { return f(x) - 3; }), 1e-13);
        QVERIFY(polynomial(1).startsWith("$T_{5}(x) =$ $3.2832$"));
    }

    void theIntervalEndsAtTheNearestSingularity()
    {
        QVERIFY(write("functions", "log(1 + x)") && enter("value point", "1"));
        VERIFY_AT_MOST(std::fabs(drawn().strips.at(0).from + 1), 0.05);
        VERIFY_AT_MOST(std::fabs(drawn().strips.at(0).to - 3), 0.05);

        QVERIFY(enter("value point", "-2"));
        QVERIFY(polynomial().startsWith("No series") && drawn().strips.empty());
        QCOMPARE(window_->page().failure(), "");
    }

    void theComplexPlaneShowsThePoles()
    {
        QVERIFY(write("functions", "1 / (1 + x^2)") && enter("value order", "4") && click("complex"));
        const QList<QPointF> poles = curve("Singularities").points;
        QCOMPARE(poles.size(), 2);
        for (const QPointF pole : poles)
            VERIFY_AT_MOST(std::hypot(pole.x(), std::fabs(pole.y()) - 1), 0.03);

        const Raster errors = drawn().raster.value_or(Raster());
        const QPointF place = errors.centreOf(40, 100);
        const std::complex<double> z(place.x(), place.y());
        VERIFY_AT_MOST(std::fabs(errors.values.at(40 * errors.columns() + 100).real() -
                                 std::log10(std::abs(std::pow(z, 6) / (1.0 + z * z)))),
                       1e-10);
    }

    void twoVariablesGiveASurfaceOrContours()
    {
        QVERIFY(write("functions", "exp(x) * cos(y)") && enter("value order", "2"));
        QVERIFY(drawn().surface);
        const Raster sums = drawn().secondSurface.value_or(Raster());
        const QPointF p = sums.centreOf(0, 5);
        VERIFY_AT_MOST(
            std::fabs(sums.values.at(5).real() - (1 + p.x() + (p.x() * p.x() - p.y() * p.y()) / 2)), 1e-13);

        QVERIFY(write("functions", "x^2 + y^2") && click("contours"));
        const QList<QPointF> circle = curve("x^2 + y^2 = 4").points;
        QVERIFY(circle.size() > 100);
        for (const QPointF point : circle.first(circle.size() - 1))
            VERIFY_AT_MOST(std::fabs(std::hypot(point.x(), point.y()) - 2), 1e-3);
        QVERIFY(dragPointTo({1, -1}));
        VERIFY_AT_MOST(std::fabs(state()["point"][1].toDouble() + 1), 0.05);
    }

    void aZoomIsSampledAnew()
    {
        test::scroll(plot().canvas(), plot().positionOf({1, 0}), 20);
        QVERIFY(settle());
        QVERIFY(plot().view().width() < 0.2);
        QCOMPARE(curve("sin(x)").points.first().x(), plot().view().left());
        QCOMPARE(curve("sin(x)").points.last().x(), plot().view().right());
    }

    void aPoleBreaksTheCurve()
    {
        QVERIFY(write("functions", "tan(x)"));
        QCOMPARE(std::ranges::count_if(curve("tan(x)").points, [](QPointF p) { return std::isnan(p.y()); }),
                 4);
    }

    void mistakesAreMarkedAndLoseNothing()
    {
        for (const auto& [text, expected, marked] :
             {std::tuple("sin(x)\nx + sinn(x)", "unknown function 'sinn'", "sinn"),
              {"x = 3", "cannot be defined", "x"},
              {"", "no function yet", ""}}) {
            QVERIFY(write("functions", text));
            VERIFY_CONTAINS(message().toStdString(), expected);
            QCOMPARE(find<QPlainTextEdit>("functions")->extraSelections().value(0).cursor.selectedText(),
                     marked);
            QVERIFY(!curve("sin(x)").points.isEmpty());
        }
    }
};

const tessera::test::Registered<FunctionsPageTest> registered("functions_page");

} // namespace functions_page_test

#include "functions_page_test.moc"
