#pragma once

#include "core/embed/functions.h"

#include <nanobind/nanobind.h>

namespace tessera::python {

namespace nb = nanobind;
using array::Engine;
using array::Value;

/// A value as Python holds it. A single number knows no engine, so this keeps the one that made it.
struct Handle {
    Value value;
    std::shared_ptr<Engine> engine;
};

/// Keeps a Python object for any thread, with or without the GIL.
std::shared_ptr<PyObject> held(nb::object object);

/// Runs `work` on the engine without the GIL, but still hears Ctrl-C and shows progress. Then it passes on
/// the engine's messages.
void runWatched(const std::shared_ptr<Engine>& engine, const std::function<void()>& work);

/// Raises each Error as its class in tessera._errors.
void translateErrors();

/// Bytes that are not UTF-8 come as they do in Python's file names.
nb::object textOf(std::string_view text);

} // namespace tessera::python
