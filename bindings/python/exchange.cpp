#include "bindings/python/exchange.h"

#include "core/array/graph/node.h"
#include "core/array/graph/trace.h"
#include "core/device/interop.h"

#include <cstring>

namespace tessera::python {
namespace {

nb::dlpack::dtype foreignTypeOf(DType type)
{
    using Code = nb::dlpack::dtype_code;
    const Code code = isComplex(type)       ? Code::Complex
                      : isInexact(type)     ? Code::Float
                      : type == DType::Bool ? Code::Bool
                                            : Code::Int;
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeOf(type)), 1};
}

// Where the elements of a foreign array lie.
struct Layout {
    // The strides count elements.
    Layout(const void* data, DType element, Shape lengths, const std::vector<std::int64_t>& strides)
        : shape(std::move(lengths)), type(element)
    {
        std::int64_t rowMajorStep = 1;
        for (int axis = static_cast<int>(shape.size()); axis-- > 0; rowMajorStep *= shape[axis]) {
            const std::int64_t step = shape[axis] > 1 ? strides[axis] : rowMajorStep;
            rowMajor &= step == rowMajorStep;
            if (step != 0 && shape[axis] > 1)
                map.terms.insert(map.terms.begin(), {axis, step});
            span += std::abs(step) * (shape[axis] - 1);
            origin -= std::min<std::int64_t>(step, 0) * (shape[axis] - 1);
        }
        if (elementCount(shape) == 0) {
            rowMajor = true;
            span = origin = 0;
        }
        map.offset = origin;
        first = const_cast<char*>(static_cast<const char*>(data)) -
                origin * static_cast<std::int64_t>(sizeOf(type));
    }

    Shape spanShape() const { return rowMajor ? shape : Shape{span}; }
    Array arranged(const Array& spanned) const { return rowMajor ? spanned : view(spanned, shape, {map}); }

    Shape shape;
    DType type;
    bool rowMajor = true;
    array::AxisMap map;
    std::int64_t span = 1;   // elements from the lowest address to the highest
    std::int64_t origin = 0; // the first element's place among them
    char* first = nullptr;
};

DType typeOfForeign(nb::dlpack::dtype foreign)
{
    for (int code = 0; code <= static_cast<int>(DType::C128); ++code)
        if (foreignTypeOf(static_cast<DType>(code)) == foreign)
            return static_cast<DType>(code);
    throw InputError("this array's type cannot be taken as it lies",
                     "Convert it to int32, int64, float32 or float64.");
}

// Python's buffer protocol takes a fifth of the time of DLPack. Nothing if a stride parts an element.
std::optional<Layout> layoutOfNumpy(nb::handle array)
{
    using Code = nb::dlpack::dtype_code;
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_RECORDS_RO) != 0)
        throw nb::python_error();
    const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> releaser(&view, PyBuffer_Release);
    const std::string_view format = view.format;
    const Code code = format.find('Z') != std::string_view::npos       ? Code::Complex
                      : format.ends_with('d') || format.ends_with('f') ? Code::Float
                      : format.ends_with('?')                          ? Code::Bool
                                                                       : Code::Int;
    std::vector<std::int64_t> strides(view.strides, view.strides + view.ndim);
    for (std::int64_t& stride : strides) {
        if (stride % view.itemsize != 0)
            return std::nullopt;
        stride /= view.itemsize;
    }
    const DType type =
        typeOfForeign({static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * view.itemsize), 1});
    return Layout(view.buf, type, {view.shape, view.shape + view.ndim}, strides);
}

HostArray copyOfMemory(const HostArray& values)
{
    HostArray copy(values.dtype(), values.shape());
    if (copy.size() > 0)
        std::memcpy(copy.memory().get(), values.memory().get(), copy.bytes());
    return copy;
}

void appendArrays(const Value& x, array::Arrays& arrays)
{
    if (x.as<Array>() && !x.matrix())
        arrays.push_back(x.array());
    for (std::size_t k = 0; x.list() && k < x.list()->items.size(); ++k)
        appendArrays(x.list()->items[k], arrays);
}

Interoperable& cudaOf(Engine& engine)
{
    auto* device = dynamic_cast<Interoperable*>(&engine.device());
    if (!device)
        throw InputError("the array is not on a CUDA device");
    return *device;
}

