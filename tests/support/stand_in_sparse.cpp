// Stand-ins for cusolverRf and cusolverSpDcsrlsvqr, which check each call and never pivot.
//
// Three breaches get success and a wrong answer, as from the real library, and count as silent ones: entries
// outside the factors' pattern, refactoring twice, and a skipped analysis. The batched calls are absent.

#define DISABLE_CUSOLVER_DEPRECATED

#include "tests/support/stand_in_machine.h"

#include <cusolverRf.h>
#include <cusolverSp.h>

#include <algorithm>
#include <cmath>
#include <vector>

using namespace tessera::test::stand_in;

namespace {

enum class Side { Host, Device };

bool liesOnDevice(const void* address)
{
    try {
        return behind(reinterpret_cast<CUdeviceptr>(address), 0) != nullptr;
    } catch (const std::runtime_error&) {
        return false;
    }
}

template <class T>
std::vector<T> fetch(Side side, const T* address, int count)
{
    require(address && count >= 0, "a null pointer or a negative size");
    require(liesOnDevice(address) == (side == Side::Device), side == Side::Host
                                                                 ? "a device pointer in place of a host one"
                                                                 : "a host pointer in place of a device one");
    const T* first = side == Side::Host ? address : behind(const_cast<T*>(address), count);
    return first ? std::vector<T>(first, first + count) : std::vector<T>();
}

using Row = std::map<int, double>;
using Rows = std::vector<Row>;

Rows fetchCsr(Side side, int n, int entries, const int* startsAt, const int* indicesAt,
              const double* valuesAt, int base = 0)
{
    require(n > 0 && entries > 0, "an empty matrix");
    const std::vector<int> starts = fetch(side, startsAt, n + 1);
    const std::vector<int> indices = fetch(side, indicesAt, entries);
    const std::vector<double> values = fetch(side, valuesAt, entries);
    require(starts.front() == base && starts.back() == entries + base && std::ranges::is_sorted(starts),
            "row pointers that do not fit the index base and the number of entries");
    Rows rows(n);
    for (int i = 0; i < n; ++i)
        for (int k = starts[i] - base; k < starts[i + 1] - base; ++k) {
            const int j = indices[k] - base;
            require(j >= 0 && j < n, "a column out of range");
            require(rows[i].empty() || j > rows[i].rbegin()->first, "columns that are unsorted or repeated");
            rows[i][j] = values[k];
        }
    return rows;
}

bool samePattern(const Rows& a, const Rows& b)
{
    return std::ranges::equal(a, b, [](const Row& x, const Row& y) {
        return std::ranges::equal(x, y, {}, &Row::value_type::first, &Row::value_type::first);
    });
}

// Gives the inverse.
std::vector<int> requirePermutation(const std::vector<int>& places)
{
    std::vector<int> inverse(places.size(), -1);
    for (int k = 0; k < std::ssize(places); ++k) {
        require(places[k] >= 0 && places[k] < std::ssize(places) && inverse[places[k]] < 0,
                "P or Q is not a permutation from 0");
        inverse[places[k]] = k;
    }
    return inverse;
}

struct Refactorisation {
    enum class Stage { Created, SetUp, Reset, Failed, Factoring, Factored };

    // Elimination row by row, in the order given and within the pattern. False at a zero pivot.
    bool eliminate()
    {
        bool dropped = false;
        for (int i = 0; i < std::ssize(lu); ++i) {
            for (auto entry = lu[i].begin(); entry->first < i; ++entry) {
                const int k = entry->first;
                entry->second /= lu[k].at(k);
                for (auto above = lu[k].upper_bound(k); above != lu[k].end(); ++above)
                    if (const auto target = lu[i].find(above->first); target != lu[i].end())
                        target->second -= entry->second * above->second;
                    else
                        dropped = true;
            }
            if (double& pivot = lu[i].at(i); std::fabs(pivot) <= zero) {
                if (boost <= 0)
                    return false;
                pivot = boost;
                boosted = true;
            }
        }
        tesseraStandIn.silentBreaches += dropped;
        return true;
    }

