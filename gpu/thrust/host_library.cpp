#include "gpu/thrust/host_library.h"

#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <functional>

namespace tessera {

void ThrustLibrary::transform(bench::Formula formula, const bench::Operands& in, void* out)
{
    arena_.execute([&] {
        bench::withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            bench::withFormula<T>(formula, [&](auto function) {
                thrust::transform(thrust::device, x, x + in.count, static_cast<const T*>(in.y),
                                  static_cast<T*>(out), function);
            });
        });
    });
}

double ThrustLibrary::sum(const bench::Operands& in)
{
    return arena_.execute([&] {
        return bench::withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            return thrust::reduce(thrust::device, x, x + in.count, 0.0);
        });
    });
}

double ThrustLibrary::squaredDistance(const bench::Operands& in)
{
    return arena_.execute([&] {
        return bench::withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            return thrust::inner_product(thrust::device, x, x + in.count, static_cast<const T*>(in.y), 0.0,
                                         std::plus<double>(),
                                         [](T a, T b) -> double { return (a - b) * (a - b); });
        });
    });
}

} // namespace tessera
