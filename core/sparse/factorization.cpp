#include "core/sparse/factorization.h"

#include "core/base/error.h"
#include "core/device/shared_library.h"
#include "core/routines/lapack.h"

namespace tessera::sparse {
namespace {

constexpr char frontalModule[] = "tessera/suitesparse.so";

const FrontalMethods& frontalMethods()
{
    static const FrontalMethods* const methods = [] {
        host::loadLapack(); // which is also SuiteSparse's in the wheel
        decltype(&tesseraFrontal) entry = nullptr;
        SharedLibrary({SharedLibrary::fileOf(frontalModule).parent_path() / frontalModule},
                      "Install BLAS and METIS, or install Tessera again.")
            .bind(entry, "tesseraFrontal");
        return entry();
    }();
    return *methods;
}

std::unique_ptr<Factorization> createFrontal(decltype(&FrontalMethods::qr) method, const Pattern& pattern)
{
    const Stopwatch watch;
    const FrontalMethods& methods = frontalMethods();
    const double loading = watch.seconds();
    std::unique_ptr<Factorization> result = (methods.*method)(pattern);
    result->charge(loading);
    return result;
}

} // namespace

Vector valuesByColumn(const Matrix& a, const Transposed& columns)
{
    Vector result(a.entries() * partsOf(a));
    withField(a, [&]<class T>(T) {
        const std::span<const T> values = a.values().elements<const T>();
        std::ranges::transform(columns.sources, as<T>(result).begin(), [&](int k) { return values[k]; });
    });
    return result;
}

std::unique_ptr<Factorization> createUmfpack(const Pattern& pattern)
{
    return createFrontal(&FrontalMethods::umfpack, pattern);
}

std::unique_ptr<Factorization> createQr(const Pattern& pattern)
{
    return createFrontal(&FrontalMethods::qr, pattern);
}

std::unique_ptr<Reduction> reduceByQr(const Matrix& a, double tolerance)
{
    return frontalMethods().reduce(a, tolerance);
}

void throwFactorsTooLarge()
{
    throw LimitError("the factors of this matrix do not fit in memory",
                     "Use a machine with more, or an iterative solver.");
}

} // namespace tessera::sparse
