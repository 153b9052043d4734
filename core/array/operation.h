#pragma once

#include "core/array/emitter.h"

/// What the element-wise functions share.
namespace tessera::array {

using Arrays = std::vector<Array>;
using Formula = std::function<Element(Element, Element)>;

bool allWeak(const Arrays& arrays);
Shape commonShape(const Arrays& arrays);

/// Python's own bools count as integers, and NumPy's where logic has no meaning.
DType numberType(const Arrays& operands, bool hasLogic = false);

/// A number is converted on the host, so that the kernel sees only the type it works in.
Array asArgument(const Array& x, DType type);

/// Marks a new array as a plain number, or not, with a bound on its size.
Array weakIf(bool weak, Array x, double bound);

/// The formula gets one or two operands, converted to `type`.
Array apply(const Arrays& operands, DType type, DType result, Effort effort, Formula formula);

} // namespace tessera::array
