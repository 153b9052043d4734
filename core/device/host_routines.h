#pragma once

#include "core/routines/fft.h"

#include <functional>

namespace tessera {

/// The routines on buffers in host memory. No result depends on the number of threads.
class HostRoutines : public Routines {
public:
    /// The time that the routines take is added to the queue's.
    HostRoutines(Queue& queue, Workers& workers) : queue_(queue), workers_(workers) {}

    Method sort(Lines lines, const Buffer& values) override;
    Method argsort(Lines lines, const Buffer& values, const Buffer& positions) override;
    Method scan(Scan scan, Lines lines, const Buffer& values) override;
    Method fft(Lines lines, bool inverse, const Buffer& values) override;
    Method multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c) override;
    Method lu(Matrices a, const Buffer& values, const Buffer& swaps) override;
    Method solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values) override;
    Method qr(Matrices a, const Buffer& values, const Buffer& q) override;
    Method cholesky(Matrices a, const Buffer& values, const Buffer& failed) override;
    Method svd(Matrices a, const Buffer& values, const Buffer& singular,
               const std::optional<SingularVectors>& vectors) override;
    Method eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors) override;

    /// Runs work that only the host does in this way, with what follows.
    Method own(const std::function<void()>& work);
    Workers& workers() { return workers_; }
    host::Fourier& fourier() { return fourier_; }

private:
    template <class Work>
    Method timed(const char* library, const Work& work);

    template <class Work>
    Method byLapack(Work work);
    template <class Work>
    Method forEachMatrix(Matrices a, Work work);

    Queue& queue_;
    Workers& workers_;
    host::Fourier fourier_;
};

} // namespace tessera
