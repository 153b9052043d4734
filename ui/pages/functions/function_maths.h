#pragma once

#include "core/taylor/graphs.h"

#include <QString>

/// Functions and series in TeX's notation, for Typeset.
namespace tessera::ui {

/// Such as "$f(x) = \frac{1}{1 + x^{2}}$". A formula that has no such form is given as it was typed.
QString functionLabel(const taylor::FunctionList& list, std::size_t index);

/// Such as "x" or "\omega_{0}".
QString nameInTex(const std::string& name);

/// The partial sum, with each term between signs of its own, so that a line can end after any. A coefficient
/// is a fraction if it is one to 14 digits, and else has 5 digits.
QString polynomialText(const taylor::LocalSeries& series, int order,
                       const std::vector<std::string>& variables);

} // namespace tessera::ui
