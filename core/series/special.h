#pragma once

#include <cstdint>

namespace tessera::series {

/// The special functions, of which kernels know every Taylor coefficient. Others are such coefficients, as
/// digamma is coefficient 1 of LogGamma.
enum class Special : std::uint8_t { Erfc, Erfcx, Erfinv, LogGamma, Gamma, Sinc, J0, I0 };

} // namespace tessera::series
