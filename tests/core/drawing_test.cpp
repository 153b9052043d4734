// What plot() and its kin record, and that they change no result.

#include "tests/support/support.h"

#include "core/script/script.h"

namespace drawing_test {

using namespace tessera;
using namespace tessera::array;

class DrawingTest : public QObject {
    Q_OBJECT

    static Outcome run(const std::string& text)
    {
        return array::run({.source = {text, "script"}, .device = "cpu"}, test::devices());
    }

    static std::vector<double> numbers(const HostArray& array)
    {
        const std::span<const double> all = array.elements<const double>();
        return {all.begin(), all.end()};
    }

private slots:
    void curvesComeInGroupsAndColumns()
    {
        const Outcome drawn =
            run(R"(plot([5, 6], "ro", [1, 2], [[1, 2], [3, 4]], "--", lw=3); xlabel(r"$\nu$"))");
        const std::vector<Mark>& marks = drawn.panels.at(0).marks;
        QCOMPARE(marks.size(), 3U);
        QCOMPARE(numbers(marks[0].x), (std::vector{0.0, 1.0}));
        QCOMPARE(marks[0].colour + marks[0].marker + marks[0].line, "ro");
        QCOMPARE(numbers(marks[2].y), (std::vector{2.0, 4.0}));
        QVERIFY(marks[2].line == "--" && marks[2].width == 3);
        QCOMPARE(drawn.panels[0].x.label, R"($\nu$)");
    }

    void aLoopOrAFunctionDrawsEachTime()
    {
        const Outcome drawn = run("def show(k):\n    plot([k, k * k])\n"
                                  "total = 0\nfor k in range(300):\n    total += k\n    show(k)\ntotal");
        QCOMPARE(drawn.value.at(0).real(), 44850.0);
        QCOMPARE(drawn.panels.at(0).marks.size(), 300U);
        QCOMPARE(numbers(drawn.panels[0].marks[299].y), (std::vector{299.0, 89401.0}));
    }

    void eachPanelKeepsItsOwn()
    {
        const Outcome drawn = run("subplot(221); counts, edges = hist([0, 1, 1, 4], 2)\n"
                                  "subplot(2, 2, 2); imshow(eye(2), vmax=5)\n"
                                  "subplot(2, 1, 2); loglog([1, 2]); scatter([1, 2], [3, 4], c=[0, 1])\n"
                                  "subplot(221); ylim(top=9); counts");
        QCOMPARE(drawn.panels.size(), 3U);
        QCOMPARE(numbers(drawn.panels[0].marks.at(0).y), (std::vector{3.0, 1.0}));
        QVERIFY(drawn.panels[0].y.to == 9 && !drawn.panels[0].y.from && !drawn.panels[0].y.logarithmic);
        QVERIFY(drawn.panels[1].marks.at(0).high == 5);
        QVERIFY(drawn.panels[2].x.logarithmic && drawn.panels[2].marks.size() == 2);
    }

    void aScriptMayUseTheNamesForItself()
    {
        QCOMPARE(run("title = 2; grid = 3; axis = 0; hist = [1, 2]; title * grid + sum(hist, axis=axis)")
                     .value.at(0)
                     .real(),
                 9.0);
    }

    void theTerminalDrawsNothing()
    {
        const test::Outcome outcome =
            test::runProgram(TESSERA_PROGRAM, {"eval", "y = arange(3); plot(y); title('a'); 2 * y"});
        QCOMPARE(outcome.out + outcome.err, "[0,2,4]\n");
    }

    void mistakesAreNamed()
    {
        for (const auto& [text, expected] : {std::pair("plot()", "nothing to draw"),
                                             {"plot([1, 2], [1, 2, 3])", "same length"},
                                             {"plot([1j])", "complex numbers cannot be drawn"},
                                             {"plot(zeros((2, 2000)))", "past the limit"},
                                             {"imshow([1, 2])", "an image cannot have the shape"},
                                             {"subplot(5, 5, 1)", "no such cell"},
                                             {"plot([1]); subplot(1, 2, 1)", "would cover"},
                                             {"xlim(1, 1)", "must be finite, and differ"},
                                             {"contour(eye(3), 1000)", "from 1 to 200 levels"}})
            VERIFY_CONTAINS(test::errorOf([script = text] { run(script); }), expected);
    }
};

const tessera::test::Registered<DrawingTest> registered("drawing");

} // namespace drawing_test

#include "drawing_test.moc"
