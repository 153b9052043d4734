#include "core/device/handover.h"

#include "core/base/error.h"

#include <cstring>

namespace tessera {

Method Handover::onDevice(const char* library, const std::function<void()>& work)
{
    queue_.timeAsOne(work);
    return {library};
}

Routines& Handover::routinesThere()
{
    return host_ ? *host_ : host_.emplace(queue_, workers_.emplace(threads_));
}

Buffer Handover::allocateThere(std::size_t bytes)
{
    if (bytes > (64 << 20) && bytes > availableMemory())
        throw DeviceError("the host has too little memory for a routine that the device hands to it",
                          "Use smaller arrays.");
    return {allocateHostMemory(bytes), bytes};
}

void Handover::send(const Buffer& here, std::size_t offset, const Buffer& there)
{
    queue_.download(there.memory.get(), here, there.bytes, offset);
    queue_.wait();
}

void Handover::fetch(std::span<const std::pair<Buffer, Buffer>> results, Method& method)
{
    for (const auto& [buffer, copy] : results) {
        queue_.upload(buffer, copy.memory.get(), copy.bytes);
        queue_.wait();
    }
    method.handedToHost = true;
}

void Errand::send(const Buffer& here, std::size_t offset, const Buffer& there)
{
    queue_->upload(there, static_cast<const char*>(here.memory.get()) + offset, there.bytes);
    queue_->wait();
}

void Errand::fetch(std::span<const std::pair<Buffer, Buffer>> results, Method&)
{
    fetchAll(*queue_, results);
}

void fetchAll(Queue& queue, std::span<const std::pair<Buffer, Buffer>> results)
{
    std::vector<std::shared_ptr<void>> arrived;
    for (const auto& [own, copy] : results) {
        queue.download(arrived.emplace_back(allocateHostMemory(copy.bytes)).get(), copy, copy.bytes);
        queue.wait();
    }
    for (std::size_t k = 0; k < results.size(); ++k)
        std::memcpy(results[k].first.memory.get(), arrived[k].get(), results[k].second.bytes);
}

} // namespace tessera
