#include "include/tessera/tessera.h"

#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"
#include "core/base/host.h"
#include "core/base/limits.h"
#include "core/embed/functions.h"
#include "core/script/operators.h"

#include <fmt/format.h>

#include <cstring>
#include <memory>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): these are C's names
struct tessera_value {
    tessera::array::Value value;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace tessera;
using array::Value;

struct CallbackFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

thread_local std::string lastError;
thread_local std::string pendingWarnings;

tessera_status statusOf(const std::exception& error)
{
    if (dynamic_cast<const CallbackFailure*>(&error))
        return TESSERA_CALLBACK_ERROR;
    if (dynamic_cast<const LimitError*>(&error) || dynamic_cast<const std::bad_alloc*>(&error))
        return TESSERA_LIMIT_ERROR;
    if (dynamic_cast<const DeviceError*>(&error))
        return TESSERA_DEVICE_ERROR;
    if (dynamic_cast<const FileError*>(&error) || dynamic_cast<const ParseError*>(&error))
        return TESSERA_FILE_ERROR;
    return dynamic_cast<const Error*>(&error) ? TESSERA_INPUT_ERROR : TESSERA_INTERNAL_ERROR;
}

template <class Work>
tessera_status
guarded(Work work) noexcept // NOLINT(bugprone-exception-escape): only if a message finds no memory
{
    try {
        work();
        return TESSERA_OK;
    } catch (const std::exception& error) {
        lastError = describe(error);
        return statusOf(error);
    } catch (...) {
        lastError = "a callback has thrown";
        return TESSERA_CALLBACK_ERROR;
    }
}

template <class T>
T* required(T* pointer, const char* name)
{
    if (!pointer)
        throw InputError(fmt::format("`{}` is NULL", name));
    return pointer;
}

template <class Make>
tessera_status made(tessera_value** out, Make make) noexcept
{
    return guarded([&] {
        *required(out, "out") = nullptr;
        *out = std::make_unique<tessera_value>(tessera_value{make()}).release();
    });
}

Value valueIn(const tessera_value* handle)
{
    return handle ? handle->value : Value();
}

std::vector<Value> valuesIn(std::size_t count, const tessera_value* const* handles)
{
    std::vector<Value> values(count);
    if (count > 0)
        std::transform(required(handles, "arguments"), handles + count, values.begin(), valueIn);
    return values;
}

DType typeIn(tessera_type type)
{
    if (static_cast<unsigned>(type) > TESSERA_C128)
        throw InputError(fmt::format("{} is no tessera_type", static_cast<int>(type)));
    return static_cast<DType>(type);
}

// Does the work on the engine of these values, and collects its warnings.
template <class Work>
auto onEngineOf(const std::vector<Value>& values, Work work)
{
    constexpr std::size_t longestWarnings = 1 << 16;
    std::shared_ptr<array::Engine> engine;
    for (const Value& value : values)
        if (std::shared_ptr<array::Engine> own = embed::engineIn(value); !engine)
            engine = std::move(own);
    const Progress silent;
    const embed::Call call(engine ? engine : embed::usualEngine(), silent);
    auto result = work();
    for (const std::string& warning : array::Engine::current()->takeMessages().warnings)
        if (pendingWarnings.size() < longestWarnings)
            pendingWarnings += warning + '\n';
    return result;
}

Value calledBack(tessera_callback callback, void* data, const array::Arguments& arguments)
{
    if (!arguments.named.empty())
        throw InputError("a callback takes no named arguments");
    std::vector<tessera_value> held;
    held.reserve(arguments.positional.size());
    std::vector<const tessera_value*> handles;
    handles.reserve(arguments.positional.size());
    for (const Value& value : arguments.positional)
        handles.push_back(&held.emplace_back(value));
    tessera_value* out = nullptr;
    lastError.clear();
    const tessera_status status = callback(data, handles.size(), handles.data(), &out);
    const std::unique_ptr<tessera_value> own(std::ranges::count(handles, out) > 0 ? nullptr : out);
    if (status != TESSERA_OK)
        throw CallbackFailure(lastError.empty() ? "a callback has failed" : lastError);
    embed::engineIn(valueIn(out));
    return valueIn(out);
}

} // namespace

const char* tessera_version()
{
    return version().data();
}

const char* tessera_last_error()
{
    return lastError.c_str();
}

const char* tessera_take_warnings()
{
    thread_local std::string taken;
    taken = std::exchange(pendingWarnings, {});
    return taken.c_str();
}

tessera_status tessera_configure(const char* device, int threads)
{
    return guarded([&] { embed::configure({required(device, "device"), threads}); });
}

