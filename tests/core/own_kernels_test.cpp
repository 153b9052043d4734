// Examples of one's own kernels on arrays: in CUDA C++, in OpenCL C, and once for every device.

#include "tests/support/arrays.h"

#include "core/array/arrays.h"

namespace own_kernels_test {

using namespace tessera;
using namespace tessera::array;

class OwnKernelsTest : public QObject {
    Q_OBJECT

    using Kind = kernel::Parameter::Kind;

    const std::vector<kernel::Parameter> parameters_{{"n", Kind::Scalar, Type::I32},
                                                     {"a", Kind::Scalar, Type::F32},
                                                     {"x", Kind::Input, Type::F32},
                                                     {"y", Kind::Output, Type::F32}};

    const SourceKernel cuda_{kernel::Dialect::Cuda, R"(
        extern "C" __global__ void scale(int n, float a, const float* x, float* y)
        {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n)
                y[i] = a * x[i];
        })",
                             "scale", parameters_};

    const SourceKernel openCl_{kernel::Dialect::OpenCl, R"(
        __kernel void scale(int n, float a, __global const float* x, __global float* y)
        {
            const int i = get_global_id(0);
            if (i < n)
                y[i] = a * x[i];
        })",
                               "scale", parameters_};

private slots:
    void handwrittenSourceRunsWithoutACopy_data() { test::addDeviceRows(); }
    void handwrittenSourceRunsWithoutACopy()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        const SourceKernel& source = test::currentDevice().starts_with("cuda") ? cuda_ : openCl_;
        const Array x = astype(arange(100), DType::F32);
        const auto scaled = [&] {
            return launch(source, x.size(), {x.size(), 2.5, x, Result{DType::F32, x.shape()}})[0];
        };
        if (engine->device().info().sharesHostMemory) {
            QVERIFY_THROWS_EXCEPTION(DeviceError, scaled());
            return;
        }
        const Array y = scaled();
        QCOMPARE(engine->statistics().uploads + engine->statistics().downloads, 0);
        QCOMPARE(sum(y).item(), 2.5 * 4950);
        VERIFY_CONTAINS(test::errorOf([&] {
                            launch(source, 1, {1, 2.5, arange(9), Result{DType::F32, {9}}});
                        }),
                        "'x' needs an array of type f32");
    }

    void aBuiltKernelRunsAnywhere_data() { test::addDeviceRows(); }
    void aBuiltKernelRunsAnywhere()
    {
        // Horner's rule, for a polynomial whose coefficients fall in degree.
        kernel::Builder b;
        const kernel::Value terms = b.scalar("terms", Type::I32);
        const kernel::BufferId coefficients = b.input("coefficients", Type::F64);
        const kernel::Value point = b.load(b.input("x", Type::F64), b.item());
        const auto step = [&](kernel::Value k, const std::vector<kernel::Value>& sofar) {
            return kernel::Builder::Iteration{{b.fma(sofar[0], point, b.load(coefficients, k))}};
        };
        const kernel::Value result = b.loop(terms, {b.constant(Type::F64, 0)}, step)[0];
        b.store(b.output("y", Type::F64), b.item(), result);

        const Use use(test::currentEngine());
        const Array x = arange(5.0);
        const Array y = launch(std::move(b).finish(), x.size(),
                               {3, asarray<double>({1, -3, 2}), x, Result{DType::F64, x.shape()}})[0];
        QCOMPARE(y.toVector<double>(), (std::vector<double>{2, 0, 0, 2, 6}));
    }
};

const tessera::test::Registered<OwnKernelsTest> registered("own_kernels");

} // namespace own_kernels_test

#include "own_kernels_test.moc"
