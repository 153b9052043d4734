#include "ui/pages/functions/function_maths.h"

#include <QStringList>

#include <cmath>
#include <numbers>

namespace tessera::ui {
namespace {

using Formula = lang::Expression;

struct NoTexForm {};

// How tightly a piece holds together.
enum Binding { AsSum, AsProduct, AsPower, AsAtom };

struct TexPiece {
    QString text;
    Binding binding = AsAtom;

    QString within(Binding needed) const { return binding < needed ? "\\left(" + text + "\\right)" : text; }
};

TexPiece texOf(const Formula& e);

QString decimalInTex(double x, int digits)
{
    QString text = QString::number(x, 'g', digits);
    if (!text.contains(u'e'))
        return text;
    const QString power = QStringLiteral("10^{%1}").arg(text.section(u'e', 1).toInt());
    return text.startsWith("1e") ? power : text.section(u'e', 0, 0) + "\\times " + power;
}

TexPiece callInTex(const Formula& e)
{
    if (e.children[0].kind != Formula::Kind::Name)
        throw NoTexForm();
    const std::string& name = e.children[0].text;
    QStringList arguments;
    for (std::size_t k = 1; k < e.children.size(); ++k)
        arguments.append(texOf(e.children[k]).text);
    const QString inside = arguments.join(", ");
    if (name == "sqrt")
        return {"\\sqrt{" + inside + "}"};
    if (name == "abs")
        return {"\\left|" + inside + "\\right|"};
    if (name == "exp")
        return {"e^{" + inside + "}", AsPower};
    const QString head = name == "gamma"    ? "\\Gamma"
                         : name.size() == 1 ? QString::fromStdString(name)
                                            : "\\operatorname{" + QString::fromStdString(name) + "}";
    return {"{" + head + "}\\left(" + inside + "\\right)"};
}

TexPiece joinedInTex(const TexPiece& left, lang::Operator sign, const TexPiece& right)
{
    using enum lang::Operator;
    const QString factor = right.within(AsProduct);
    const bool needsDot = factor[0].isDigit() || factor.startsWith("\\frac");
    switch (sign) {
    case Add: return {left.text + " + " + (right.text.startsWith(u'-') ? factor : right.text), AsSum};
    case Subtract: return {left.text + " - " + factor, AsSum};
    case Multiply: return {left.within(AsProduct) + (needsDot ? "\\cdot " : "\\,") + factor, AsProduct};
    case Divide: return {"\\frac{" + left.text + "}{" + right.text + "}", AsProduct};
    case Power: return {"{" + left.within(AsAtom) + "}^{" + right.text + "}", AsPower};
    default: throw NoTexForm();
    }
}

TexPiece texOf(const Formula& e)
{
    using enum Formula::Kind;
    if (e.kind == Number && !e.number.imaginary) {
        const QString text = decimalInTex(e.number.value, 15);
        return {text, text.contains(u'^') ? AsProduct : AsAtom};
    }
    if (e.kind == Name)
        return {nameInTex(e.text)};
    if (e.kind == Call)
        return callInTex(e);
    if (e.kind == Unary && e.operators[0] == lang::Operator::Negate)
        return {"-" + texOf(e.children[0]).within(AsProduct), AsSum};
    if (e.kind != Chain)
        throw NoTexForm();
    TexPiece piece = texOf(e.children[0]);
    for (std::size_t k = 1; k < e.children.size(); ++k)
        piece = joinedInTex(piece, e.operators[k - 1], texOf(e.children[k]));
    return piece;
}

// A positive number as a numerator over a denominator, which is empty for 1.
struct Ratio {
    QString above;
    QString below{};
    bool exact = true;
};

// The bound on the two whole numbers keeps the chance of a false fraction near a millionth.
Ratio ratioOf(double x)
{
    const auto matches = [x](double guess) { return std::fabs(guess - x) <= 1e-14 * x; };
    const auto whole = [](double n) { return QString::number(n, 'f', 0); };
    constexpr int firstFactorial = 8; // that is shorter as such
    double factorial = 5040;
    for (int k = firstFactorial; k <= 40; ++k)
        if (factorial *= k; matches(1 / factorial))
            return {"1", QStringLiteral("%1!").arg(k)};
    // The convergents p / q of the continued fraction.
    std::array<double, 2> p{0, 1};
    std::array<double, 2> q{1, 0};
    double rest = x;
    while (std::isfinite(rest)) {
        p = {p[1], std::floor(rest) * p[1] + p[0]};
        q = {q[1], std::floor(rest) * q[1] + q[0]};
        if (std::max(p[1], 1.0) * q[1] > 2e7)
            break;
        if (matches(p[1] / q[1]))
            return {whole(p[1]), q[1] == 1 ? QString() : whole(q[1])};
        rest = 1 / (rest - std::floor(rest));
    }
    return {decimalInTex(x, 5), {}, false};
}

// Such as "x", "(x - 1.5)" or "(x + \pi/2)".
QString offsetInTex(const std::string& variable, double at)
{
    if (at == 0)
        return nameInTex(variable);
    const Ratio turns = ratioOf(std::fabs(at) / std::numbers::pi);
    const QString size = turns.exact && turns.above.size() < 3 && turns.below.size() < 3
                             ? (turns.above == "1" ? "" : turns.above) + "\\pi" +
                                   (turns.below.isEmpty() ? "" : "/" + turns.below)
                             : decimalInTex(std::fabs(at), 6);
    return "(" + nameInTex(variable) + (at < 0 ? " + " : " - ") + size + ")";
}

QString termInTex(double size, const QString& monomial)
{
    const Ratio ratio = ratioOf(size);
    const QString above = monomial.isEmpty()                  ? ratio.above
                          : ratio.exact && ratio.above == "1" ? monomial
                                                              : ratio.above + "\\," + monomial;
    return ratio.below.isEmpty() ? above : "\\dfrac{" + above + "}{" + ratio.below + "}";
}

} // namespace

QString nameInTex(const std::string& name)
{
    const std::size_t split = std::min(name.find_first_of("_0123456789"), name.size());
    const std::string stem = name.substr(0, split);
    if (stem.size() != 1 && !taylor::isGreekName(stem))
        return "\\text{" + QString::fromStdString(name) + "}";
    const QString index = QString::fromStdString(name.substr(split)).remove(u'_');
    return (stem.size() > 1 ? "{\\" + QString::fromStdString(stem) + "}" : QString::fromStdString(stem)) +
           (index.isEmpty() ? "" : "_{" + index + "}");
}

QString functionLabel(const taylor::FunctionList& list, std::size_t index)
{
    const taylor::FunctionList::Function& function = list.functions()[index];
    QStringList variables;
    for (const std::string& variable : function.variables)
        variables.append(nameInTex(variable));
    const QString head =
        function.name.empty() ? "" : nameInTex(function.name) + "(" + variables.join(", ") + ") = ";
    try {
        return "$" + head + texOf(function.body).text + "$";
    } catch (const NoTexForm&) {
        return QString::fromStdString(std::string(list.source().slice(function.span))).replace("$", "\\$");
    }
}

QString polynomialText(const taylor::LocalSeries& series, int order,
                       const std::vector<std::string>& variables)
{
    const auto power = [&](std::size_t axis, int exponent) {
        return exponent == 0 ? QString()
                             : offsetInTex(variables[axis], series.point[axis]) +
                                   (exponent > 1 ? QStringLiteral("^{%1}").arg(exponent) : "");
    };
    QStringList terms;
    for (std::size_t k = 0; k < series.countUpTo(order); ++k) {
        const double coefficient = series.coefficients[k];
        if (coefficient == 0 || series.isRoundingNoise(k))
            continue;
        const auto [i, j] = series.powers(k);
        const QString sign = terms.isEmpty()   ? (coefficient < 0 ? "-" : "")
                             : coefficient < 0 ? "-\\;"
                                               : "+\\;";
        terms.append("$" + sign + termInTex(std::fabs(coefficient), power(0, i) + power(1, j)) + "$");
    }
    const QString arguments =
        nameInTex(variables[0]) + (series.point.size() == 2 ? ", " + nameInTex(variables[1]) : "");
    return QStringLiteral("$T_{%1}(%2) =$ ").arg(order).arg(arguments) +
           (terms.isEmpty() ? "$0$" : terms.join(u' '));
}

} // namespace tessera::ui
