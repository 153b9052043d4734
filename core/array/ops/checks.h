#pragma once

#include "core/array/graph/array.h"

namespace tessera::array {

/// x itself, but throws InputError unless the condition holds throughout. If they are traced, that happens
/// when their values are there.
Array checked(const Array& x, const Array& condition, std::string cause, std::string remedy = {});

} // namespace tessera::array
