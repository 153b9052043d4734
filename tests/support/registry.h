#pragma once

#include <QObject>

#include <functional>
#include <map>
#include <memory>
#include <string>

/// Many test classes share a program, whose first argument names the one to run. Compiling and linking one
/// for each took longer than running them.
namespace tessera::test {

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& registeredTests();

template <class Test>
struct Registered {
    explicit Registered(const char* name) { registeredTests()[name] = std::make_unique<Test>; }
};

/// Further arguments are Qt Test's. There must be an application object.
int runNamedTest();

} // namespace tessera::test
