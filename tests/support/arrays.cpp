#include "tests/support/arrays.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"

#include <nlohmann/json.hpp>

namespace tessera::test {
namespace {

using nlohmann::json;

struct Text : Output {
    void write(std::string_view bytes) override { text += bytes; }
    std::string text;
};

bool agrees(const json& actual, const json& expected, double tolerance, double floor)
{
    if (actual.is_array() || expected.is_array())
        return actual.is_array() && expected.is_array() &&
               std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                          [&](const json& a, const json& e) { return agrees(a, e, tolerance, floor); });
    if (actual.is_string() || expected.is_string())
        return actual == expected;
    const auto number = [](const json& x) { return x.is_boolean() ? 1.0 * x.get<bool>() : x.get<double>(); };
    return std::fabs(number(actual) - number(expected)) <=
           tolerance * std::max(floor, std::fabs(number(expected)));
}

} // namespace

array::Outcome runScript(const std::string& text, const std::string& device)
{
    return array::run({.source = {text, "script"}, .device = device}, devices());
}

std::string printed(const HostArray& values)
{
    Text output;
    io::printArray(output, values);
    output.text.pop_back();
    return output.text;
}

std::string printed(const std::string& script, const std::string& device)
{
    return printed(runScript(script, device).value);
}

std::shared_ptr<array::Engine> currentEngine(const array::EngineOptions& options)
{
    return array::Engine::create(devices().open(currentDevice()), options);
}

std::string failedCases(const std::string& file, const std::string& device)
{
    const json cases = json::parse(readFile(file));
    std::string failures = cases.empty() ? "there are no cases" : "";
    for (const json& c : cases) {
        Text output;
        const std::string error =
            errorOf([&] { io::printArrayAsJson(output, runScript(c["script"], device).value); });
        const bool refused = output.text.empty();
        const json result = refused ? json() : json::parse(output.text);
        if (c.contains("error")
                ? !refused
                : refused || !agrees(result["value"], c["expected"], c["tolerance"], c.value("floor", 1.0)) ||
                      result["dtype"] != c.value("dtype", result["dtype"]))
            failures += c["name"].dump() + ": " + (refused ? error + "\n" : output.text);
    }
    return failures;
}

} // namespace tessera::test
