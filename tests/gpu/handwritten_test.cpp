// Handwritten CUDA C++ and OpenCL C.

#include "tests/support/support.h"

#include <numeric>

namespace handwritten_test {

using namespace tessera;
using kernel::Dialect;
using Kind = kernel::Parameter::Kind;

namespace {

constexpr const char* scaleInCuda = R"(
extern "C" __global__ void scale(const double* x, float a, long long n, double* y, bool* large)
{
    const long long k = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (k < n) {
        y[k] = a * x[k];
        large[k] = y[k] > 100;
    }
})";

constexpr const char* scaleInOpenCl = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void scale(__global const double* x, float a, long n, __global double* y, __global uchar* large)
{
    const long k = get_global_id(0);
    if (k < n) {
        y[k] = a * x[k];
        large[k] = y[k] > 100;
    }
})";

// Each thread reports what the last of its group knows.
constexpr const char* groupsInCuda = R"(
extern "C" __global__ void __launch_bounds__(48) groups(int* out)
{
    __shared__ int known[48];
    known[threadIdx.x] = 1000 * gridDim.x + blockIdx.x * blockDim.x + threadIdx.x;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = known[47];
})";

constexpr const char* groupsInOpenCl = R"(
__kernel void groups(__global int* out)
{
    __local int known[48];
    known[get_local_id(0)] = 1000 * get_num_groups(0) + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = known[47];
})";

void addRows()
{
    QTest::addColumn<bool>("unused");
    for (const std::string& name : test::deviceNames())
        if (name.starts_with("cuda") || name.starts_with("opencl"))
            QTest::newRow(name.c_str()) << true;
}

bool onCuda()
{
    return test::currentDevice().starts_with("cuda");
}

SourceKernel scaling(bool cuda = onCuda())
{
    return {cuda ? Dialect::Cuda : Dialect::OpenCl,
            cuda ? scaleInCuda : scaleInOpenCl,
            "scale",
            {{"x", Kind::Input, Type::F64},
             {"a", Kind::Scalar, Type::F32},
             {"n", Kind::Scalar, Type::I64},
             {"y", Kind::Output, Type::F64},
             {"large", Kind::Output, Type::Bool, 1}}};
}

std::string errorAfter(const std::function<void(SourceKernel&)>& change)
{
    SourceKernel source = scaling();
    change(source);
    return test::errorOf([&] { test::devices().open(test::currentDevice())->compile(source); });
}

} // namespace

class HandwrittenTest : public QObject {
    Q_OBJECT

private slots:
    void aKernelGetsItsArgumentsFromAnyCache_data() { addRows(); }
    void aKernelGetsItsArgumentsFromAnyCache()
    {
        using Origin = CompiledKernel::Origin;
        constexpr std::int64_t n = 131;
        std::vector<double> x(n);
        std::iota(x.begin(), x.end(), 0);
        const test::Folder cache;
        DeviceRegistry first(cache.path());
        DeviceRegistry second(cache.path());
        for (const auto& [registry, origin] :
             {std::pair{&first, Origin::Compiler}, {&first, Origin::Memory}, {&second, Origin::Disk}}) {
            const auto device = registry->open(test::currentDevice());
            const CompiledKernel compiled = device->compile(scaling());
            QCOMPARE(compiled.origin, origin);
            const Buffer in = device->allocate(n * sizeof(double));
            const Buffer out = device->allocate(n * sizeof(double));
            const Buffer flags = device->allocate(n);
            std::vector<double> y(n);
            std::vector<char> large(n);
            const auto queue = device->createQueue(1);
            queue->upload(in, x.data(), in.bytes);
            queue->launch(compiled, n, std::vector<Argument>{in, 2.5, n, out, flags});
            queue->download(y.data(), out, out.bytes);
            queue->download(large.data(), flags, n);
            QVERIFY(queue->finish().compute > 0);
            for (int k = 0; k < n; ++k) {
                QCOMPARE(y[k], 2.5 * k);
                QCOMPARE(large[k], k > 40);
            }
        }
    }

    void groupsAreWholeAndShareMemory_data() { addRows(); }
    void groupsAreWholeAndShareMemory()
    {
        const auto device = test::devices().open(test::currentDevice());
        const CompiledKernel compiled = device->compile(SourceKernel{*device->info().dialect,
                                                                     onCuda() ? groupsInCuda : groupsInOpenCl,
                                                                     "groups",
                                                                     {{"out", Kind::Output, Type::I32}},
                                                                     48});
        std::vector<std::int32_t> seen(3 * 48);
        const Buffer out = device->allocate(seen.size() * sizeof seen[0]);
        const auto queue = device->createQueue(1);
        queue->launch(compiled, 97, std::vector<Argument>{out});
        queue->download(seen.data(), out, out.bytes);
        queue->finish();
        for (int k = 0; k < 3 * 48; ++k)
            QCOMPARE(seen[k], 3000 + k / 48 * 48 + 47);
    }

    void mistakesAreNamed_data() { addRows(); }
    void mistakesAreNamed()
    {
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.text.insert(s.text.size() - 1, "misspelt = 1;"); }),
                        "misspelt");
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.entryPoint = "other"; }),
                        "has no kernel " + quote("other"));
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.parameters.pop_back(); }),
                        "takes 5 parameters, but is given 4");
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.parameters[1].type = Type::F64; }), "parameter 2 of");
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.parameters[2].type = Type::Bool; }), "a bool as an i32");
        VERIFY_CONTAINS(errorAfter([](auto& s) { s.groupSize = 0; }), "cannot have 0 threads");
        VERIFY_CONTAINS(errorAfter([](auto& s) { s = scaling(!onCuda()); }),
                        onCuda() ? "cannot run OpenCL C" : "cannot run CUDA C++");
        if (onCuda()) {
            VERIFY_CONTAINS(errorAfter([](auto& s) { s.text.erase(0, s.text.find("__global__")); }),
                            "extern \"C\"");
        } else {
            VERIFY_CONTAINS(errorAfter([](auto& s) { s.parameters[0].kind = Kind::Scalar; }),
                            "is double*, but is given a scalar of f64");
            VERIFY_CONTAINS(errorAfter([](auto& s) { s.parameters[3].type = Type::F32; }),
                            "is double*, but is given a buffer of f32");
            VERIFY_CONTAINS(errorAfter([](auto& s) {
                                s.text.insert(s.text.find("void"),
                                              "__attribute__((reqd_work_group_size(8, 1, 1))) ");
                            }),
                            "cannot run in groups of 64. Use 8.");
        }
    }

    void hostDevicesTakeNoSource()
    {
        for (const std::string name : {"cpu", "reference"})
            VERIFY_CONTAINS(test::errorOf([&] { test::devices().open(name)->compile(scaling(true)); }),
                            "device " + name + " cannot run CUDA C++");
    }
};

const tessera::test::Registered<HandwrittenTest> registered("handwritten");

} // namespace handwritten_test

#include "handwritten_test.moc"
