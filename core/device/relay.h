#pragma once

#include "core/device/routines.h"

namespace tessera {

/// Routines that other routines do, in another memory, between a copy there and a copy back.
class Relay : public Routines {
public:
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

private:
    class Trip;

    virtual Routines& routinesThere() = 0;
    virtual Buffer allocateThere(std::size_t bytes) = 0;

    /// These two leave no copy in flight. Each pair is a buffer of the caller's, and its copy there.
    virtual void send(const Buffer& here, std::size_t offset, const Buffer& there) = 0;
    virtual void fetch(std::span<const std::pair<Buffer, Buffer>> results, Method& method) = 0;
};

} // namespace tessera
