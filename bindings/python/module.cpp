// tessera._core. Values cross as None, numbers, texts, lists, tuples, NumPy arrays and handles, and one with
// a label as {label: value}. tessera._calls makes those of everything else.

#include "bindings/python/exchange.h"

#include "core/array/graph/node.h"
#include "core/base/host.h"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace tessera::python {
namespace {

struct PythonFunction {
    std::shared_ptr<PyObject> entry;    // takes the arguments and the keywords
    std::shared_ptr<PyObject> original; // which comes back in its place

    Value operator()(const array::Arguments& arguments) const;
};

nb::object toPython(const Value& x, const std::shared_ptr<Engine>& engine);

nb::object withoutLabel(const Value& x, const std::shared_ptr<Engine>& engine)
{
    if (const auto* numbers = x.as<Array>()) {
        const array::Node& node = numbers->node();
        if (node.weak && !isInexact(node.dtype) && node.definition()->as<array::Scalar>())
            return node.dtype == DType::Bool ? nb::cast(x.flag())
                   : node.huge               ? nb::cast(x.real())
                                             : nb::cast(x.integer());
        return nb::cast(Handle{x, node.engine ? node.engine : engine});
    }
    if (x.list()) {
        nb::list items;
        for (const Value& item : x.list()->items)
            items.append(toPython(item, engine));
        return x.list()->tuple ? nb::object(nb::tuple(items)) : nb::object(items);
    }
    if (const auto* f = x.as<Value::Function>()) {
        const auto* own = f->call.target<PythonFunction>();
        return own ? nb::borrow(own->original.get()) : nb::cast(Handle{x, nullptr});
    }
    return x.isNone() ? nb::none() : x.as<std::string>() ? textOf(x.text()) : nb::object(nb::ellipsis());
}

nb::object toPython(const Value& x, const std::shared_ptr<Engine>& engine)
{
    if (x.label() == 0)
        return withoutLabel(x, engine);
    nb::dict labelled;
    labelled[nb::int_(x.label())] = withoutLabel(x.labelled(0), engine);
    return labelled;
}

bool isSequence(nb::handle x)
{
    return PyTuple_Check(x.ptr()) || PyList_Check(x.ptr());
}

Value fromPython(nb::handle x, Loans& loans)
{
    if (nb::isinstance<Handle>(x))
        return nb::cast<const Handle&>(x).value;
    if (x.is_none())
        return {};
    if (PyBool_Check(x.ptr()))
        return Array(x.is(Py_True));
    if (PyLong_Check(x.ptr()))
        return Array(nb::cast<std::int64_t>(x));
    if (PyFloat_Check(x.ptr()))
        return Array(nb::cast<double>(x));
    if (PyComplex_Check(x.ptr()))
        return Array(nb::cast<std::complex<double>>(x));
    if (PyUnicode_Check(x.ptr())) {
        const auto bytes = nb::cast<nb::bytes>(x.attr("encode")("utf-8", "surrogateescape"));
        return Value(std::string(bytes.c_str(), bytes.size()));
    }
    if (x.is(Py_Ellipsis))
        return Value(array::Ellipsis());
    if (isSequence(x)) {
        std::vector<Value> items;
        for (const nb::handle item : x)
            items.push_back(fromPython(item, loans));
        return Value(std::move(items), PyTuple_Check(x.ptr()));
    }
    if (PyDict_Check(x.ptr())) {
        const auto [label, inner] = *nb::borrow<nb::dict>(x).begin();
        return fromPython(inner, loans).labelled(nb::cast<std::int64_t>(label));
    }
    return loans.take(x);
}

// Finds the engine of the first array that lies on one, or else that of the first single number.
struct EngineSearch {
    std::shared_ptr<Engine> ofArray;
    std::shared_ptr<Engine> ofNumber;

    void visit(nb::handle x)
    {
        if (nb::isinstance<Handle>(x)) {
            const auto& handle = nb::cast<const Handle&>(x);
            const std::shared_ptr<Engine> own = embed::engineIn(handle.value);
            ofArray = ofArray ? ofArray : own;
            ofNumber = ofNumber ? ofNumber : handle.engine;
        } else if (PyDict_Check(x.ptr())) {
            visit(nb::borrow<nb::dict>(x).values());
        } else if (isSequence(x)) {
            for (const nb::handle item : x)
                visit(item);
        }
    }

