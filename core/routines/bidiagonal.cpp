#include "core/routines/bidiagonal.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tessera::host {
namespace {

// Takes (x, y) to (length, 0).
struct Rotation {
    Rotation(double x, double y)
        : length(std::hypot(x, y)), c(length == 0 ? 1 : x / length), s(length == 0 ? 0 : y / length)
    {
    }

    void apply(double& x, double& y) const
    {
        const double first = c * x + s * y;
        y = c * y - s * x;
        x = first;
    }

    double length;
    double c;
    double s;
};

struct Bidiagonal {
    void turnColumns(double* matrix, std::size_t i, std::size_t j, Rotation rotation) const
    {
        if (matrix)
            for (std::size_t row = 0, n = d.size(); row < n; ++row)
                rotation.apply(matrix[i * n + row], matrix[j * n + row]);
    }

    // With d[k] = 0, rotations from the left push e[k] along its row and out of the block.
    void clearRow(std::size_t k, std::size_t last) const
    {
        double stray = e[k];
        d[k] = e[k] = 0;
        for (std::size_t j = k + 1; j <= last; ++j) {
            const Rotation rotation(d[j], stray);
            d[j] = rotation.length;
            turnColumns(u, j, k, rotation);
            stray = 0;
            if (j < last)
                rotation.apply(e[j], stray);
        }
    }

    // The eigenvalue of the last 2 by 2 of B^T B that is nearer to its corner.
    double shift(std::size_t first, std::size_t last) const
    {
        const double before = last - 1 > first ? e[last - 2] : 0;
        const double corner = d[last] * d[last] + e[last - 1] * e[last - 1];
        const double half = (d[last - 1] * d[last - 1] + before * before - corner) / 2;
        const double off = d[last - 1] * e[last - 1];
        return corner - off * off / (half + std::copysign(std::hypot(half, off), half));
    }

    // One shifted QR step on B^T B, done on B by chasing a bulge down the block.
    void sweep(std::size_t first, std::size_t last) const
    {
        double lead = d[first] * d[first] - shift(first, last);
        double bulge = d[first] * e[first];
        for (std::size_t k = first; k < last; ++k) {
            const Rotation right(lead, bulge);
            if (k > first)
                e[k - 1] = right.length;
            bulge = 0;
            right.apply(d[k], e[k]);
            right.apply(bulge, d[k + 1]);
            turnColumns(v, k, k + 1, right);

            const Rotation left(d[k], bulge);
            d[k] = left.length;
            bulge = 0;
            left.apply(e[k], d[k + 1]);
            if (k + 1 < last)
                left.apply(bulge, e[k + 1]);
            turnColumns(u, k, k + 1, left);
            lead = e[k];
        }
    }

    std::span<double> d;
    std::span<double> e;
    double* u;
    double* v;
};

} // namespace

bool diagonalise(std::span<double> diagonal, std::span<double> above, double* u, double* v)
{
    double largest = 0;
    for (const std::span<double> part : {diagonal, above})
        for (const double entry : part) {
            if (!std::isfinite(entry))
                return false;
            largest = std::max(largest, std::abs(entry));
        }
    const auto negligible = [&](double entry) {
        return std::abs(entry) <= largest * std::numeric_limits<double>::epsilon();
    };

    const Bidiagonal b{diagonal, above, u, v};
    std::size_t stepsLeft = 60 * diagonal.size(); // two or three for each value are usual
    for (std::size_t last = diagonal.size() - 1; last > 0;) {
        std::size_t first = last;
        while (first > 0 && !negligible(above[first - 1]))
            --first;
        if (first > 0)
            above[first - 1] = 0;
        if (first == last) {
            --last;
            continue;
        }
        if (stepsLeft-- == 0)
            return false;
        const std::size_t zero =
            std::find_if(&diagonal[first], &diagonal[last], negligible) - diagonal.data();
        if (zero < last)
            b.clearRow(zero, last);
        else
            b.sweep(first, last);
    }
    return true;
}

} // namespace tessera::host
