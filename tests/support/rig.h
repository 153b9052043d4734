#pragma once

#include "tests/support/plain_matrix.h"
#include "tests/support/support.h"

namespace tessera::test {

/// A queue, and ways to fill and read its device's buffers.
class Rig {
public:
    explicit Rig(const std::string& name = currentDevice(), int threads = 0,
                 DeviceRegistry& registry = devices())
        : device_(registry.open(name == "thrust" ? "reference" : name)),
          queue_(device_->createQueue(threads)),
          thrust_(name == "thrust" ? registry.hostThrust(threads) : nullptr)
    {
    }

    Queue& queue() { return *queue_; }
    Routines* operator->() { return &queue_->routines(); }
    LineRoutines& lines() { return thrust_ ? *thrust_ : queue_->routines(); }

    template <class T>
    Buffer put(const std::vector<T>& values)
    {
        Buffer buffer = device_->allocate(values.size() * sizeof(T));
        queue_->upload(buffer, values.data(), buffer.bytes);
        queue_->wait();
        return kept_.emplace_back(buffer);
    }

    template <class T>
    std::vector<T> get(const Buffer& buffer)
    {
        std::vector<T> values(buffer.bytes / sizeof(T));
        queue_->download(values.data(), buffer, buffer.bytes);
        queue_->wait();
        return values;
    }

    Buffer put(DType type, const plain::Batch& batch)
    {
        return withRealType(partOf(type), [&]<class Real>(Real) {
            std::vector<Real> parts;
            for (const plain::Matrix& matrix : batch)
                for (const plain::Complex& entry : matrix.entries) {
                    parts.push_back(static_cast<Real>(entry.real()));
                    if (isComplex(type))
                        parts.push_back(static_cast<Real>(entry.imag()));
                }
            return put(parts);
        });
    }

    plain::Batch get(Matrices shape, const Buffer& buffer)
    {
        return withRealType(partOf(shape.type), [&]<class Real>(Real) {
            const std::vector<Real> parts = get<Real>(buffer);
            auto next = parts.begin();
            plain::Batch batch(shape.count);
            for (plain::Matrix& matrix : batch)
                matrix = plain::tabulate(shape.rows, shape.columns, [&](auto, auto) {
                    return plain::Complex{*next++, isComplex(shape.type) ? *next++ : 0};
                });
            return batch;
        });
    }

    /// Full of NaN, which a routine must not read.
    Buffer room(Matrices shape)
    {
        return put(std::vector<char>(shape.count * shape.rows * shape.columns * sizeOf(shape.type), -1));
    }

private:
    std::shared_ptr<Device> device_;
    std::vector<Buffer> kept_; // for the routines that are still queued
    std::unique_ptr<Queue> queue_;
    std::unique_ptr<LineRoutines> thrust_;
};

} // namespace tessera::test
