// A program written against release 0.1, with the public headers alone. Every later release must compile and
// pass it as it stands: add a file for a new release, and leave this one alone.

#include <tessera/array.h>
#include <tessera/eigen.h>
#include <tessera/io.h>
#include <tessera/sparse.h>
#include <tessera/taylor.h>

#include <cmath>
#include <cstdio>

using namespace tessera;

namespace {

void require(bool truth, int line = __builtin_LINE())
{
    if (!truth)
        throw std::logic_error("wrong at line " + std::to_string(line));
}

bool near(std::complex<double> value, double expected)
{
    return std::abs(value - expected) < 1e-13;
}

template <class Expected, class Call>
bool throws(Call call)
{
    try {
        call();
    } catch (const Expected& error) {
        return !static_cast<const Error&>(error).cause().empty();
    }
    return false;
}

void useArrays(DeviceRegistry& devices)
{
    using namespace tessera::array;
    const auto engine = Engine::create(devices.open("cpu"), {.threads = 1, .precision = Type::F64});
    const Use use(engine);
    Array x = Array(HostArray::of<double>({1, 2, 3, 4}, {2, 2})).to(engine);
    require(matmul(x, x).toVector<double>() == std::vector<double>{7, 10, 15, 22});
    x.set({0, Slice{}}, 0);
    require(sum(x).evaluate().item() == 7 && x.toHost().shape() == Shape{2, 2} && x.dtype() == DType::F64);
    const auto twice = [](const Array&, const std::vector<Array>& state) {
        return std::vector{2 * state[0]};
    };
    require(iterate(10, {ones({1})}, twice)[0].item() == 1024);

    kernel::Builder b;
    const auto value = b.load(b.input("x", Type::F64), b.item());
    b.store(b.output("y", Type::F64), b.item(), b.mul(value, value));
    require(sum(launch(std::move(b).finish(), x.size(), {x, Result{x.dtype(), x.shape()}})[0]).item() == 25);
    require(engine->statistics().launches > 0);

    const Script script{
        .source = {"k * sum(w)"}, .inputs = {{"w", x.toHost()}}, .parameters = {{"k", 3}}, .device = "cpu"};
    require(near(run(script, devices).value.at(0), 21));
    require(throws<lang::ScriptError>([&] { run({.source = {"1 +"}}, devices); }));
}

void useTaylor(DeviceRegistry& devices)
{
    SimplexSet triangle;
    triangle.shape = {.vertices = 3, .dimension = 2};
    triangle.coordinates = {0, 0, 3, 0, 0, 3};
    const taylor::Job job{
        .expansion = {.formula = {"k * mgf(u)"}, .order = 2, .parameters = {{"k", 2}}, .derivatives = true},
        .device = "cpu",
        .shard = {.index = 0, .count = 1}};
    RowTable rows;
    require(taylor::run(job, triangle, devices, rows).device.id == "cpu");
    require(rows.rows() == 1 && rows.columns()[3] == "c_2_0" && near(rows.at(0, 3), 3));

    const Progress stop{.cancelled = [] { return true; }, .advanced = {}};
    require(throws<Cancelled>([&] { taylor::run(job, triangle, devices, rows, stop); }));
    require(throws<taylor::NotAnalyticError>(
        [&] { taylor::run({.expansion = {.formula = {"norm(u)"}, .order = 1}}, triangle, devices, rows); }));

    io::RowFile file("rows.npy");
    taylor::run(job, triangle, devices, file.sink());
    file.commit();
    require(near(io::readArray("rows.npy").array.at(3), 3));

    io::writeArray("triangle.npy", HostArray::of(triangle.coordinates, {3, 2}));
    require(io::readSimplices("triangle.npy").simplices.coordinates == triangle.coordinates);
    const mesh::Body body = mesh::makeBody(io::readMesh("triangle.npy").mesh);
    const taylor::Moments moments = taylor::momentsOf(body, {.order = 2}, devices);
    require(near(moments.measure, 4.5) && near(moments.centroid[0], 1) && near(moments.covariance[0], 0.5));
}

void useSparse(DeviceRegistry& devices)
{
    io::writeMatrix("a.mtx", io::parseTypedMatrix("[2 1; 1 3]").matrix);
    const sparse::Matrix a = io::readMatrix("a.mtx").matrix;
    sparse::Solver solver(devices, {.method = sparse::Method::Lu, .device = "cpu"});
    solver.analyse(a);
    solver.factor(a);
    require(sparse::checkFactors(a, solver.factors()).verdict == sparse::FactorCheck::Verdict::Correct);
    solver.refactor(Eigen::SparseMatrix<double>(2 * sparse::toEigen(a)));
    const sparse::Solution solution = solver.solve(sparse::ones(a.rows()));
    require(near(solution.x.at(0), 0.2) && solution.accuracy.backwardError < 1e-12);

    const HostArray values = HostArray::of<double>({4, 0, 0, 4}, {1, 4});
    require(near(sparse::BatchSolver(a, devices).solve(values, sparse::ones(2)).x.at(1), 0.25));
    require(throws<sparse::SingularError>([&] {
        solver.factor(a.withValues(HostArray::of<double>({1, 1, 1, 1})));
    }));
}

} // namespace

int main()
{
    try {
        DeviceRegistry devices;
        require(devices.list().front().usable);
        require(throws<DeviceError>([&] { devices.open("cuda:99"); }));
        require(throws<FileError>([] { io::readArray("absent.npy"); }));
        useArrays(devices);
        useTaylor(devices);
        useSparse(devices);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
