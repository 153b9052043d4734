// The matlab module: matio's variables as arrays and sparse matrices.

#include "core/io/array/matlab/matlab.h"

#include "core/io/matrix/matrix_entries.h"

#include <matio.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace tessera::io {
namespace {

// matio reports faults only through one global log, and HDF5 may be built without locks.
class MatioCall {
public:
    explicit MatioCall(const std::filesystem::path& path) : path_(path), lock_(mutex)
    {
        faulted = false;
        // NOLINTNEXTLINE(readability-non-const-parameter): matio's type
        Mat_LogInitFunc("tessera", [](int level, char*) { faulted |= level <= (MATIO_LOG_LEVEL_WARNING); });
    }

    // Throws unless the condition holds, and matio has had no complaint.
    void require(bool holds) const
    {
        if (!holds || faulted)
            throw ParseError(path_, 0, "the MATLAB file is truncated or damaged",
                             "Download or save the file again.");
    }

private:
    static inline std::recursive_mutex mutex;
    static inline bool faulted = false;

    const std::filesystem::path& path_;
    std::scoped_lock<std::recursive_mutex> lock_;
};

// Calls `function` with a zero of the type that matio stores, and one of the type that arrays have for it.
template <class Function>
auto withMatioType(const MatioCall& call, matio_types type, Function function)
{
    switch (type) {
    case MAT_T_INT8: return function(std::int8_t{}, std::int32_t{});
    case MAT_T_UINT8: return function(std::uint8_t{}, std::int32_t{});
    case MAT_T_INT16: return function(std::int16_t{}, std::int32_t{});
    case MAT_T_UINT16: return function(std::uint16_t{}, std::int32_t{});
    case MAT_T_INT32: return function(std::int32_t{}, std::int32_t{});
    case MAT_T_UINT32: return function(std::uint32_t{}, std::int64_t{});
    case MAT_T_INT64: return function(std::int64_t{}, std::int64_t{});
    case MAT_T_UINT64: return function(std::uint64_t{}, std::int64_t{});
    case MAT_T_SINGLE: return function(0.0F, 0.0F);
    default: call.require(type == MAT_T_DOUBLE); return function(0.0, 0.0);
    }
}

// A variable's numbers. The imaginary parts, if any, lie apart from the real ones.
template <class Stored>
struct SplitValues {
    const Stored* real = nullptr;
    const Stored* imaginary = nullptr;

    SplitValues(const MatioCall& call, const void* data, bool complex)
    {
        if (!complex) {
            real = static_cast<const Stored*>(data);
        } else if (const auto* parts = static_cast<const mat_complex_split_t*>(data)) {
            real = static_cast<const Stored*>(parts->Re);
            imaginary = static_cast<const Stored*>(parts->Im);
        }
        call.require(real && (imaginary || !complex));
    }

    std::complex<double> operator[](std::size_t k) const
    {
        return {static_cast<double>(real[k]), imaginary ? static_cast<double>(imaginary[k]) : 0};
    }
};

// An array whose elements are valueAt(k), for k their position in column-major order.
template <class T, class Function>
HostArray fromColumnMajor(const Shape& shape, Function valueAt)
{
    HostArray array(dtypeOf<T>(), shape);
    Shape strides(shape.size(), 1);
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    Shape index(shape.size());
    std::int64_t position = 0;
    for (T& element : array.elements<T>()) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number
        element = static_cast<T>(valueAt(position));
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            position += strides[axis];
            if (++index[axis] < shape[axis])
                break;
            position -= strides[axis] * std::exchange(index[axis], 0);
        }
    }
    return array;
}

class MatFile {
public:
    MatFile(std::filesystem::path path, const std::filesystem::path& file) : path_(std::move(path))
    {
        const MatioCall call(path_);
        file_ = Mat_Open(file.c_str(), MAT_ACC_RDONLY);
    }

    MatFile(const MatFile&) = delete;
    MatFile& operator=(const MatFile&) = delete;

    ~MatFile()
    {
        const MatioCall call(path_);
        std::ranges::for_each(variables_, Mat_VarFree);
        if (file_)
            Mat_Close(file_);
    }

    // Reads the names, types and shapes.
    const std::vector<matvar_t*>& list()
    {
        const MatioCall call(path_);
        call.require(file_ != nullptr);
        while (matvar_t* variable = Mat_VarReadNextInfo(file_))
            variables_.push_back(variable);
        call.require(true);
        return variables_;
    }

