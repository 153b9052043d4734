#pragma once

#include "core/device/device.h"

#include <deque>

namespace tessera::array {

/// Keeps buffers that have been dropped, for the next request of about their size. On the CPU, faulting in
/// fresh pages costs more than an exp, and a GPU waits for all its work to free one. Safe on any thread.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
public:
    explicit BufferPool(std::shared_ptr<Device> device) : device_(std::move(device)) {}

    /// The buffer may outlive the pool. Nothing may be running on it when its last copy goes.
    Buffer take(std::size_t bytes);

    /// Whether a pool has lent the buffer, and this is its only copy.
    static bool isSoleLoan(const Buffer& buffer);

    /// The most bytes that were in use at once.
    std::size_t peak() const;

private:
    struct Loan;

    Buffer find(std::size_t bytes);
    void giveBack(Buffer buffer);
    void trim(std::size_t bytes);

    std::shared_ptr<Device> device_;
    mutable std::mutex mutex_;
    std::deque<Buffer> spare_; // the newest first
    std::size_t spareBytes_ = 0;
    std::size_t usedBytes_ = 0;
    std::size_t peak_ = 0;
};

} // namespace tessera::array
