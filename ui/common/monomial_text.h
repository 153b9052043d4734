#pragma once

#include <QString>

/// The mathematics behind a column's name, such as c_2_1 or m_0_0_3, in plain Unicode.
namespace tessera::ui {

/// x²y for c_2_1, and 1 for c_0_0. Past three variables they are x₀, x₁ and so on. A derivative is ∂³/∂x²∂y,
/// and that of order zero is f. Empty for a name of another form.
QString monomialOf(const QString& column, bool derivative = false);

/// "c_2_1 (x²y)", for running text. The constant term, and a name of another form, stay as they are.
QString withMonomial(const QString& column, bool derivative = false);

/// x, y or z, or past three variables x₀, x₁ and so on.
QString variableText(int variable, int variables);

} // namespace tessera::ui
