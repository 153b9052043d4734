// Each part of the library once. Give it a file of simplices, such as tetrahedra.csv.

#include <tessera/array.h>
#include <tessera/io.h>
#include <tessera/sparse.h>
#include <tessera/taylor.h>

#include <cstdio>

using namespace tessera;

namespace {

void expand(const char* file, DeviceRegistry& devices)
{
    const taylor::Job job{
        .expansion = {.formula = {"volume * mgf(u)"}, .order = 1}, .device = "cpu", .sum = true};
    RowTable rows;
    taylor::run(job, io::readSimplices(file).simplices, devices, rows);
    std::printf("volume %g, integral of x %g\n", rows.at(0, 0), rows.at(0, 1));
}

void measure(const char* file, DeviceRegistry& devices)
{
    const taylor::Moments moments = taylor::momentsOf(mesh::makeBody(io::readMesh(file).mesh), {}, devices);
    std::printf("variance of x %g\n", moments.covariance[0]);
}

void sumSquares(DeviceRegistry& devices)
{
    const array::Use use(array::Engine::create(devices.open("cpu")));
    const Array x = array::linspace(1, 10, 10);

    kernel::Builder b;
    const auto value = b.load(b.input("x", Type::F64), b.item());
    b.store(b.output("y", Type::F64), b.item(), b.mul(value, value));
    const Array squares =
        array::launch(std::move(b).finish(), x.size(), {x, array::Result{x.dtype(), x.shape()}})[0];
    std::printf("sum of squares %g, by an own kernel %g\n", array::sum(x * x).item(),
                array::sum(squares).item());
}

void solve(DeviceRegistry& devices)
{
    sparse::Solver solver(devices);
    solver.factor(io::parseTypedMatrix("[2 1; 1 3]").matrix);
    const HostArray x = solver.solve(sparse::ones(2)).x;
    std::printf("solution %g %g\n", x.elements<const double>()[0], x.elements<const double>()[1]);
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 2) {
        std::fputs("usage: example FILE\n", stderr);
        return 2;
    }
    try {
        DeviceRegistry devices;
        expand(argv[1], devices);
        measure(argv[1], devices);
        sumSquares(devices);
        solve(devices);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
    return 0;
}
