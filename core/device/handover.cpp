#include "core/device/handover.h"

#include "core/base/error.h"
#include "core/device/routine_types.h"

namespace tessera {

// The host's copies of the buffers of one call. No copy is left in flight when a method returns.
class Handover::Trip {
public:
    explicit Trip(Handover& owner) : queue_(owner.queue_)
    {
        if (!owner.host_)
            owner.host_.emplace(queue_, owner.workers_.emplace(owner.threads_));
    }

    template <class Contents>
    Buffer read(const Buffer& buffer, Contents contents)
    {
        Buffer copy = allocate(bytesOf(contents));
        queue_.download(copy.memory.get(), buffer, copy.bytes);
        queue_.wait();
        return copy;
    }

    template <class Contents>
    Buffer write(const Buffer& buffer, Contents contents)
    {
        return results_.emplace_back(buffer, allocate(bytesOf(contents))).second;
    }

    template <class Contents>
    Buffer update(const Buffer& buffer, Contents contents)
    {
        return results_.emplace_back(buffer, read(buffer, contents)).second;
    }

    Method handBack(Method method)
    {
        for (const auto& [buffer, copy] : results_) {
            queue_.upload(buffer, copy.memory.get(), copy.bytes);
            queue_.wait();
        }
        method.handedToHost = true;
        return method;
    }

private:
    static Buffer allocate(std::size_t bytes)
    {
        if (bytes > (64 << 20) && bytes > availableMemory())
            throw DeviceError("the host has too little memory for a routine that the device hands to it",
                              "Use smaller arrays.");
        return {allocateHostMemory(bytes), bytes};
    }

    Queue& queue_;
    std::vector<std::pair<Buffer, Buffer>> results_;
};

Method Handover::onDevice(const char* library, const std::function<void()>& work)
{
    Timings spent = queue_.finish();
    const Stopwatch watch;
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    queue_.finish();
    spent.compute += watch.seconds();
    queue_.charge(spent);
    if (failure)
        std::rethrow_exception(failure);
    return {library};
}

Method Handover::sort(Lines lines, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(host_->sort(lines, trip.update(values, lines)));
}

Method Handover::argsort(Lines lines, const Buffer& values, const Buffer& positions)
{
    Trip trip(*this);
    return trip.handBack(
        host_->argsort(lines, trip.read(values, lines), trip.write(positions, positionsOf(lines))));
}

Method Handover::scan(Scan scan, Lines lines, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(host_->scan(scan, lines, trip.update(values, lines)));
}

Method Handover::fft(Lines lines, bool inverse, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(host_->fft(lines, inverse, trip.update(values, lines)));
}

Method Handover::multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c)
{
    Trip trip(*this);
    return trip.handBack(host_->multiply(product, trip.read(a, leftOf(product)),
                                         trip.read(b, rightOf(product)), trip.write(c, product.result)));
}

Method Handover::lu(Matrices a, const Buffer& values, const Buffer& swaps)
{
    Trip trip(*this);
    return trip.handBack(host_->lu(a, trip.update(values, a), trip.write(swaps, swapsOf(a))));
}

Method Handover::solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(host_->solveLu(b, trip.read(factors, factorsOf(b)), trip.read(swaps, swapsOf(b)),
                                        trip.update(values, b)));
}

Method Handover::qr(Matrices a, const Buffer& values, const Buffer& q)
{
    Trip trip(*this);
    return trip.handBack(host_->qr(a, trip.update(values, a), trip.write(q, qOf(a))));
}

Method Handover::cholesky(Matrices a, const Buffer& values, const Buffer& failed)
{
    Trip trip(*this);
    return trip.handBack(host_->cholesky(a, trip.update(values, a), trip.write(failed, flagsOf(a))));
}

Method Handover::svd(Matrices a, const Buffer& values, const Buffer& singular,
                     const std::optional<SingularVectors>& vectors)
{
    Trip trip(*this);
    std::optional<SingularVectors> copies;
    if (vectors)
        copies = {trip.write(vectors->u, a), trip.write(vectors->vAdjoint, vAdjointOf(a))};
    return trip.handBack(host_->svd(a, trip.read(values, a), trip.write(singular, spectraOf(a)), copies));
}

Method Handover::eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors)
{
    Trip trip(*this);
    const Buffer matrices = vectors ? trip.update(values, a) : trip.read(values, a);
    return trip.handBack(host_->eigh(a, matrices, trip.write(eigenvalues, spectraOf(a)), vectors));
}

} // namespace tessera
