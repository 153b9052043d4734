// The GIL, signals, progress, messages and errors.

#include "bindings/python/handle.h"

#include "core/series/not_analytic.h"
#include "core/sparse/errors.h"

namespace tessera::python {
namespace {

// Takes the GIL ten times a second. Short work never does.
class Watcher {
public:
    const Progress progress{[this] { return poll(); }, [this](double share) { fraction_ = share; }};

    // With the GIL.
    void finish()
    {
        if (bar_.is_valid())
            bar_.attr("close")();
        if (raised_)
            std::rethrow_exception(raised_);
    }

private:
    bool poll()
    {
        constexpr double secondsBetween = 0.1;
        if (raised_ || watch_.seconds() < polled_ + secondsBetween)
            return raised_ != nullptr;
        const nb::gil_scoped_acquire lock;
        try {
            if (PyErr_CheckSignals() != 0)
                throw nb::python_error();
            if (!bar_.is_valid())
                bar_ = nb::module_::import_("tessera._reports").attr("Bar")();
            bar_.attr("show")(fraction_);
        } catch (const nb::python_error&) {
            raised_ = std::current_exception();
        }
        polled_ = watch_.seconds();
        return raised_ != nullptr;
    }

    Stopwatch watch_;
    double polled_ = 0;
    double fraction_ = 0;
    nb::object bar_;
    std::exception_ptr raised_;
};

template <class Kind>
bool isA(const Error& error)
{
    return dynamic_cast<const Kind*>(&error) != nullptr;
}

const char* classOf(const Error& error)
{
    const std::pair<bool (*)(const Error&), const char*> classes[] = {
        {isA<sparse::SingularError>, "SingularError"},
        {isA<series::NotAnalyticError>, "NotAnalyticError"},
        {isA<InputError>, "InputError"},
        {isA<lang::ScriptError>, "InputError"},
        {isA<LimitError>, "LimitError"},
        {isA<DeviceError>, "DeviceError"},
        {isA<FileError>, "FileError"},
        {isA<ParseError>, "ParseError"}};
    for (const auto& [fits, name] : classes)
        if (fits(error))
            return name;
    return "Error";
}

} // namespace

std::shared_ptr<PyObject> held(nb::object object)
{
    return {object.release().ptr(), [](PyObject* ending) {
                if (!nb::is_alive())
                    return;
                const nb::gil_scoped_acquire lock;
                Py_DECREF(ending);
            }};
}

nb::object textOf(std::string_view text)
{
    return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "surrogateescape");
}

void runWatched(const std::shared_ptr<Engine>& engine, const std::function<void()>& work)
{
    Watcher watcher;
    array::Messages messages;
    std::exception_ptr failure;
    {
        const nb::gil_scoped_release unlocked;
        const embed::Call call(engine, watcher.progress);
        try {
            work();
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        messages = engine->takeMessages();
    }
    watcher.finish();
    if (failure)
        std::rethrow_exception(failure);
    for (const auto& [kind, texts] : {std::pair("note", &messages.notes), {"warn", &messages.warnings}})
        for (const std::string& text : *texts)
            nb::module_::import_("tessera._reports").attr(kind)(textOf(text));
}

void translateErrors()
{
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            const nb::object kind = nb::module_::import_("tessera._errors").attr(classOf(error));
            PyErr_SetObject(kind.ptr(), textOf(error.what()).ptr());
        }
    });
}

} // namespace tessera::python
