#pragma once

#include "core/array/transforms/members.h"

/// Newton's method on numbers, with its steps halved until the next would be shorter. It is written once,
/// with arrays, and runs as a loop over arrays or, through terms, as one within a kernel.
namespace tessera::array {

/// f(x, captures) and its Jacobian in the vector x.
Arrays valueAndJacobian(const Recording& f, const Arrays& inputs);

/// The operands are the start and the captures. These give where the search ended, whether that is a root, as
/// 0 or 1, and the Jacobian there.
Arrays searchOnArrays(const Recording& f, const Arrays& operands);
std::vector<TermArray> searchOnTerms(const Recording& f, const std::vector<TermArray>& operands,
                                     TermWriter& writer);

} // namespace tessera::array
