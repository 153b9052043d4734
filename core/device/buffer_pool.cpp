#include "core/device/buffer_pool.h"

#include "core/base/error.h"

#include <algorithm>

namespace tessera {
namespace {

constexpr std::size_t slackBytes = 4 << 20;
constexpr std::size_t mostSpareBuffers = 128;

} // namespace

struct BufferPool::Loan {
    std::weak_ptr<BufferPool> pool;
    Buffer buffer;

    void operator()(void*) const
    {
        if (const auto living = pool.lock())
            living->giveBack(buffer);
    }
};

Buffer BufferPool::take(std::size_t bytes)
{
    const Buffer buffer = find(bytes);
    return {std::shared_ptr<void>(buffer.memory.get(), Loan{weak_from_this(), buffer}), bytes};
}

void BufferPool::release()
{
    const std::scoped_lock lock(mutex_);
    trim(0);
}

bool BufferPool::isSoleLoan(const Buffer& buffer)
{
    return buffer.memory.use_count() == 1 && std::get_deleter<Loan>(buffer.memory);
}

Buffer BufferPool::find(std::size_t bytes)
{
    const std::scoped_lock lock(mutex_);
    Buffer buffer;
    auto found = spare_.end();
    for (auto spare = spare_.begin();
         spare != spare_.end() && (found == spare_.end() || found->bytes > bytes); ++spare)
        if (spare->bytes >= bytes && spare->bytes <= 2 * bytes &&
            (found == spare_.end() || spare->bytes < found->bytes))
            found = spare;
    if (found != spare_.end()) {
        buffer = std::move(*found);
        spare_.erase(found);
        spareBytes_ -= buffer.bytes;
    } else {
        // Spare buffers add little to the most that was ever needed at once.
        const std::size_t needed = usedBytes_ + bytes;
        trim(std::max(peak_, needed) - needed + slackBytes);
        try {
            buffer = allocate_(bytes);
        } catch (const DeviceError&) {
            if (spare_.empty())
                throw;
            trim(0);
            buffer = allocate_(bytes);
        }
    }
    usedBytes_ += buffer.bytes;
    peak_ = std::max(peak_, usedBytes_);
    return buffer;
}

void BufferPool::giveBack(Buffer buffer)
{
    const std::scoped_lock lock(mutex_);
    usedBytes_ -= buffer.bytes;
    spareBytes_ += buffer.bytes;
    spare_.push_front(std::move(buffer));
    trim(mostSpareBytes_);
}

void BufferPool::trim(std::size_t bytes)
{
    for (; spareBytes_ > bytes || spare_.size() > mostSpareBuffers; spare_.pop_back())
        spareBytes_ -= spare_.back().bytes;
}

std::size_t BufferPool::peak() const
{
    const std::scoped_lock lock(mutex_);
    return peak_;
}

} // namespace tessera
