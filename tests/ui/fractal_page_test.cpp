// The Fractal page, driven by mouse and keyboard.

#include "tests/ui/driver.h"

#include "ui/pages/fractal/fractal_page.h"
#include "ui/pages/fractal/fractal_view.h"

#include <QAbstractButton>
#include <QLineEdit>
#include <QProgressBar>
#include <QSpinBox>

namespace fractal_page_test {

using namespace tessera;
using namespace tessera::ui;

class FractalPageTest : public QObject, test::Driver<FractalPage> {
    Q_OBJECT

    static constexpr QRgb black = 0xFF000000;

    FractalView* mandelbrot() const { return &page().view(FractalPage::Mandelbrot); }
    FractalView* julia() const { return &page().view(FractalPage::Julia); }
    const FractalFrame& frame(FractalPage::Set set = FractalPage::Mandelbrot) const
    {
        return *page().model(set).frame();
    }
    static bool inside(FractalView* view, QPointF point)
    {
        return test::colourAt(view, view->positionOf(point)) == black;
    }

    static double area(const FractalFrame& frame)
    {
        const std::span<double> counts = frame.outcome.value.elements<double>();
        return std::ranges::count_if(counts, [](double x) { return std::isnan(x); }) *
               std::pow(frame.request.viewport.pixelSize(), 2);
    }

    bool enter(const char* name, const QString& text) const
    {
        type(name, text);
        return press(name, Qt::Key_Return);
    }

private slots:
    void init() { QVERIFY(openWindow("fractal")); }
    void cleanup() { window_.reset(); }

    void itShowsTheMandelbrotSet()
    {
        QCOMPARE(frame().levels.size(), mandelbrot()->size());
        QVERIFY(inside(mandelbrot(), {0, 0}) && inside(mandelbrot(), {-1, 0}));
        QVERIFY(!inside(mandelbrot(), {0.5, 0}) && !inside(mandelbrot(), {-1, 0.5}));
        QVERIFY(label("timings").contains("frame time"));
        test::hover(mandelbrot(), mandelbrot()->positionOf({-1, 0.1}));
        QVERIFY(label("readout").endsWith("does not escape"));

        // More iterations close in on its area of about 1.507.
        const double rough = area(frame());
        QVERIFY(enter("iterations", "2000"));
        QVERIFY(area(frame()) < rough);
        VERIFY_AT_MOST(std::fabs(area(frame()) - 1.507), 0.02);

        const QRgb before = test::colourAt(mandelbrot(), {5, 5});
        QVERIFY(press("colours", Qt::Key_Down));
        QVERIFY(test::colourAt(mandelbrot(), {5, 5}) != before);
    }

    void draggingPansAndTheWheelZoomsAtThePointer()
    {
        const Viewport home = mandelbrot()->viewport();
        const QPointF point = mandelbrot()->pointAt({300, 100});
        test::scroll(mandelbrot(), {300, 100}, 3);
        QCOMPARE(mandelbrot()->viewport().span, home.span / 3.375);
        QCOMPARE(mandelbrot()->positionOf(point), QPointF(300, 100));
        test::drag(mandelbrot(), {50, 50}, {10, 120});
        QCOMPARE(mandelbrot()->positionOf(point), QPointF(260, 170));
        QVERIFY(settle());
        QVERIFY(frame().request.viewport == mandelbrot()->viewport() && frame().coarseness == 1);

        QTest::keyClick(julia(), Qt::Key_Plus);
        QTest::keyClick(julia(), Qt::Key_Up);
        QVERIFY(julia()->viewport().centre.y() > 0);
        QVERIFY(click("resetView"));
        QVERIFY(frame().request.viewport == home && julia()->atHome());
    }

    void theJuliaSetFollowsThePoint()
    {
        // That of zero is the unit disc.
        QVERIFY(enter("point", "0, 0"));
        VERIFY_AT_MOST(std::fabs(area(frame(FractalPage::Julia)) - M_PI), 0.01);

        // That of -1 has the cycle 0, -1, and reaches to the golden ratio.
        const QPoint minusOne = mandelbrot()->positionOf({-1, 0}).toPoint();
        QTest::mouseClick(mandelbrot(), Qt::LeftButton, {}, minusOne);
        QVERIFY(settle());
        VERIFY_AT_MOST(std::abs(*frame(FractalPage::Julia).request.julia + 1.0), 0.01);
        QVERIFY(inside(julia(), {-1, 0}) && !inside(julia(), {0, 0.9}));

        // That of a point outside the Mandelbrot set is dust.
        test::drag(mandelbrot(), minusOne, mandelbrot()->positionOf({0.5, 0.8}).toPoint());
        QVERIFY(settle());
        QVERIFY(mandelbrot()->atHome());
        QCOMPARE(area(frame(FractalPage::Julia)), 0);
        QVERIFY(find<QLineEdit>("point")->text().startsWith("0."));

        QVERIFY(enter("point", "one"));
        QVERIFY(message().contains("two numbers"));
    }

