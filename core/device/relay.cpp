#include "core/device/relay.h"

#include "core/device/routine_types.h"

namespace tessera {

// The copies of the buffers of one call.
class Relay::Trip {
public:
    explicit Trip(Relay& owner) : routines(owner.routinesThere()), owner_(owner) {}

    template <class Contents>
    Buffer read(const Buffer& buffer, Contents contents, std::size_t offset = 0)
    {
        Buffer copy = owner_.allocateThere(bytesOf(contents));
        owner_.send(buffer, offset, copy);
        return copy;
    }

    template <class Contents>
    Buffer write(const Buffer& buffer, Contents contents)
    {
        return results_.emplace_back(buffer, owner_.allocateThere(bytesOf(contents))).second;
    }

    template <class Contents>
    Buffer update(const Buffer& buffer, Contents contents)
    {
        return results_.emplace_back(buffer, read(buffer, contents)).second;
    }

    Method handBack(Method method)
    {
        owner_.fetch(results_, method);
        return method;
    }

    Routines& routines;

private:
    Relay& owner_;
    std::vector<std::pair<Buffer, Buffer>> results_;
};

Method Relay::sort(Lines lines, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.sort(lines, trip.update(values, lines)));
}

Method Relay::argsort(Lines lines, const Buffer& values, const Buffer& positions)
{
    Trip trip(*this);
    return trip.handBack(
        trip.routines.argsort(lines, trip.read(values, lines), trip.write(positions, positionsOf(lines))));
}

Method Relay::scan(Scan scan, Lines lines, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.scan(scan, lines, trip.update(values, lines)));
}

Method Relay::fft(Lines lines, bool inverse, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.fft(lines, inverse, trip.update(values, lines)));
}

Method Relay::multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c)
{
    Trip trip(*this);
    const auto bring = [&](const Buffer& buffer, Matrices factor, std::optional<Placement>& place) {
        const std::int64_t skipped = place ? std::exchange(place->first, 0) : 0;
        return trip.read(buffer, PlacedFactor(factor, place).extent(), skipped * sizeOf(factor.type));
    };
    const Buffer left = bring(a, leftOf(product), product.placeOfA);
    const Buffer right = bring(b, rightOf(product), product.placeOfB);
    return trip.handBack(trip.routines.multiply(product, left, right, trip.write(c, product.result)));
}

Method Relay::lu(Matrices a, const Buffer& values, const Buffer& swaps)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.lu(a, trip.update(values, a), trip.write(swaps, swapsOf(a))));
}

Method Relay::solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.solveLu(b, trip.read(factors, factorsOf(b)),
                                               trip.read(swaps, swapsOf(b)), trip.update(values, b)));
}

Method Relay::qr(Matrices a, const Buffer& values, const Buffer& q)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.qr(a, trip.update(values, a), trip.write(q, qOf(a))));
}

Method Relay::cholesky(Matrices a, const Buffer& values, const Buffer& failed)
{
    Trip trip(*this);
    return trip.handBack(trip.routines.cholesky(a, trip.update(values, a), trip.write(failed, flagsOf(a))));
}

Method Relay::svd(Matrices a, const Buffer& values, const Buffer& singular,
                  const std::optional<SingularVectors>& vectors)
{
    Trip trip(*this);
    std::optional<SingularVectors> copies;
    if (vectors)
        copies = {trip.write(vectors->u, a), trip.write(vectors->vAdjoint, vAdjointOf(a))};
    return trip.handBack(
        trip.routines.svd(a, trip.read(values, a), trip.write(singular, spectraOf(a)), copies));
}

Method Relay::eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors)
{
    Trip trip(*this);
    const Buffer matrices = vectors ? trip.update(values, a) : trip.read(values, a);
    return trip.handBack(trip.routines.eigh(a, matrices, trip.write(eigenvalues, spectraOf(a)), vectors));
}

} // namespace tessera
