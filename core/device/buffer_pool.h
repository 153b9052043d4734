#pragma once

#include "core/device/device.h"

#include <deque>

namespace tessera {

/// Keeps buffers that have been dropped, for the next request of about their size. On the CPU, faulting in
/// fresh pages costs more than an exp, and a GPU waits for all its work to free one. Safe on any thread.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
public:
    /// Up to `spareBytes` are kept.
    BufferPool(std::function<Buffer(std::size_t bytes)> allocate, std::size_t spareBytes)
        : allocate_(std::move(allocate)), mostSpareBytes_(spareBytes)
    {
    }

    /// The buffer may outlive the pool. Nothing may be running on it when its last copy goes.
    Buffer take(std::size_t bytes);

    /// Frees all that is not in use.
    void release();

    /// Whether a pool has lent the buffer, and this is its only copy.
    static bool isSoleLoan(const Buffer& buffer);

    /// The most bytes that were in use at once.
    std::size_t peak() const;

private:
    struct Loan;

    Buffer find(std::size_t bytes);
    void giveBack(Buffer buffer);
    void trim(std::size_t bytes);

    std::function<Buffer(std::size_t)> allocate_;
    std::size_t mostSpareBytes_;
    mutable std::mutex mutex_;
    std::deque<Buffer> spare_; // the newest first
    std::size_t spareBytes_ = 0;
    std::size_t usedBytes_ = 0;
    std::size_t peak_ = 0;
};

} // namespace tessera