    void itSaysWhenTheZoomOutrunsThePrecision()
    {
        const auto zoomIn = [&](int doublings) {
            for (int k = 0; k < doublings; ++k)
                QTest::keyClick(mandelbrot(), Qt::Key_Plus);
            return settle();
        };
        QVERIFY(press("precision", Qt::Key_Down));
        QCOMPARE(frame().outcome.value.dtype(), DType::F32);
        QVERIFY(zoomIn(12));
        QCOMPARE(mandelbrot()->notice(), "");
        QVERIFY(zoomIn(6));
        QVERIFY(mandelbrot()->notice().contains("outrun single precision"));
        QCOMPARE(julia()->notice(), "");
        QVERIFY(press("precision", Qt::Key_Up));
        QCOMPARE(mandelbrot()->notice(), "");
        QVERIFY(zoomIn(60));
        QVERIFY(mandelbrot()->notice().contains("outrun double precision"));
    }

    void theScriptCanBeEdited()
    {
        const QString original = find<QPlainTextEdit>("script")->toPlainText();
        QVERIFY(run("where(x + y[:, None] > slider('edge', -1, 1), nan, 1)"));
        QVERIFY(inside(julia(), {0.1, 0.4}) && !inside(julia(), {0.1, -0.4}));
        QVERIFY(press("slider edge", Qt::Key_Home));
        QVERIFY(inside(julia(), {0.1, -0.4}));

        QVERIFY(chooseReferenceDevice());
        QVERIFY(settle());
        QVERIFY(find<QAbstractButton>("showTimings")->text().contains("reference"));
        QVERIFY(press("device", Qt::Key_Home));

        QVERIFY(run("x"));
        QVERIFY(message().contains("one number for each pixel"));
        QVERIFY(inside(julia(), {0.1, -0.4}));
        QVERIFY(click("restore"));
        QCOMPARE(find<QPlainTextEdit>("script")->toPlainText(), original);
        QCOMPARE(page().failure(), "");
    }

    void aLargePictureHasNoSeams()
    {
        QVERIFY(enter("iterations", "30"));
        QVERIFY(press("exported", Qt::Key_Down));
        const QSize size(2100, 1100);
        page().exportPicture(folder_.path("large.png").c_str(), size);
        QVERIFY(settle());
        FractalRequest whole = frame(FractalPage::Julia).request;
        whole.viewport.pixels = size;
        const QImage saved = QImage(folder_.path("large.png").c_str()).convertToFormat(QImage::Format_RGB32);
        const QImage expected = renderFrame(whole, 1, test::devices()).picture(colourMaps()[1]);
        QCOMPARE(saved.size(), size);
        QVERIFY(std::equal(saved.constBits(), saved.constBits() + saved.sizeInBytes(), expected.constBits()));
    }

    void aCancelledExportLeavesNoFile()
    {
        const test::Folder empty;
        page().exportPicture(empty.path("huge.png").c_str(), {20'000, 20'000});
        auto* progress = find<QProgressBar>("progress");
        QTRY_VERIFY_WITH_TIMEOUT(progress->isVisible() && progress->value() > 0, 60'000);
        QVERIFY(click("cancel"));
        QCOMPARE(message(), "Cancelled.");
        QCOMPARE(page().failure(), "");
        window_.reset();
        QCOMPARE(empty.entries(), QStringList());
    }

    void theProgramExportsEitherSet()
    {
        QCOMPARE(test::runProgram(TESSERA_GUI_PROGRAM,
                                  {"--page", "fractal", "--view", "julia", "--export", folder_.path("j.svg")},
                                  {"DISPLAY="})
                     .status,
                 0);
        const QStringList texts = test::textsOfSvg(folder_.path("j.svg"));
        QVERIFY(texts.contains("Julia set of -0.400000 + 0.600000i") && texts.contains("Imaginary part"));
    }
};

const tessera::test::Registered<FractalPageTest> registered("fractal_page");

} // namespace fractal_page_test

#include "fractal_page_test.moc"