    std::shared_ptr<Engine> found() const
    {
        return ofArray ? ofArray : ofNumber && !embed::Call::isUnderWay() ? ofNumber : embed::usualEngine();
    }
};

Value PythonFunction::operator()(const array::Arguments& arguments) const
{
    const std::shared_ptr<Engine> engine = Engine::current();
    const nb::gil_scoped_acquire lock;
    nb::list positional;
    for (const Value& value : arguments.positional)
        positional.append(toPython(value, engine));
    nb::dict named;
    for (const auto& [name, value] : arguments.named)
        named[name.c_str()] = toPython(value, engine);
    const nb::object result = nb::handle(entry.get())(positional, named);
    EngineSearch().visit(result);
    Loans none;
    return fromPython(result, none);
}

nb::object callFunction(const Handle& function, const nb::list& positional, const nb::dict& named,
                        const std::string& device)
{
    EngineSearch search;
    search.visit(positional);
    if (!named.empty())
        search.visit(named);
    const std::shared_ptr<Engine> engine = device.empty() ? search.found() : embed::engineNamed(device);

    Loans loans;
    array::Arguments arguments;
    {
        const array::Use use(engine);
        for (const nb::handle x : positional)
            arguments.positional.push_back(fromPython(x, loans));
        for (const auto [name, x] : named)
            arguments.named.emplace_back(nb::cast<std::string>(name), fromPython(x, loans));
    }
    Value result;
    runWatched(engine, [&] {
        try {
            result = function.value.function().call(std::exchange(arguments, {}));
            loans.settle(result);
        } catch (const std::exception&) {
            result = {};
            loans.copyWhatIsHeld();
            throw;
        }
    });
    return toPython(result, engine);
}

// As x > 0 and x > 0 are, which have a number each and so are two nodes.
bool areMadeAlike(const Array& x, const Array& y, int depth)
{
    const auto first = x.node().definition();
    const auto second = y.node().definition();
    if (x.dtype() != y.dtype() || x.shape() != y.shape() || x.node().output != y.node().output)
        return false;
    if (x.handle() == y.handle() || (knownNumber(x) && knownNumber(x) == knownNumber(y)))
        return true;
    if (depth == 0 || !first->as<array::Operation>() || !second->as<array::Operation>())
        return false;
    std::string keys[2];
    first->as<array::Operation>()->primitive->identify(keys[0]);
    second->as<array::Operation>()->primitive->identify(keys[1]);
    const auto alike = [depth](const Array& a, const Array& b) { return areMadeAlike(a, b, depth - 1); };
    return keys[0] == keys[1] && std::ranges::equal(first->arrays(), second->arrays(), alike);
}

void bindHandle(nb::module_& module)
{
    nb::class_<Handle>(module, "Handle")
        .def_prop_ro("is_function", [](const Handle& x) { return x.value.as<Value::Function>() != nullptr; })
        .def_prop_ro("is_traced", [](const Handle& x) { return x.value.array().node().trace != nullptr; })
        .def_prop_ro("is_plain", [](const Handle& x) { return x.value.array().node().weak; })
        .def_prop_ro("type", [](const Handle& x) { return static_cast<int>(x.value.array().dtype()); })
        .def_prop_ro("shape", [](const Handle& x) { return nb::tuple(nb::cast(x.value.array().shape())); })
        .def_prop_ro("device", [](const Handle& x) { return x.engine->device().info().id; })
        .def_prop_ro("has_one_value", [](const Handle& x) { return x.value.array().node().decidable; })
        .def("is_same", [](const Handle& x,
                           const Handle& y) { return areMadeAlike(x.value.array(), y.value.array(), 8); })
        .def("to_numpy", numpyArrayOf)
        .def("share_on_cuda", sharedOnCuda)
        .def("evaluate", [](const Handle& x) {
            embed::engineIn(x.value);
            runWatched(x.engine, [&] { x.value.array().evaluate(); });
        });
}

// With each other name of a parameter as a further keyword.
std::string signatureOf(const array::Builtin& function)
{
    std::string text = function.signature();
    for (const std::vector<std::string>& names : function.parameterNames())
        for (const std::string& name : std::span(names).subspan(1))
            text.insert(text.size() - 1,
                        (text.find('*') == std::string::npos ? ", *, " : ", ") + name + "=None");
    return text;
}

void bindTable(nb::module_& module)
{
    module.def("table", [] {
        nb::dict table;
        for (const auto& [name, function] : embed::functions())
            table[name.c_str()] =
                nb::make_tuple(Handle{embed::functionNamed(name), nullptr}, signatureOf(function),
                               function.parameterNames(), array::builtins().contains(name));
        return table;
    });
    module.def("drawing_names", [] {
        nb::list names;
        for (const array::Builtin& function : array::drawingBuiltins())
            names.append(function.name());
        return names;
    });
    module.def("call", callFunction);
    module.def(
        "function",
        [](const std::string& name, nb::object entry, nb::object original) {
            return Handle{Value(Value::Function{
                              name, PythonFunction{held(std::move(entry)), held(std::move(original))}}),
                          nullptr};
        },
        nb::arg(), nb::arg(), nb::arg().none());
    module.def("copy_from_cuda", copiedFromCuda);
}

void bindProcess(nb::module_& module)
{
    module.def("version", version);
    module.def("settings", [] { return std::pair(embed::settings().device, embed::settings().threads); });
    module.def("configure", [](const std::string& device, int threads) {
        embed::configure({device, threads});
    });
    module.def("device_id", [](const std::string& name) {
        return (name.empty() ? embed::usualEngine() : embed::engineNamed(name))->device().info().id;
    });
    module.def("devices", [] {
        embed::usableDevice("opencl"); // which a child of fork() may not start again
        nb::list found;
        for (const DeviceInfo& device : embed::devices().list())
            found.append(nb::make_tuple(device.id, textOf(device.name), device.usable, device.gpu,
                                        textOf(device.reason)));
        return found;
    });
    module.def("before_fork", embed::beforeFork, nb::call_guard<nb::gil_scoped_release>());
    module.def("after_fork", embed::afterFork);
}

} // namespace
} // namespace tessera::python

NB_MODULE(_core, module) // NOLINT: the macro takes the module by value
{
    using namespace tessera::python;
    nb::set_leak_warnings(false); // a function at the top of a module refers to itself through its transforms
    translateErrors();
    bindHandle(module);
    bindTable(module);
    bindProcess(module);
}
