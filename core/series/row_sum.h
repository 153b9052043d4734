#pragma once

#include "core/series/pipeline.h"

namespace tessera::series {

/// Adds up rows in their order, and keeps each rounding error (Knuth's two-sum).
class RowSum {
public:
    explicit RowSum(std::size_t width) : sums_(width), roundings_(width) {}

    void add(const double* rows, std::size_t count);
    void add(const float* rows, std::size_t count);

    std::size_t width() const { return sums_.size(); }
    double operator[](std::size_t column) const;

private:
    template <class Real>
    void addRows(const Real* rows, std::size_t count);

    std::vector<double> sums_;
    std::vector<double> roundings_; // what the sums have lost
};

/// Adds each row of a chunk to the sum of its group, whether or not the device has condensed them.
void addChunk(std::span<RowSum> sums, const Chunk& chunk, Type real, const Wanted& wanted);

} // namespace tessera::series
