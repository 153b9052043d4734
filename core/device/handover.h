#pragma once

#include "core/device/host_routines.h"
#include "core/device/relay.h"

namespace tessera {

/// The routines of a device with memory of its own, each done by the host between a download and an upload.
/// A back end overrides those that it has a library for.
class Handover : public Relay {
public:
    Handover(Queue& queue, int threads) : queue_(queue), threads_(threads) {}

protected:
    Queue& queue() const { return queue_; }

    /// Runs a back end's own routine as Queue::timeAsOne() does.
    Method onDevice(const char* library, const std::function<void()>& work);

private:
    Routines& routinesThere() override;
    Buffer allocateThere(std::size_t bytes) override;
    void send(const Buffer& here, std::size_t offset, const Buffer& there) override;
    void fetch(std::span<const std::pair<Buffer, Buffer>> results, Method& method) override;

    Queue& queue_;
    int threads_;
    std::optional<Workers> workers_; // started when first needed
    std::optional<HostRoutines> host_;
};

/// The other way round: the routines of the host, done by a GPU. One that fails changes none of its buffers.
class Errand : public Relay {
public:
    Errand(Device& gpu, int threads) : gpu_(gpu), queue_(gpu.createQueue(threads)) {}

private:
    Routines& routinesThere() override { return queue_->routines(); }
    Buffer allocateThere(std::size_t bytes) override { return buffers_.emplace_back(gpu_.lend(bytes)); }
    void send(const Buffer& here, std::size_t offset, const Buffer& there) override;
    void fetch(std::span<const std::pair<Buffer, Buffer>> results, Method& method) override;

    Device& gpu_;
    std::vector<Buffer> buffers_;
    std::unique_ptr<Queue> queue_; // last, so that it stops before the memory goes
};

/// Copies buffers of a GPU over those of the host that they are paired with: all of them, or none if it
/// fails.
void fetchAll(Queue& queue, std::span<const std::pair<Buffer, Buffer>> results);

} // namespace tessera