    LoadedNumbers read(matvar_t& variable, const std::string& name) const
    {
        const MatioCall call(path_);
        const Shape shape(variable.dims, variable.dims + variable.rank);
        call.require(std::ranges::min(shape) >= 0);
        const bool sparse = variable.class_type == MAT_C_SPARSE;
        if (sparse && Mat_GetVersion(file_) == MAT_FT_MAT4) // matio takes their entries for sorted
            throw ParseError(path_, 0, quote(name) + " is a sparse matrix in the format of MATLAB 4",
                             "Save it in a later one, as with -v7.");
        if (!sparse && elementCount(shape) == 0)
            return LoadedArray{HostArray(DType::F64, shape)};
        if (!sparse)
            requireHostMemory(DType::C128, shape); // room for matio's copy and for ours
        call.require(variable.data || Mat_VarReadDataAll(file_, &variable) == MATIO_E_NO_ERROR);
        call.require(variable.data != nullptr);
        if (sparse)
            return sparseOf(call, variable);
        return LoadedArray{denseOf(call, variable, shape, name)};
    }

private:
    HostArray denseOf(const MatioCall& call, const matvar_t& variable, const Shape& shape,
                      const std::string& name) const
    {
        return withMatioType(call, variable.data_type, [&]<class Stored, class Kept>(Stored, Kept) {
            call.require(variable.nbytes == elementCount(shape) * sizeof(Stored));
            const SplitValues<Stored> values(call, variable.data, variable.isComplex);
            using Complex = std::complex<std::conditional_t<std::is_same_v<Kept, float>, float, double>>;
            if (variable.isComplex)
                return fromColumnMajor<Complex>(shape, [&](std::size_t k) { return values[k]; });
            if (variable.isLogical)
                return fromColumnMajor<bool>(shape, [&](std::size_t k) { return values.real[k] != 0; });
            return fromColumnMajor<Kept>(shape, [&](std::size_t k) {
                if constexpr (std::is_same_v<Stored, std::uint64_t>)
                    if (!std::in_range<Kept>(values.real[k]))
                        throw ParseError(path_, 0, quote(name) + " has a value past the range of i64",
                                         "Save it as double.");
                return values.real[k];
            });
        });
    }

    // Column j has the entries from jc[j] up to jc[j + 1], and ir gives their rows.
    LoadedMatrix sparseOf(const MatioCall& call, const matvar_t& variable) const
    {
        const auto& stored = *static_cast<const mat_sparse_t*>(variable.data);
        call.require(variable.rank == 2 && stored.jc && stored.njc > 0 && stored.njc - 1 == variable.dims[1]);
        const std::span starts(stored.jc, stored.njc);
        const std::size_t count = starts.back();
        call.require(starts[0] == 0 && std::ranges::is_sorted(starts));
        call.require(count == 0 || (stored.ir && count <= stored.nir && count <= stored.ndata));
        MatrixEntries entries(path_, 0, variable.dims[0], variable.dims[1], count);
        entries.reserve(count, variable.isComplex);
        if (count > 0)
            withMatioType(call, variable.data_type, [&]<class Stored>(Stored, auto) {
                const SplitValues<Stored> values(call, stored.data, variable.isComplex);
                for (std::size_t j = 0; j + 1 < starts.size(); ++j)
                    for (std::size_t k = starts[j]; k < starts[j + 1]; ++k)
                        entries.add(entries.row(stored.ir[k], 0, 0), static_cast<int>(j), values[k], 0);
            });
        return entries.finish();
    }

    std::filesystem::path path_;
    mat_t* file_ = nullptr;
    std::vector<matvar_t*> variables_;
};

void addVariable(const std::shared_ptr<MatFile>& file, matvar_t* variable, const std::string& name,
                 std::vector<Variable>& all)
{
    const bool shaped = variable && variable->rank > 0 && variable->dims;
    if (shaped && variable->class_type >= MAT_C_SPARSE && variable->class_type <= MAT_C_UINT64) {
        all.push_back({name, [=] { return file->read(*variable, name); }});
    } else if (shaped && variable->class_type == MAT_C_STRUCT && variable->data &&
               std::count(variable->dims, variable->dims + variable->rank, 1) == variable->rank) {
        char* const* fields = Mat_VarGetStructFieldnames(variable);
        for (std::size_t k = 0; fields && k < Mat_VarGetNumberOfFields(variable); ++k)
            addVariable(file, Mat_VarGetStructFieldByIndex(variable, k, 0), name + "." + fields[k], all);
    } else {
        all.push_back({name});
    }
}

std::vector<Variable> listWithMatio(const std::filesystem::path& path, const std::filesystem::path& copy)
{
    const auto file = std::make_shared<MatFile>(path, copy);
    std::vector<Variable> all;
    for (matvar_t* variable : file->list())
        if (variable->name)
            addVariable(file, variable, variable->name, all);
    return all;
}

} // namespace
} // namespace tessera::io

const tessera::io::MatlabModule* tesseraMatlab()
{
    static constexpr tessera::io::MatlabModule module{tessera::io::listWithMatio};
    return &module;
}
