#include "ui/common/number_text.h"

#include "core/base/text.h"
#include "core/base/timings.h"
#include "core/lang/parser.h"
#include "core/script/script.h"

#include <cmath>

namespace tessera::ui {
namespace {

constexpr const char* numberRemedy = "Write a number, or an expression such as 2*pi or sqrt(2)/2.";

// Only arithmetic and functions of numbers pass, since a loop or an array could keep the window waiting.
void requireConstantExpression(const lang::Expression& e)
{
    using Kind = lang::Expression::Kind;
    static const QStringList known =
        QStringLiteral("pi e abs sqrt cbrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 "
                       "arcsin arccos arctan arctan2 sinh cosh tanh asinh acosh atanh arcsinh arccosh "
                       "arctanh hypot floor ceil round min max erf gamma radians degrees")
            .split(u' ');
    if (e.kind == Kind::Name && !known.contains(QString::fromStdString(e.text)))
        throw InputError(quote(e.text) + " is no constant or function of numbers");
    if (e.number.imaginary)
        throw InputError("it is not real");
    if (e.kind != Kind::Number && e.kind != Kind::Name && e.kind != Kind::Unary && e.kind != Kind::Chain &&
        e.kind != Kind::Call)
        throw InputError("it is more than arithmetic");
    std::ranges::for_each(e.children, requireConstantExpression);
}

double valueOfConstantExpression(const std::string& text)
{
    constexpr double mostSeconds = 1;
    const lang::Block block = lang::parse({text});
    if (block.size() != 1 || block[0].kind != lang::Statement::Kind::Evaluate)
        throw InputError("it is not one expression");
    requireConstantExpression(block[0].value);

    // A registry of its own waits for no driver that another thread is loading.
    DeviceRegistry interpreter{std::filesystem::path()};
    const Stopwatch watch;
    const array::Script script{.source = {"float(" + text + "\n)"}, .device = "reference", .threads = 1};
    return array::run(script, interpreter, {[&] { return watch.seconds() > mostSeconds; }, {}})
        .value.at(0)
        .real();
}

} // namespace

double numberFrom(const QString& text)
{
    const std::string typed = text.trimmed().toStdString();
    if (typed.empty())
        throw InputError("a number is missing", numberRemedy);
    std::optional<double> x = parseNumber(typed);
    try {
        if (!x)
            x = valueOfConstantExpression(typed);
    } catch (const Error& error) {
        throw InputError(quote(typed) + " is not a finite number: " + error.cause(), numberRemedy);
    }
    if (!std::isfinite(*x))
        throw InputError(quote(typed) + " is not a finite number", numberRemedy);
    return *x;
}

QStringList itemsBetweenCommas(const QString& text)
{
    if (text.trimmed().isEmpty())
        return {};
    QStringList items;
    qsizetype start = 0;
    int depth = 0;
    for (qsizetype k = 0; k < text.size(); ++k) {
        if (text[k] == u'(' || text[k] == u'[') {
            ++depth;
        } else if (text[k] == u')' || text[k] == u']') {
            --depth;
        } else if (text[k] == u',' && depth <= 0) {
            items.append(text.mid(start, k - start).trimmed());
            start = k + 1;
        }
    }
    return items << text.mid(start).trimmed();
}

std::vector<double> numbersFrom(const QString& text)
{
    std::vector<double> numbers;
    for (const QString& item : itemsBetweenCommas(text))
        numbers.push_back(numberFrom(item));
    return numbers;
}

} // namespace tessera::ui
