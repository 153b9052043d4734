#pragma once

#include "core/device/registry.h"
#include "core/script/value.h"

/// What a program in another language needs to call Tessera: one engine for each device, and settings that
/// hold for the whole process. Safe to use from several threads.
namespace tessera::embed {

using array::Arguments;
using array::Engine;
using array::Value;

struct Settings {
    std::string device = "auto"; // of new arrays and of jobs
    int threads = 0;
};

Settings settings();

/// Throws InputError or DeviceError, and then changes nothing.
void configure(const Settings& wanted);

DeviceRegistry& devices();

/// The name, or that of the settings if it is empty. A driver does not survive fork(), so in a child whose
/// parent had started one, auto is cpu and a GPU's name throws DeviceError.
std::string usableDevice(const std::string& name);

std::shared_ptr<Engine> engineNamed(const std::string& name);

/// That of the call that this thread is in, or else that of the settings.
std::shared_ptr<Engine> usualEngine();

/// That of the first array in the value that has one, or null. Throws InputError for an array that has
/// outlived the trace in which it was made.
std::shared_ptr<Engine> engineIn(const Value& value);

/// One entry into Tessera, for as long as it lives. Calls nest, through the caller's own functions.
class Call {
public:
    /// The progress must outlive it.
    Call(std::shared_ptr<Engine> engine, const Progress& progress);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    /// Whether this thread is in one.
    static bool isUnderWay();

private:
    array::Use use_;
    const Progress* outer_;
};

/// Waits for the calls of other threads, whose locks a child would inherit, and holds new ones back until
/// afterFork(), which both processes call.
void beforeFork();
void afterFork(bool inChild);

} // namespace tessera::embed
