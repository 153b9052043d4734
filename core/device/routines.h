#pragma once

#include "core/base/host_array.h"
#include "core/device/device.h"

#include <optional>

namespace tessera {

/// `count` lines of `length` elements, one after another in a buffer.
struct Lines {
    DType type;
    std::int64_t count;
    std::int64_t length;
};

/// `count` column-major matrices of a real or complex type, one after another in a buffer.
struct Matrices {
    DType type;
    std::int64_t count;
    std::int64_t rows;
    std::int64_t columns;
};

/// How the matrices of a product's factor lie in their buffer, in elements.
struct Placement {
    std::int64_t first = 0;
    std::int64_t stride = 0; // from one column to the next
    std::int64_t apart = 0;  // from one matrix to the next
    bool flipped = false;    // it is stored row by row, and the stride is that of its rows
};

/// C = A B for each of `result.count` products, where A has `inner` columns.
struct Product {
    Matrices result;
    std::int64_t inner;
    bool oneA = false; // all the products share one A
    bool oneB = false;
    // For factors that lie within larger arrays.
    std::optional<Placement> placeOfA{};
    std::optional<Placement> placeOfB{};
};

enum class Scan { Sum, Product };

/// Who did the work.
struct Method {
    std::string library;
    bool handedToHost = false; // by a device that lacks the routine, which costs a copy each way
};

/// The sorts and scans among the Routines.
class LineRoutines {
public:
    virtual ~LineRoutines() = default;

    /// Rising, with NaN last. For i32, i64, f32 and f64.
    virtual Method sort(Lines lines, const Buffer& values) = 0;

    /// The i64 positions that sort each line. Equal values keep their order; 0 equals -0, and NaN NaN.
    virtual Method argsort(Lines lines, const Buffer& values, const Buffer& positions) = 0;

    /// Inclusive, in place. For i64, which wraps around, and for reals. Only the host goes in order.
    virtual Method scan(Scan scan, Lines lines, const Buffer& values) = 0;
};

/// The work that kernels cannot do, because its items wait for each other. It takes its turn in the queue,
/// and throws DeviceError if it fails. No size is 0, and no two buffers of a call are the same.
class Routines : public LineRoutines {
public:
    /// Complex, of any length, in place, and unscaled in both directions.
    virtual Method fft(Lines lines, bool inverse, const Buffer& values) = 0;

    virtual Method multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c) = 0;

    /// As LAPACK's getrf, for square matrices: L and U replace A, and the i32 `swaps` say, counting from 1,
    /// which row changed places with each. A singular matrix is no error.
    virtual Method lu(Matrices a, const Buffer& values, const Buffer& swaps) = 0;

    /// As getrs: X replaces B in A X = B, given lu()'s results for `b.count` matrices.
    virtual Method solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values) = 0;

    /// With k = min(rows, columns): Q is rows by k, and R replaces the upper triangle of A's first k rows.
    virtual Method qr(Matrices a, const Buffer& values, const Buffer& q) = 0;

    /// L replaces the lower triangle, the only part read; the rest may be overwritten. The i32 `failed` is
    /// not 0 for each matrix that is not positive definite.
    virtual Method cholesky(Matrices a, const Buffer& values, const Buffer& failed) = 0;

    struct SingularVectors {
        Buffer u;        // rows by columns
        Buffer vAdjoint; // columns by columns
    };

    /// For finite matrices with rows >= columns, which are overwritten. The real `singular` values fall.
    virtual Method svd(Matrices a, const Buffer& values, const Buffer& singular,
                       const std::optional<SingularVectors>& vectors) = 0;

    /// For finite Hermitian matrices, of which the lower triangle is read. The real `eigenvalues` rise.
    /// The matrices are overwritten: with an eigenvector in each column, if `vectors`.
    virtual Method eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors) = 0;
};

} // namespace tessera
