#pragma once

#include "core/device/routines.h"
#include "gpu/cuda/session.h"
#include <algorithm>

namespace tessera::cuda {

/// The dense Routines as calls to cuBLAS and cuSOLVER, which must be installed(). The work is queued on the
/// session's stream. Those that take `info` leave there a number for each matrix, which is 0 if all went
/// well.
class Dense {
public:
    explicit Dense(Session& session) : session_(session) {}

    /// Whether the libraries' 32-bit sizes can describe one such matrix.
    static bool fits(Matrices a);

    /// Whether gesvd's workspace does too. It counts a square U even for a thin one, and has given wrong
    /// values without a word from 19,000 columns on, where 6 n^2 overflows.
    static bool fitsSvd(Matrices a) { return a.rows <= 32'768 && a.columns <= 18'000; }

    /// Whether one call takes many matrices at once. It gives each a block, so it pays if they are small or
    /// many. Jacobi's SVD ends at 32, and his eigenvalues take too many sweeps far past that.
    static bool batches(Matrices a)
    {
        const std::int64_t order = std::max(a.rows, a.columns);
        return a.count > 1 && order <= 1024 && order <= 32 * a.count;
    }
    static bool batchesSolve(Matrices b)
    {
        return batches({b.type, b.count, b.rows, b.rows}) && b.columns <= mostInCall;
    }
    static bool batchesQr(Matrices a) { return batches(a) && a.rows * a.columns <= 512 * a.count + 1024; }
    static bool batchesSvd(Matrices a) { return a.count > 1 && a.rows <= 32; }
    static bool batchesEigh(Matrices a) { return batches(a) && a.rows <= 256; }

    void multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c);
    void lu(Matrices a, const Buffer& values, const Buffer& swaps, int* info);
    void solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values);
    void qr(Matrices a, const Buffer& values, const Buffer& q);
    void cholesky(Matrices a, const Buffer& values, int* info);
    void svd(Matrices a, const Buffer& values, const Buffer& singular,
             const std::optional<Routines::SingularVectors>& vectors, int* info);
    void eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors, int* info);

private:
    /// Matrices or right-hand sides. The libraries spread them over an axis of a grid, which ends at 65,535.
    static constexpr std::int64_t mostInCall = 32768;

    template <class Call>
    static void inParts(std::int64_t count, Call call);

    Session& session_;
};

} // namespace tessera::cuda
