#include "ui/common/monomial_text.h"

#include <QStringList>

namespace tessera::ui {
namespace {

QString inOtherDigits(int number, QStringView digits)
{
    QString text = QString::number(number);
    for (QChar& digit : text)
        digit = digits[digit.digitValue()];
    return text;
}

QString powerSuffix(int power)
{
    return power == 1 ? QString() : inOtherDigits(power, u"⁰¹²³⁴⁵⁶⁷⁸⁹");
}

} // namespace

QString variableText(int variable, int variables)
{
    return variables <= 3 ? QString(QChar("xyz"[variable])) : "x" + inOtherDigits(variable, u"₀₁₂₃₄₅₆₇₈₉");
}

QString monomialOf(const QString& column, bool derivative)
{
    if (!column.startsWith("c_") && !column.startsWith("m_"))
        return {};
    const QStringList powers = column.mid(2).split(u'_');
    const auto variables = static_cast<int>(powers.size());
    QString factors;
    int degree = 0;
    for (int variable = 0; variable < variables; ++variable) {
        bool whole = false;
        const int power = powers[variable].toUShort(&whole);
        if (!whole)
            return {};
        if (power > 0)
            factors += (derivative ? "∂" : "") + variableText(variable, variables) + powerSuffix(power);
        degree += power;
    }
    if (degree == 0)
        return derivative ? "f" : "1";
    return derivative ? "∂" + powerSuffix(degree) + "/" + factors : factors;
}

QString withMonomial(const QString& column, bool derivative)
{
    const QString plain = monomialOf(column);
    return plain.isEmpty() || plain == "1" ? column : column + " (" + monomialOf(column, derivative) + ")";
}

} // namespace tessera::ui
