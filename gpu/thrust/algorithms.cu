// Sorts and scans in Thrust, built once by nvcc and once for the host's threads.
//
// Values are sorted as unsigned keys of the same order. That gives NaN a place, lets a GPU sort by radix, and
// keeps down the number of instantiations, each of which takes seconds to compile.

#include "gpu/thrust/algorithms.h"

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <stdexcept>

#ifdef __CUDACC__
#define TESSERA_ANYWHERE __host__ __device__
#else
#define TESSERA_ANYWHERE
#endif

namespace tessera {
namespace {

using Index = std::int64_t;

#ifdef __CUDACC__
struct Allocator {
    using value_type = char;

    char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(call->allocate(bytes)); }
    void deallocate(char*, std::size_t) const {}

    const ThrustCall* call;
};

auto policyOf(const ThrustCall& call)
{
    return thrust::cuda::par_nosync(Allocator{&call}).on(static_cast<cudaStream_t>(call.stream));
}
#else
auto policyOf(const ThrustCall&)
{
    return thrust::device;
}
#endif

template <class T>
T* temporary(const ThrustCall& call)
{
    return static_cast<T*>(call.allocate(call.count * call.length * sizeof(T)));
}

template <class Step>
void forEachElement(const ThrustCall& call, Step step)
{
    thrust::for_each_n(policyOf(call), thrust::counting_iterator<Index>(0), call.count * call.length, step);
}

// Between the bits of a value and its key.
template <class Bits>
struct Coding {
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    static constexpr Bits infinity = static_cast<Bits>(sizeof(Bits) == 4 ? 0x7F800000 : 0x7FF0000000000000);

    TESSERA_ANYWHERE Bits encode(Bits bits) const
    {
        if (!real)
            return bits ^ sign;
        if ((bits & ~sign) > infinity)
            return ~Bits{0};
        if (bits == sign && zerosAreEqual)
            return sign;
        return bits & sign ? ~bits : bits | sign;
    }

    TESSERA_ANYWHERE Bits decode(Bits key) const { return !real || key & sign ? key ^ sign : ~key; }

    bool real;
    bool zerosAreEqual;
};

template <class Bits>
struct Encode {
    TESSERA_ANYWHERE void operator()(Index k) const
    {
        keys[k] = coding.encode(values[k]);
        if (order)
            order[k] = k;
    }

    Coding<Bits> coding;
    const Bits* values;
    Bits* keys;
    Index* order;
};

template <class Bits>
struct Decode {
    TESSERA_ANYWHERE void operator()(Index k) const { values[k] = coding.decode(keys[order ? order[k] : k]); }

    Coding<Bits> coding;
    const Bits* keys;
    const Index* order;
    Bits* values;
};

template <class Bits>
struct FindLine {
    TESSERA_ANYWHERE void operator()(Index k) const { lines[k] = static_cast<Bits>(order[k] / length); }

    const Index* order;
    Index length;
    Bits* lines;
};

struct FindPosition {
    TESSERA_ANYWHERE void operator()(Index k) const { order[k] %= length; }

    Index* order;
    Index length;
};

// Leaves in `order` the elements of each line in turn, rising. All are sorted together, and then by line.
template <class Bits>
void findOrder(const ThrustCall& call, const Bits* values, Bits* keys, Index* order)
{
    const Index size = call.count * call.length;
    forEachElement(call, Encode<Bits>{{isReal(call.type), true}, values, keys, order});
    thrust::stable_sort_by_key(policyOf(call), keys, keys + size, order);
    if (call.count == 1)
        return;
    if (call.count - 1 != static_cast<Index>(static_cast<Bits>(call.count - 1)))
        throw std::runtime_error("there are too many lines");
    forEachElement(call, FindLine<Bits>{order, call.length, keys});
    thrust::stable_sort_by_key(policyOf(call), keys, keys + size, order);
}

template <class Bits>
void sortBits(const ThrustCall& call, Bits* values)
{
    const Coding<Bits> coding{isReal(call.type), false};
    if (call.count == 1) {
        forEachElement(call, Encode<Bits>{coding, values, values, nullptr});
        thrust::sort(policyOf(call), values, values + call.length);
        forEachElement(call, Decode<Bits>{coding, values, nullptr, values});
        return;
    }
    Bits* keys = temporary<Bits>(call);
    Index* order = temporary<Index>(call);
    findOrder(call, values, keys, order);
    forEachElement(call, Encode<Bits>{coding, values, keys, nullptr});
    forEachElement(call, Decode<Bits>{coding, keys, order, values});
}

void sort(const ThrustCall& call, void* values)
{
    if (sizeOf(call.type) == 4)
        sortBits(call, static_cast<std::uint32_t*>(values));
    else
        sortBits(call, static_cast<std::uint64_t*>(values));
}

void argsort(const ThrustCall& call, const void* values, Index* positions)
{
    if (sizeOf(call.type) == 4)
        findOrder(call, static_cast<const std::uint32_t*>(values), temporary<std::uint32_t>(call), positions);
    else
        findOrder(call, static_cast<const std::uint64_t*>(values), temporary<std::uint64_t>(call), positions);
    if (call.count > 1)
        forEachElement(call, FindPosition{positions, call.length});
}

template <class T>
struct Combine {
    TESSERA_ANYWHERE T operator()(T a, T b) const { return product ? a * b : a + b; }

    bool product;
};

struct LineOf {
    TESSERA_ANYWHERE Index operator()(Index k) const { return k / length; }

    Index length;
};

struct Equal {
    TESSERA_ANYWHERE bool operator()(Index a, Index b) const { return a == b; }
};

template <class T>
void scanAs(const ThrustCall& call, bool product, T* values)
{
    if (call.count == 1) {
        thrust::inclusive_scan(policyOf(call), values, values + call.length, values, Combine<T>{product});
        return;
    }
    const auto lines =
        thrust::make_transform_iterator(thrust::counting_iterator<Index>(0), LineOf{call.length});
    thrust::inclusive_scan_by_key(policyOf(call), lines, lines + call.count * call.length, values, values,
                                  Equal(), Combine<T>{product});
}

void scan(const ThrustCall& call, bool product, void* values)
{
    if (call.type == Type::F32)
        scanAs(call, product, static_cast<float*>(values));
    else if (call.type == Type::F64)
        scanAs(call, product, static_cast<double*>(values));
    else
        scanAs(call, product, static_cast<std::uint64_t*>(values));
}

} // namespace

const ThrustAlgorithms thrustAlgorithms{sort, argsort, scan};

} // namespace tessera

#ifdef __CUDACC__
const tessera::ThrustAlgorithms* tesseraThrust()
{
    return &tessera::thrustAlgorithms;
}
#endif