    // Gathers b[P[i]], solves with L and then U, and scatters to x[Q[j]].
    void substitute(double* y, double* b) const
    {
        const int n = static_cast<int>(lu.size());
        for (int i = 0; i < n; ++i) {
            y[i] = b[p[i]];
            for (auto entry = lu[i].begin(); entry->first < i; ++entry)
                y[i] -= entry->second * y[entry->first];
        }
        for (int i = n - 1; i >= 0; --i) {
            for (auto entry = lu[i].upper_bound(i); entry != lu[i].end(); ++entry)
                y[i] -= entry->second * y[entry->first];
            y[i] /= lu[i].at(i);
            b[q[i]] = y[i];
        }
    }

    void requireSamePivots(const int* pAt, const int* qAt) const
    {
        const int n = static_cast<int>(lu.size());
        require(fetch(Side::Device, pAt, n) == p && fetch(Side::Device, qAt, n) == q,
                "other pivots than at setup, which need a new handle");
    }

    Stage stage = Stage::Created;
    bool analysed = false;
    bool fastMode = false;
    bool diagonalStored = true;
    double zero = 0;
    double boost = 0;
    bool boosted = false;
    Rows a;  // as at setup
    Rows lu; // L below the diagonal, and U
    std::vector<int> p;
    std::vector<int> q;
};

using Stage = Refactorisation::Stage;

struct SparseHandle {};

struct Descriptor {
    cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
    int base = 0;
};

auto& refactorisations = *new Objects<Refactorisation>;
auto& sparseHandles = *new Objects<SparseHandle>;
auto& descriptors = *new Objects<Descriptor>;

cusolverStatus_t inSolver(const std::function<void()>& body, Needs needs = Needs::Context)
{
    const CUresult result = call(needs, body);
    return result == CUDA_SUCCESS               ? CUSOLVER_STATUS_SUCCESS
           : result == CUDA_ERROR_OUT_OF_MEMORY ? CUSOLVER_STATUS_ALLOC_FAILED
                                                : CUSOLVER_STATUS_INVALID_VALUE;
}

cusparseStatus_t inSparse(const std::function<void()>& body, Needs needs = Needs::Context)
{
    return call(needs, body) == CUDA_SUCCESS ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

cusolverStatus_t beforeSetup(cusolverRfHandle_t handle, const std::function<void(Refactorisation&)>& body)
{
    return inSolver([&] {
        require(refactorisations[handle].stage == Stage::Created, "a setting or a second setup after setup");
        body(refactorisations[handle]);
    });
}

cusolverStatus_t afterSetup(cusolverRfHandle_t handle, const std::function<void(Refactorisation&)>& body)
{
    return inSolver([&] {
        require(refactorisations[handle].stage != Stage::Created, "a call before setup");
        body(refactorisations[handle]);
    });
}

// Givens rotations turn [A b] into [R c]. Gives the first j with |R(j, j)| under the tolerance, or -1.
int triangulate(Rows& rows, double tolerance)
{
    const int n = static_cast<int>(rows.size());
    for (int j = 0; j < n; ++j) {
        for (int i = j + 1; i < n; ++i) {
            const auto below = rows[i].extract(j);
            if (!below || below.mapped() == 0)
                continue;
            const double length = std::hypot(rows[j][j], below.mapped());
            const double c = rows[j][j] / length;
            const double s = below.mapped() / length;
            for (const auto& entry : rows[i])
                rows[j].try_emplace(entry.first);
            for (auto upper = rows[j].upper_bound(j); upper != rows[j].end(); ++upper) {
                double& lower = rows[i][upper->first];
                const double rotated = c * upper->second + s * lower;
                lower = c * lower - s * upper->second;
                upper->second = rotated;
            }
            rows[j][j] = length;
        }
        if (std::fabs(rows[j][j]) < tolerance)
            return j;
    }
    return -1;
}

} // namespace

cusolverStatus_t cusolverRfCreate(cusolverRfHandle_t* handle)
{
    return inSolver([&] { refactorisations.create(handle); });
}

cusolverStatus_t cusolverRfDestroy(cusolverRfHandle_t handle)
{
    return inSolver([&] { refactorisations.destroy(handle); }, Needs::ContextAndCannotFail);
}

cusolverStatus_t cusolverRfSetMatrixFormat(cusolverRfHandle_t handle, cusolverRfMatrixFormat_t format,
                                           cusolverRfUnitDiagonal_t diagonal)
{
    return beforeSetup(handle, [&](Refactorisation& rf) {
        rf.diagonalStored = diagonal == CUSOLVERRF_UNIT_DIAGONAL_STORED_L;
        require(format == CUSOLVERRF_MATRIX_FORMAT_CSR &&
                    (rf.diagonalStored || diagonal == CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L),
                "a format that the stand-in lacks");
    });
}

cusolverStatus_t cusolverRfSetNumericProperties(cusolverRfHandle_t handle, double zero, double boost)
{
    return beforeSetup(handle, [&](Refactorisation& rf) {
        rf.zero = zero;
        rf.boost = boost;
    });
}

cusolverStatus_t cusolverRfGetNumericBoostReport(cusolverRfHandle_t handle,
                                                 cusolverRfNumericBoostReport_t* report)
{
    return afterSetup(handle, [&](const Refactorisation& rf) {
        *report = rf.boosted ? CUSOLVERRF_NUMERIC_BOOST_USED : CUSOLVERRF_NUMERIC_BOOST_NOT_USED;
    });
}

cusolverStatus_t cusolverRfSetAlgs(cusolverRfHandle_t handle, cusolverRfFactorization_t factoring,
                                   cusolverRfTriangularSolve_t solving)
{
    return beforeSetup(handle, [&](Refactorisation&) {
        require(factoring == CUSOLVERRF_FACTORIZATION_ALG0 && solving == CUSOLVERRF_TRIANGULAR_SOLVE_ALG1,
                "algorithms that are not known to work together");
    });
}

cusolverStatus_t cusolverRfSetResetValuesFastMode(cusolverRfHandle_t handle,
                                                  cusolverRfResetValuesFastMode_t mode)
{
    return beforeSetup(
        handle, [&](Refactorisation& rf) { rf.fastMode = mode == CUSOLVERRF_RESET_VALUES_FAST_MODE_ON; });
}

cusolverStatus_t cusolverRfSetupHost(int n, int entriesA, int* startsA, int* indicesA, double* valuesA,
                                     int entriesL, int* startsL, int* indicesL, double* valuesL, int entriesU,
                                     int* startsU, int* indicesU, double* valuesU, int* p, int* q,
                                     cusolverRfHandle_t handle)
{
    return beforeSetup(handle, [&](Refactorisation& rf) {
        require(rf.fastMode, "setup without the fast mode, which is not known to work");
        rf.a = fetchCsr(Side::Host, n, entriesA, startsA, indicesA, valuesA);
        Rows l = fetchCsr(Side::Host, n, entriesL, startsL, indicesL, valuesL);
        rf.lu = fetchCsr(Side::Host, n, entriesU, startsU, indicesU, valuesU);
        for (int i = 0; i < n; ++i) {
            const auto diagonal = l[i].extract(i);
            require(rf.diagonalStored ? diagonal && diagonal.mapped() == 1 : !diagonal,
                    "L's unit diagonal is not as the format says");
            require(l[i].upper_bound(i) == l[i].end(), "L is not lower triangular");
            require(!rf.lu[i].empty() && rf.lu[i].begin()->first == i, "a row of U starts off the diagonal");
            rf.lu[i].merge(l[i]);
        }
        rf.p = fetch(Side::Host, p, n);
        rf.q = fetch(Side::Host, q, n);
        requirePermutation(rf.p);
        requirePermutation(rf.q);
        rf.stage = Stage::SetUp;
    });
}

cusolverStatus_t cusolverRfAnalyze(cusolverRfHandle_t handle)
{
    return afterSetup(handle, [](Refactorisation& rf) {
        require(rf.stage == Stage::SetUp && !rf.analysed, "an analysis that does not follow setup");
        rf.analysed = true;
    });
}

cusolverStatus_t cusolverRfResetValues(int n, int entries, int* starts, int* indices, double* values, int* p,
                                       int* q, cusolverRfHandle_t handle)
{
    return afterSetup(handle, [&](Refactorisation& rf) {
        const Rows a = fetchCsr(Side::Device, n, entries, starts, indices, values);
        require(samePattern(a, rf.a), "another pattern than at setup");
        rf.requireSamePivots(p, q);
        const std::vector<int> newColumn = requirePermutation(rf.q);
        bool dropped = false;
        for (int i = 0; i < n; ++i) {
            for (auto& entry : rf.lu[i])
                entry.second = 0;
            for (const auto& [j, value] : a[rf.p[i]])
                if (const auto target = rf.lu[i].find(newColumn[j]); target != rf.lu[i].end())
                    target->second = value;
                else
                    dropped = true;
        }
        tesseraStandIn.silentBreaches += dropped;
        rf.boosted = false;
        rf.stage = Stage::Reset;
    });
}

cusolverStatus_t cusolverRfRefactor(cusolverRfHandle_t handle)
{
    bool regular = true;
    const cusolverStatus_t status = afterSetup(handle, [&](Refactorisation& rf) {
        ++tesseraStandIn.refactorisations;
        tesseraStandIn.silentBreaches += !rf.analysed || rf.stage != Stage::Reset;
        regular = !rf.analysed || rf.eliminate();
        tesseraStandIn.zeroPivots += !regular;
        rf.stage = regular ? Stage::Factoring : Stage::Failed;
        enqueue(nullptr, [handle] {
            if (Stage& stage = refactorisations[handle].stage; stage == Stage::Factoring)
                stage = Stage::Factored;
        });
    });
    return regular ? status : CUSOLVER_STATUS_ZERO_PIVOT;
}

cusolverStatus_t cusolverRfSolve(cusolverRfHandle_t handle, int* p, int* q, int count, double* temporary,
                                 int temporaryStride, double* b, int stride)
{
    return afterSetup(handle, [&](const Refactorisation& rf) {
        const int n = static_cast<int>(rf.lu.size());
        require(rf.stage != Stage::Factoring, "a solve before the refactorisation was waited for");
        require(rf.stage == Stage::Factored, "a solve without a successful refactorisation");
        require(count == 1, "more than one right-hand side");
        require(temporaryStride >= n && stride >= n, "a leading dimension under n");
        require(temporary != b, "Temp and XF are the same memory");
        rf.requireSamePivots(p, q);
        fetch(Side::Device, temporary, temporaryStride);
        fetch(Side::Device, b, n);
        enqueue(nullptr, [=] { refactorisations[handle].substitute(behind(temporary, n), behind(b, n)); });
    });
}

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* descriptor)
{
    return inSparse([&] { descriptors.create(descriptor); });
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t descriptor)
{
    return inSparse([&] { descriptors.destroy(descriptor); }, Needs::ContextAndCannotFail);
}