template <class Exported>
nb::object exported(const std::shared_ptr<void>& memory, const Array& x, int deviceType, int ordinal)
{
    const nb::capsule owner(new std::shared_ptr<void>(memory),
                            [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
    const std::vector<std::size_t> shape(x.shape().begin(), x.shape().end());
    static char nothing = 0; // NumPy takes a null pointer for a request to allocate
    return Exported(memory ? memory.get() : &nothing, shape.size(), shape.data(), owner, nullptr,
                    foreignTypeOf(x.dtype()), deviceType, ordinal)
        .cast(nb::rv_policy::reference);
}

} // namespace

Array Loans::take(nb::handle array)
{
    constexpr std::size_t repaysALoan = 1 << 16;
    constexpr std::int64_t mostSpanForAnElement = 4;
    const std::optional<Layout> layout = layoutOfNumpy(array);
    if (!layout || layout->span > mostSpanForAnElement * elementCount(layout->shape))
        return take(array.attr("copy")());

    // Within a call, the array may become a constant of a traced function.
    if (layout->span * sizeOf(layout->type) < repaysALoan || embed::Call::isUnderWay())
        return layout->arranged(
            copyOfMemory({layout->type, layout->spanShape(), Buffer::borrow(layout->first, 0).memory}));
    const HostArray borrowed(layout->type, layout->spanShape(), {held(nb::borrow(array)), layout->first});
    return layout->arranged(loans_.emplace_back(Array(borrowed), borrowed).elements);
}

bool Loans::isBorrowed(const Array& x) const
{
    const auto definition = x.node().definition();
    const auto* stored = definition->as<array::Stored>();
    return stored && std::ranges::any_of(loans_, [&](const Loan& loan) {
               const auto start = reinterpret_cast<std::uintptr_t>(loan.memory.memory().get());
               const auto within = [&](const void* address) {
                   return reinterpret_cast<std::uintptr_t>(address) - start < loan.memory.bytes();
               };
               return within(stored->buffer.memory.get()) ||
                      (stored->host && within(stored->host->memory().get()));
           });
}

void Loans::copyWhatIsHeld()
{
    for (const Loan& loan : loans_)
        if (isBorrowed(loan.elements))
            loan.elements.node().store(loan.elements.handle().use_count() > 1
                                           ? array::Stored{.host = copyOfMemory(loan.memory)}
                                           : array::Stored{});
}

void Loans::settle(const Value& result)
{
    if (loans_.empty())
        return;
    array::Arrays results;
    appendArrays(result, results);
    std::size_t resultBytes = 0;
    for (const Array& x : results)
        resultBytes += x.size() * sizeOf(x.dtype());
    std::size_t loanBytes = 0;
    for (const Loan& loan : loans_)
        loanBytes += loan.memory.bytes();

    // A result that is far larger than its input stays lazy, for it may only be summed.
    const auto isShared = [](const Loan& loan) { return loan.memory.memory().use_count() > 1; };
    if (resultBytes > 2 * loanBytes)
        copyWhatIsHeld();
    if (std::ranges::any_of(loans_, isShared))
        evaluate(results);
    for (const Array& x : results)
        if (isBorrowed(x))
            x.node().store({.host = copyOfMemory(x.toHost())});
    copyWhatIsHeld();
}

nb::object numpyArrayOf(const Handle& x, bool writable)
{
    const Array array = x.value.array();
    embed::engineIn(x.value);
    HostArray values = knownValues(array).value_or(HostArray());
    if (!values.memory())
        runWatched(x.engine, [&] { values = array.toHost(); });
    return writable
               ? exported<nb::ndarray<nb::numpy>>(values.memory(), array, nb::device::cpu::value, 0)
               : exported<nb::ndarray<nb::numpy, nb::ro>>(values.memory(), array, nb::device::cpu::value, 0);
}

nb::object sharedOnCuda(const Handle& x)
{
    const Array array = x.value.array();
    embed::engineIn(x.value);
    Interoperable& cuda = cudaOf(*x.engine);
    Buffer buffer;
    runWatched(x.engine, [&] {
        buffer = bufferOf(array);
        x.engine->wait();
    });
    // The other library may let go while its kernels still read, and the buffer would then serve new results.
    const auto release = [&cuda, kept = buffer.memory](void*) {
        try {
            cuda.waitForOthers();
        } catch (const DeviceError&) { // the next use of the device reports it
        }
    };
    return exported<nb::ndarray<nb::array_api, nb::ro>>({buffer.memory.get(), release}, array,
                                                        nb::device::cuda::value, cuda.ordinal());
}

Handle copiedFromCuda(const Foreign& foreign)
{
    const Layout layout(foreign.data(), typeOfForeign(foreign.dtype()),
                        {foreign.shape_ptr(), foreign.shape_ptr() + foreign.ndim()},
                        {foreign.stride_ptr(), foreign.stride_ptr() + foreign.ndim()});
    Handle copy{{}, embed::engineNamed("cuda:" + std::to_string(foreign.device_id()))};
    runWatched(copy.engine, [&] {
        cudaOf(*copy.engine).waitForOthers();
        const Buffer theirs = Buffer::borrow(layout.first, layout.span * sizeOf(layout.type));
        const Array lent = layout.arranged(storedOn(copy.engine, layout.type, layout.spanShape(), {theirs}));
        copy.value = storedOn(copy.engine, layout.type, layout.shape, {array::copyOf(lent)});
        copy.engine->wait(); // the other library may then change its array
    });
    return copy;
}

} // namespace tessera::python