tessera_status tessera_array(tessera_type type, int rank, const int64_t* shape, tessera_layout layout,
                             const void* elements, tessera_value** out)
{
    return made(out, [&] {
        if (rank < 0 || std::cmp_greater(rank, limits::axes))
            throw InputError(fmt::format("an array has from 0 to {} axes, not {}", limits::axes, rank));
        Shape lengths(rank > 0 ? required(shape, "shape") : shape, shape + rank);
        if (layout == TESSERA_COLUMN_MAJOR)
            std::ranges::reverse(lengths);
        const HostArray copy(typeIn(type), lengths);
        if (copy.size() > 0)
            std::memcpy(copy.memory().get(), required(elements, "elements"), copy.bytes());
        return onEngineOf(
            {}, [&] { return layout == TESSERA_COLUMN_MAJOR ? transpose(Array(copy)) : Array(copy); });
    });
}

tessera_status tessera_real(double x, tessera_value** out)
{
    return made(out, [&] { return Array(x); });
}

tessera_status tessera_integer(int64_t n, tessera_value** out)
{
    return made(out, [&] { return Array(n); });
}

tessera_status tessera_text(const char* text, tessera_value** out)
{
    return made(out, [&] { return Value(std::string(required(text, "text"))); });
}

tessera_status tessera_list(size_t count, const tessera_value* const* items, int isTuple, tessera_value** out)
{
    return made(out, [&] { return Value(valuesIn(count, items), isTuple != 0); });
}

tessera_status tessera_function(const char* name, tessera_value** out)
{
    return made(out, [&] { return embed::functionNamed(required(name, "name")); });
}

const char* tessera_function_name(size_t index)
{
    const char* name = nullptr;
    guarded([&] {
        if (index < embed::functions().size())
            name = std::next(embed::functions().begin(), static_cast<std::ptrdiff_t>(index))->first.c_str();
    });
    return name;
}

tessera_status tessera_function_of(tessera_callback callback, void* data, void (*release)(void*),
                                   tessera_value** out)
{
    std::unique_ptr<void, void (*)(void*)> owner(release ? data : nullptr, release);
    return made(out, [&] {
        const auto call =
            [callback = required(callback, "callback"), data, kept = std::shared_ptr<void>(std::move(owner))](
                const array::Arguments& arguments) { return calledBack(callback, data, arguments); };
        return Value(Value::Function{"callback", call});
    });
}

tessera_status tessera_call(const tessera_value* function, size_t count,
                            const tessera_value* const* arguments, const char* const* names,
                            tessera_value** out)
{
    return made(out, [&] {
        const std::vector<Value> values = valuesIn(count, arguments);
        array::Arguments sorted;
        for (std::size_t k = 0; k < count; ++k)
            if (names && names[k])
                sorted.named.emplace_back(names[k], values[k]);
            else
                sorted.positional.push_back(values[k]);
        return onEngineOf(values, [&] { return valueIn(function).function().call(sorted); });
    });
}

tessera_status tessera_describe(const tessera_value* value, tessera_info* info)
{
    return guarded([&] {
        *required(info, "info") = {};
        if (!value)
            return;
        const Value& own = value->value;
        if (const auto* x = own.as<Array>()) {
            info->kind = own.matrix() ? TESSERA_SPARSE : x->node().trace ? TESSERA_TRACED : TESSERA_ARRAY;
            info->type = static_cast<tessera_type>(x->dtype());
            info->rank = x->rank();
            info->shape = x->shape().data();
        } else if (own.list()) {
            info->kind = TESSERA_LIST;
            info->length = own.list()->items.size();
        } else if (!own.isNone()) {
            info->kind = own.as<std::string>() ? TESSERA_TEXT : TESSERA_FUNCTION;
            info->text = (own.as<std::string>() ? own.text() : own.function().name).c_str();
        }
    });
}

tessera_status tessera_item(const tessera_value* value, int64_t index, tessera_value** out)
{
    return made(out, [&] {
        return onEngineOf({valueIn(value)}, [&] { return array::itemOf(valueIn(value), index); });
    });
}

tessera_status tessera_read(const tessera_value* value, tessera_type type, tessera_layout layout,
                            void* elements, size_t bytes)
{
    return guarded([&] {
        const HostArray values = onEngineOf({valueIn(value)}, [&] {
            const Array x = valueIn(value).array();
            if (const std::size_t needed = x.size() * sizeOf(typeIn(type)); bytes != needed)
                throw InputError(fmt::format("an array of shape {} takes {} bytes as {}, not {}",
                                             describe(x.shape()), needed, nameOf(typeIn(type)), bytes));
            if (!isComplex(typeIn(type)))
                array::requireReal(x.dtype(), "reading in that type");
            return fitted(layout == TESSERA_COLUMN_MAJOR ? transpose(x) : x, typeIn(type)).toHost();
        });
        if (bytes > 0)
            std::memcpy(required(elements, "elements"), values.memory().get(), bytes);
    });
}

tessera_status tessera_copy(const tessera_value* value, tessera_value** out)
{
    return made(out, [&] { return valueIn(value); });
}

void tessera_free(tessera_value* value)
{
    delete value;
}
