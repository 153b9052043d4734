#pragma once

#include "core/device/host_routines.h"

namespace tessera {

/// The routines of a device with memory of its own, each done by the host between a download and an upload.
/// A back end overrides those that it has a library for.
class Handover : public Routines {
public:
    Handover(Queue& queue, int threads) : queue_(queue), threads_(threads) {}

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

protected:
    Queue& queue() const { return queue_; }

    /// Runs a back end's own routine after what is queued, waits for it even if it throws, and charges all
    /// its time as computing.
    Method onDevice(const char* library, const std::function<void()>& work);

private:
    class Trip;

    Queue& queue_;
    int threads_;
    std::optional<Workers> workers_; // started when first needed
    std::optional<HostRoutines> host_;
};

} // namespace tessera
