#pragma once

#include "core/array/graph/array.h"

#include <cstdint>
#include <optional>

/// The colours and the contrast of pictures.
namespace tessera::array {

/// From red, green and blue along an axis to hue, saturation and value, and back. A hue is a fraction of a
/// turn from red, and that of grey is 0.
Array rgb2hsv(const Array& x, std::int64_t channelAxis = -1);
Array hsv2rgb(const Array& x, std::int64_t channelAxis = -1);

/// Replaces each element by the fraction of the elements, or of those under the mask, that are no brighter.
/// For reals that is linear between the centres of the bins; integers have a bin each.
Array equalizeHist(const Array& x, std::int64_t bins = 256, const std::optional<Array>& mask = {});

} // namespace tessera::array
