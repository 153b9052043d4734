// plot() and its kin. They only record their arguments, which the window then draws.

#include "core/script/drawing_builtins.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::array {
namespace {

constexpr std::size_t mostMarks = 1000; // on a panel
constexpr int mostPanels = 16;
constexpr int mostLevels = 200;

Panel& currentPanel(Drawing& drawing)
{
    if (drawing.panels.empty())
        drawing.panels.emplace_back();
    return drawing.panels[drawing.current];
}

void addMark(Drawing& drawing, Mark mark, const Array& data)
{
    std::vector<Mark>& marks = currentPanel(drawing).marks;
    if (marks.size() == mostMarks)
        throw LimitError("the panel is past the limit of " + counted(mostMarks, "curve"),
                         "Draw fewer, or join them with nan between.");
    marks.push_back(std::move(mark));
    drawing.last = data;
}

Array drawable(const Value& value)
{
    const Array x = asarray(value.array());
    if (isComplex(x.dtype()))
        throw InputError("complex numbers cannot be drawn", "Take real(z), imag(z) or abs(z).");
    return x;
}

HostArray doublesOf(const Array& x)
{
    return astype(x, DType::F64).toHost();
}

std::string textOr(const Value& value, const std::string& otherwise = {})
{
    return value.isNone() ? otherwise : value.text();
}

std::string lineNamed(const std::string& name)
{
    static const std::vector<std::string> names{"solid", "dashed", "dotted", "dashdot", "none", "-",
                                                "--",    ":",      "-.",     "",        "None"};
    const int style = Value(name).choice(names) % 5;
    return name == "None" ? "" : names[5 + style];
}

// A format such as "ro--": a colour, a marker and a line, in any order.
void applyFormat(std::string format, Mark& mark)
{
    const std::string whole = format;
    const auto take = [&](std::initializer_list<std::string_view> choices) {
        for (const std::string_view choice : choices)
            if (const std::size_t at = format.find(choice); at != std::string::npos) {
                format.erase(at, choice.size());
                return std::string(choice);
            }
        return std::string();
    };
    const std::string line = take({"--", "-.", "-", ":"});
    const std::string marker = take({".", "o", "s", "^", "v", "x", "+", "*", "d", "D"});
    const std::string colour = take(
        {"C0", "C1", "C2", "C3", "C4", "C5", "C6", "C7", "C8", "C9", "b", "g", "r", "c", "m", "y", "k", "w"});
    if (!format.empty()) {
        mark.colour = whole; // such as "orange"
        return;
    }
    mark.line = line.empty() && marker.empty() ? "-" : line;
    mark.marker = marker;
    mark.colour = colour;
}

// The named arguments that follow plot()'s data.
void applyLook(const Values& a, Mark& mark)
{
    mark.colour = textOr(a[2], mark.colour);
    if (!a[3].isNone())
        mark.line = lineNamed(a[3].text());
    mark.width = a[4].optional(&Value::real).value_or(0);
    mark.marker = textOr(a[5], mark.marker);
    mark.opacity = a[6].real();
}

// Each column of a matrix is a curve.
void addCurves(Drawing& drawing, const Array& x, const Array& y, const Mark& look, const Value& label)
{
    if (x.rank() > 2 || y.rank() > 2)
        throw InputError("a curve's x and y have at most two axes", "Take a slice.");
    const auto byRows = [](const Array& z) { return z.rank() == 2 ? z : reshape(z, {z.size(), 1}); };
    const Array xs = byRows(x);
    const Array ys = byRows(y);
    if (xs.shape()[0] != ys.shape()[0])
        throw InputError(
            fmt::format("x has the shape {} and y has {}", describe(x.shape()), describe(y.shape())),
            "Give them the same length along the first axis.");
    const Shape shape = broadcastShape(xs.shape(), ys.shape());
    const Value columnsOfX = transpose(broadcastTo(xs, shape));
    const Value columnsOfY = transpose(broadcastTo(ys, shape));
    if (std::cmp_greater(shape[1], mostMarks))
        throw LimitError(fmt::format("these are {} curves, past the limit of {}", shape[1], mostMarks),
                         "Each column is a curve, so perhaps transpose the data.");
    if (label.list() && std::ssize(label.list()->items) != shape[1])
        throw InputError("there are " + counted(shape[1], "curve"), "Give one label for each.");
    const Arrays across = columnsOfX.arrays();
    const Arrays up = columnsOfY.arrays();
    for (std::size_t k = 0; k < up.size(); ++k) {
        Mark mark = look;
        mark.x = doublesOf(across[k]);
        mark.y = doublesOf(up[k]);
        mark.label = textOr(label.list() ? label.list()->items[k] : label);
        addMark(drawing, std::move(mark), y);
    }
}

// The data come in groups of [x,] y [, format].
Value plot(Drawing& drawing, const Values& a)
{
    const std::vector<Value>& items = a[0].list()->items;
    if (items.empty())
        throw InputError("there is nothing to draw", "Write plot(y) or plot(x, y).");
    const auto isData = [&](std::size_t k) { return k < items.size() && !items[k].as<std::string>(); };
    for (std::size_t k = 0; k < items.size();) {
        const Array first = drawable(items[k++]);
        const bool paired = isData(k);
        const Array y = paired ? drawable(items[k++]) : first;
        Mark look{.kind = Mark::Kind::Curve, .line = "-"};
        if (k < items.size() && !isData(k))
            applyFormat(items[k++].text(), look);
        applyLook(a, look);
        addCurves(drawing, paired ? first : arange(y.rank() > 0 ? y.shape()[0] : 1), y, look, a[1]);
    }
    return {};
}

template <bool logX, bool logY>
Value plotOnLogs(Drawing& drawing, const Values& a)
{
    currentPanel(drawing).x.logarithmic |= logX;
    currentPanel(drawing).y.logarithmic |= logY;
    return plot(drawing, a);
}

Value scatter(Drawing& drawing, const Values& a)
{
    const Array y = ravel(drawable(a[1]));
    const auto forEachPoint = [&](const Value& value, const char* name) {
        const Array x = ravel(drawable(value));
        if (x.size() != y.size() && x.size() != 1)
            throw InputError(
                fmt::format("{} has {} and y has {}", name, counted(x.size(), "number"), y.size()),
                "Give one for each point.");
        return doublesOf(broadcastTo(x, y.shape()));
    };
    Mark mark{.kind = Mark::Kind::Points, .x = forEachPoint(a[0], "x"), .y = doublesOf(y)};
    if (!a[2].isNone())
        mark.sizes = forEachPoint(a[2], "s");
    if (a[3].as<std::string>())
        mark.colour = a[3].text();
    else if (!a[3].isNone())
        mark.values = forEachPoint(a[3], "c");
    mark.marker = textOr(a[4]);
    mark.colourMap = textOr(a[5]);
    mark.low = a[6].optional(&Value::real);
    mark.high = a[7].optional(&Value::real);
    mark.opacity = a[8].real();
    mark.label = textOr(a[9]);
    addMark(drawing, std::move(mark), y);
    return {};
}

Value hist(Drawing& drawing, const Values& a)
{
    Value both = builtins().at("histogram").call({{ravel(drawable(a[0])), a[1], a[2], a[3], a[4]}, {}});
    const Arrays parts = both.arrays();
    currentPanel(drawing).y.logarithmic |= a[8].flag();
    addMark(drawing,
            {.kind = Mark::Kind::Bars,
             .x = doublesOf(parts[1]),
             .y = doublesOf(parts[0]),
             .label = textOr(a[7]),
             .colour = textOr(a[5]),
             .opacity = a[6].real()},
            parts[0]);
    return both;
}

Value imshow(Drawing& drawing, const Values& a)
{
    const Array image = drawable(a[0]);
    if ((image.rank() != 2 && !couldHoldColours(image.shape())) || image.size() == 0)
        throw InputError("an image cannot have the shape " + describe(image.shape()),
                         "Give a matrix, or (rows, columns, 3) for colours.");
    const std::vector<double> extent = a[5].optional(&Value::reals).value_or(std::vector<double>());
    const auto spans = [&](int k) { return std::isnormal(extent[k + 1] - extent[k]); };
    if (!a[5].isNone() && !(extent.size() == 4 && spans(0) && spans(2)))
        throw InputError("an extent is two finite ranges", "Write extent=[left, right, bottom, top].");
    if (!a[6].isNone())
        currentPanel(drawing).equalUnits = a[6].choice({"auto", "equal"}) == 1;
    addMark(drawing,
            {.kind = Mark::Kind::Image,
             .values = image.toHost(),
             .colourMap = textOr(a[1]),
             .low = a[2].optional(&Value::real),
             .high = a[3].optional(&Value::real),
             .extent = extent,
             .firstRowBelow = a[4].choice({"upper", "lower"}) == 1},
            image);
    return {};
}

// The data are [x, y,] z [, levels].
Value contour(Drawing& drawing, const Values& a)
{
    const std::vector<Value>& items = a[0].list()->items;
    if (items.empty() || items.size() > 4)
        throw InputError("contour takes z, or x, y and z", "Write contour(x, y, z, levels=10).");
    const bool placed = items.size() > 2;
    const Array z = drawable(items[placed ? 2 : 0]);
    if (z.rank() != 2 || z.shape()[0] < 2 || z.shape()[1] < 2)
        throw InputError("the heights have the shape " + describe(z.shape()),
                         "Give a matrix of at least two rows and two columns.");
    const Array x = placed ? drawable(items[0]) : arange(z.shape()[1]);
    const Array y = placed ? drawable(items[1]) : arange(z.shape()[0]);
    Mark mark{.kind = Mark::Kind::Contours,
              .x = doublesOf(broadcastTo(x, z.shape())),
              .y = doublesOf(broadcastTo(y.rank() == 1 ? reshape(y, {y.size(), 1}) : y, z.shape())),
              .values = doublesOf(z),
              .label = textOr(a[6]),
              .colour = textOr(a[2]),
              .colourMap = textOr(a[3]),
              .line = lineNamed(a[4].text()),
              .width = a[5].optional(&Value::real).value_or(0)};
    const Value& levels = items.size() % 2 == 0 ? items.back() : a[1];
    if (!levels.isNone() && levels.array().rank() == 0)
        mark.levelCount = static_cast<int>(std::clamp<std::int64_t>(levels.integer(), 0, mostLevels + 1));
    else if (!levels.isNone())
        mark.levels = levels.reals();
    if (mark.levelCount < 1 || mark.levelCount > mostLevels || std::ssize(mark.levels) > mostLevels)
        throw LimitError(fmt::format("contours take from 1 to {} levels", mostLevels),
                         "Give another number.");
    addMark(drawing, std::move(mark), z);
    return {};
}

Value subplot(Drawing& drawing, const Values& a)
{
    const std::int64_t first = a[0].integer();
    const bool packed = a[1].isNone() && a[2].isNone(); // as in subplot(211)
    const std::int64_t rows = packed ? first / 100 : first;
    const std::int64_t columns = packed ? first / 10 % 10 : a[1].integer();
    const std::int64_t index = (packed ? first % 10 : a[2].integer()) - 1;
    if (std::min(rows, columns) < 1 || rows > mostPanels / columns || index < 0 || index >= rows * columns)
        throw InputError(fmt::format("there is no such cell in a grid of up to {} panels", mostPanels),
                         "Write subplot(rows, columns, index), with the index from 1.");

    // Panels of different grids may share a figure, as long as they do not overlap.
    const auto overlap = [](std::int64_t k, std::int64_t n, std::int64_t j, std::int64_t m) {
        return k * m < (j + 1) * n && j * n < (k + 1) * m;
    };
    for (drawing.current = 0; drawing.current < drawing.panels.size(); ++drawing.current) {
        const Panel& old = drawing.panels[drawing.current];
        if (old.rows == rows && old.columns == columns && old.index == index)
            return {};
        if (overlap(old.index / old.columns, old.rows, index / columns, rows) &&
            overlap(old.index % old.columns, old.columns, index % columns, columns))
            throw InputError("this panel would cover an earlier one",
                             "Call subplot before drawing, and keep to one grid.");
    }
    drawing.panels.push_back({static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(index)});
    return {};
}

// Two numbers, either of which may be None, or one pair.
template <PanelAxis Panel::*which>
Value setLimits(Drawing& drawing, const Values& a)
{
    Values ends = a;
    if (a[1].isNone() && a[0].list())
        ends = a[0].list()->items;
    else if (a[1].isNone() && !a[0].isNone() && a[0].array().rank() == 1)
        ends = Value(a[0].arrays()).list()->items;
    if (ends.size() != 2)
        throw InputError("limits are two numbers", "Write xlim(0, 1).");
    PanelAxis& axis = currentPanel(drawing).*which;
    axis.from = ends[0].isNone() ? axis.from : ends[0].real();
    axis.to = ends[1].isNone() ? axis.to : ends[1].real();
    if (!std::isfinite(axis.from.value_or(0) - axis.to.value_or(0)) || (axis.from && axis.from == axis.to))
        throw InputError("limits must be finite, and differ", "Give two other numbers.");
    return {};
}

template <PanelAxis Panel::*which>
Value setLabel(Drawing& drawing, const Values& a)
{
    (currentPanel(drawing).*which).label = a[0].text();
    return {};
}

Value setTitle(Drawing& drawing, const Values& a)
{
    currentPanel(drawing).title = a[0].text();
    return {};
}

Value setLegend(Drawing& drawing, const Values& a)
{
    a[0].choice({"best", "upper left", "upper right", "lower left", "lower right"});
    currentPanel(drawing).legend = a[0].text();
    return {};
}

Value setGrid(Drawing& drawing, const Values& a)
{
    currentPanel(drawing).grid = a[0].flag();
    return {};
}

Value setUnits(Drawing& drawing, const Values& a)
{
    currentPanel(drawing).equalUnits = a[0].choice({"auto", "equal"}) == 1;
    return {};
}

using Draw = Value (*)(Drawing&, const Values&);

const std::vector<std::pair<std::string, Draw>>& drawingTable()
{
    const auto curves = [](const std::string& name) {
        return name + "(*data, label=None, color|c=None, linestyle|ls=None, linewidth|lw=None, marker=None, "
                      "alpha=1)";
    };
    static const std::vector<std::pair<std::string, Draw>> table{
        {curves("plot"), plot},
        {curves("semilogx"), plotOnLogs<true, false>},
        {curves("semilogy"), plotOnLogs<false, true>},
        {curves("loglog"), plotOnLogs<true, true>},
        {"scatter(x, y, s=None, c|color=None, marker=None, cmap=None, vmin=None, vmax=None, alpha=1, "
         "label=None)",
         scatter},
        {"hist(x, bins=10, range=None, density=False, weights=None, color=None, alpha=1, label=None, "
         "log=False)",
         hist},
        {R"(imshow(x, cmap=None, vmin=None, vmax=None, origin="upper", extent=None, aspect=None))", imshow},
        {R"(contour(*data, levels=None, colors=None, cmap=None, linestyles="-", linewidths=None, label=None))",
         contour},
        {"subplot(rows, columns=None, index=None)", subplot},
        {"xlim(left=None, right=None)", setLimits<&Panel::x>},
        {"ylim(bottom=None, top=None)", setLimits<&Panel::y>},
        {"xlabel(text)", setLabel<&Panel::x>},
        {"ylabel(text)", setLabel<&Panel::y>},
        {"title(text)", setTitle},
        {R"(legend(loc="best"))", setLegend},
        {"grid(visible=True)", setGrid},
        {"axis(units)", setUnits}};
    return table;
}

std::string_view nameIn(const std::string& signature)
{
    return std::string_view(signature).substr(0, signature.find('('));
}

} // namespace

std::vector<Builtin> drawingBuiltins()
{
    std::vector<Builtin> table;
    for (const auto& entry : drawingTable())
        table.emplace_back(entry.first, [](const Values&) -> Value {
            throw InputError("only a script can draw", "Draw on the window's Arrays page.");
        });
    return table;
}

std::optional<Value> drawingFunction(const std::string& name, Drawing& drawing)
{
    for (const auto& entry : drawingTable())
        if (nameIn(entry.first) == name)
            return Value(Value::Function{name, [&drawing, name, draw = entry.second](const Arguments& given) {
                                             return draw(drawing, builtins().at(name).bind(given));
                                         }});
    return std::nullopt;
}

bool isDrawingFunction(const std::string& name)
{
    return std::ranges::any_of(drawingTable(),
                               [&](const auto& entry) { return nameIn(entry.first) == name; });
}

bool mentionsDrawing(std::string_view text)
{
    return std::ranges::any_of(drawingTable(), [&](const auto& entry) {
        return text.find(std::string(nameIn(entry.first)) + "(") != std::string_view::npos;
    });
}

} // namespace tessera::array
