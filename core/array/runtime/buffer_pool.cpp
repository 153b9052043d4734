#include "core/array/runtime/buffer_pool.h"

#include "core/base/error.h"

#include <algorithm>

namespace tessera::array {
namespace {

constexpr std::size_t mostSpareBytes = 1 << 30;
constexpr std::size_t mostSpareBuffers = 128;

} // namespace

Buffer BufferPool::take(std::size_t bytes)
{
    const Buffer buffer = find(bytes);
    const auto release = [pool = weak_from_this(), buffer](void*) {
        if (const auto living = pool.lock())
            living->giveBack(buffer);
    };
    return {std::shared_ptr<void>(buffer.memory.get(), release), bytes};
}

Buffer BufferPool::find(std::size_t bytes)
{
    const std::scoped_lock lock(mutex_);
    Buffer buffer;
    const auto found =
        std::find_if(spare_.begin(), spare_.end(), [&](const Buffer& b) { return b.bytes == bytes; });
    if (found != spare_.end()) {
        buffer = std::move(*found);
        spare_.erase(found);
        spareBytes_ -= bytes;
    } else {
        trim(mostSpareBytes - std::min(bytes, mostSpareBytes));
        try {
            buffer = device_->allocate(bytes);
        } catch (const DeviceError&) {
            if (spare_.empty())
                throw;
            trim(0);
            buffer = device_->allocate(bytes);
        }
    }
    usedBytes_ += bytes;
    peak_ = std::max(peak_, usedBytes_);
    return buffer;
}

void BufferPool::giveBack(Buffer buffer)
{
    const std::scoped_lock lock(mutex_);
    usedBytes_ -= buffer.bytes;
    spareBytes_ += buffer.bytes;
    spare_.push_front(std::move(buffer));
    trim(mostSpareBytes);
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

} // namespace tessera::array
