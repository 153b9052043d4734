#include "core/sparse/examples.h"

#include "core/base/error.h"
#include "core/sparse/field.h"

#include <random>

namespace tessera::sparse {
namespace {

// The standard fixes the generator's numbers, but not those of its distributions.
double uniform(std::mt19937& random)
{
    return static_cast<double>(random()) * 0x1p-32;
}

Triplets squareTriplets(std::int64_t size, int entriesInARow)
{
    if (size < 1)
        throw InputError("an example needs one unknown or more");
    requireRoom(size, size, size * entriesInARow);
    return {static_cast<int>(size), static_cast<int>(size)};
}

} // namespace

Matrix poissonGrid(int side)
{
    Triplets triplets = squareTriplets(std::int64_t{side} * std::max(side, 0), 5);
    for (int i = 0; i < triplets.rows; ++i) {
        triplets.add(i, i, 4);
        for (const int j : {i % side > 0 ? i - 1 : -1, i - side})
            if (j >= 0) {
                triplets.add(i, j, -1);
                triplets.add(j, i, -1);
            }
    }
    return assemble(triplets);
}

Matrix resistorNetwork(int nodes, unsigned seed)
{
    constexpr int nodesForASource = 50;
    constexpr double groundedShare = 0.05;
    constexpr double loopShare = 0.3;
    const int sources = nodes < 1 ? 0 : (nodes - 1) / nodesForASource + 1;
    Triplets triplets = squareTriplets(std::int64_t{nodes} + sources, 8);
    std::mt19937 random(seed);
    const auto conductance = [&] { return std::pow(10.0, 2 * uniform(random) - 1); };
    const auto connect = [&](int i, int j) {
        const double g = conductance();
        triplets.add(i, i, g);
        triplets.add(j, j, g);
        triplets.add(i, j, -g);
        triplets.add(j, i, -g);
    };
    // On a grid, each node joins its left or its upper neighbour, which makes a tree, and some join both.
    const int side = static_cast<int>(std::ceil(std::sqrt(nodes)));
    for (int i = 0; i < nodes; ++i) {
        const bool both = uniform(random) < loopShare;
        const bool left = i < side || (i % side > 0 && uniform(random) < 0.5);
        if (i % side > 0 && (left || both))
            connect(i, i - 1);
        if (i >= side && (!left || both))
            connect(i, i - side);
        if (i == 0 || uniform(random) < groundedShare)
            triplets.add(i, i, conductance());
    }
    for (int k = 0; k < sources; ++k) {
        const int first = k * nodesForASource;
        const int node = first + static_cast<int>(random() % std::min(nodesForASource, nodes - first));
        triplets.add(node, nodes + k, 1);
        triplets.add(nodes + k, node, 1);
    }
    return assemble(triplets);
}

HostArray perturbedValues(const Matrix& a, int count, double spread, unsigned seed)
{
    HostArray result(a.values().dtype(), {count, a.entries()});
    std::mt19937 random(seed);
    withField(a, [&]<class T>(T) {
        T* next = result.elements<T>().data();
        for (int member = 0; member < count; ++member)
            for (const T value : a.values().elements<const T>())
                *next++ = value * (1 + spread * (2 * uniform(random) - 1));
    });
    return result;
}

} // namespace tessera::sparse