cusparseStatus_t cusparseSetMatType(cusparseMatDescr_t descriptor, cusparseMatrixType_t type)
{
    return inSparse([&] { descriptors[descriptor].type = type; });
}

cusparseStatus_t cusparseSetMatIndexBase(cusparseMatDescr_t descriptor, cusparseIndexBase_t base)
{
    return inSparse([&] { descriptors[descriptor].base = base == CUSPARSE_INDEX_BASE_ONE; });
}

cusolverStatus_t cusolverSpCreate(cusolverSpHandle_t* handle)
{
    return inSolver([&] { sparseHandles.create(handle); });
}

cusolverStatus_t cusolverSpDestroy(cusolverSpHandle_t handle)
{
    return inSolver([&] { sparseHandles.destroy(handle); }, Needs::ContextAndCannotFail);
}

// A singular matrix gets success, and an x that looks harmless.
cusolverStatus_t cusolverSpDcsrlsvqr(cusolverSpHandle_t handle, int n, int entries,
                                     cusparseMatDescr_t descriptor, const double* values, const int* starts,
                                     const int* indices, const double* bAt, double tolerance, int reorder,
                                     double* xAt, int* singularity)
{
    return inSolver([&] {
        sparseHandles[handle];
        require(descriptors[descriptor].type == CUSPARSE_MATRIX_TYPE_GENERAL, "a matrix that is not general");
        require(reorder >= 0 && reorder <= 3, "an unknown ordering");
        Rows rows = fetchCsr(Side::Device, n, entries, starts, indices, values, descriptors[descriptor].base);
        const std::vector<double> b = fetch(Side::Device, bAt, n);
        fetch(Side::Device, xAt, n);
        fetch(Side::Host, singularity, 1);
        ++tesseraStandIn.qrSolves;
        for (int i = 0; i < n; ++i)
            rows[i][n] = b[i];
        *singularity = triangulate(rows, tolerance);
        std::vector<double> x(n);
        for (int i = n - 1; i >= 0 && *singularity < 0; --i) {
            x[i] = rows[i][n];
            for (auto entry = rows[i].upper_bound(i); entry->first < n; ++entry)
                x[i] -= entry->second * x[entry->first];
            x[i] /= rows[i][i];
        }
        enqueue(nullptr, [=] { std::ranges::copy(x, behind(xAt, n)); });
    });
}
