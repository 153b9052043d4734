#pragma once

#include "core/array/ops/assembly.h"

/// Filters for pictures and other grids. They work along every axis, except the colours of a picture: the
/// last of three axes, of length 3 or 4, in an array that was made from a colour PNG or by picture(). Unless
/// they say otherwise, the array is mirrored at its edges.
namespace tessera::array {

/// The same elements as a colour picture, of shape (height, width, 3 or 4), or as a batch of such. A grey
/// one, of shape (height, width), stays as it is.
Array picture(const Array& x);

/// There is one `sigma`, or one for each of the first axes. The weights go `reach` of them each way.
/// `fill` lies outside if the mode is Constant.
Array gaussianFilter(const Array& x, const std::vector<double>& sigma, Padding mode = Padding::Symmetric,
                     double fill = 0, double reach = 4);

/// Of an even count, the upper of the middle two. A NaN in the window gives NaN.
Array medianFilter(const Array& x, Shape size, Padding mode = Padding::Symmetric, double fill = 0);

/// The least, or the greatest, under the elements of a footprint that are not zero. The outside is ignored.
Array erode(const Array& x, const Array& footprint);
Array dilate(const Array& x, const Array& footprint);

/// The difference [-1, 0, 1] along one axis, smoothed by [1, 2, 1] along the others. -1 is the last axis
/// that does not hold colours.
Array sobel(const Array& x, std::int64_t axis = -1, Padding mode = Padding::Symmetric, double fill = 0);

/// Luminance by the weights of ITU-R BT.709. A grey picture stays as it is.
Array rgb2gray(const Array& x);

/// det M - k trace(M)^2, where M holds the smoothed products of the Sobel derivatives.
Array harris(const Array& x, double k = 0.05, double sigma = 1);

/// The (row, column) of each peak of that response which passes `threshold` times the highest.
Array harrisCorners(const Array& x, double threshold = 0.1, std::int64_t radius = 2);

/// The correlation coefficient at each place where the pattern lies within x; 0 where either is flat.
Array matchTemplate(const Array& x, const Array& pattern);

} // namespace tessera::array
