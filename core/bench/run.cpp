#include "core/bench/run.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/base/text.h"
#include "core/device/routines.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <set>

namespace tessera::bench {
namespace {

class RunReader {
public:
    explicit RunReader(const std::filesystem::path& path) : path_(path) {}

    Run read()
    {
        const Node root = parse();
        const Node& results = member(root, "results");
        const Node& hardware = member(root, "hardware");
        if (!results.is_array() || !hardware.is_object())
            fail("this is not a saved run, which has 'hardware' and a list of 'results'");
        if (results.empty())
            fail("the run has no results");
        const Node& devices = member(hardware, "devices");
        if (results.size() > mostResults || devices.size() > mostNames)
            failAsTooLarge();

        Run run{.version = words(root, "version"),
                .cpu = words(hardware, "cpu"),
                .cores = smallCount(hardware, "cores"),
                .threads = smallCount(root, "threads"),
                .precision = words(root, "precision")};
        if (const Node& thrust = member(hardware, "host_thrust"); thrust.is_boolean())
            run.hostThrust = thrust.get<bool>();
        for (const Node& device : devices)
            if (!words(device, "id").empty())
                run.devices.push_back({{.id = words(device, "id"),
                                        .name = words(device, "name"),
                                        .usable = member(device, "usable") != false,
                                        .reason = words(device, "reason"),
                                        .gpu = words(device, "kind") == "GPU",
                                        .supportsF64 = member(device, "f64") != false}});
        constexpr std::size_t mostFindings = 12;
        for (const Node& finding : member(root, "findings"))
            if (run.findings.size() < mostFindings && !lineOf(finding).empty())
                run.findings.push_back(lineOf(finding));
        std::set<std::string> names;
        std::set<std::string> contestants;
        for (const Node& result : results) {
            place_ = fmt::format("result {}: ", run.results.size() + 1);
            run.results.push_back(resultOf(result));
            names.insert(run.results.back().name);
            contestants.insert(run.results.back().contestant);
        }
        if (names.size() > mostNames || contestants.size() > mostNames)
            failAsTooLarge();
        return run;
    }

private:
    using Node = nlohmann::json;

    static constexpr std::size_t mostBytes = 4 << 20;
    static constexpr std::size_t mostResults = 5000;
    static constexpr std::size_t mostNames = 64;

    [[noreturn]] void fail(const std::string& cause, std::size_t line = 0) const
    {
        throw ParseError(path_, line, place_ + cause,
                         "Open a benchmark run that Tessera saved as JSON, or copy it again.");
    }

    [[noreturn]] void failAsTooLarge() const
    {
        throw LimitError(fmt::format("a run holds at most {} results, and {} each of benchmarks, contestants "
                                     "and devices",
                                     mostResults, mostNames),
                         "Save fewer in one file.", path_.string());
    }

    Node parse() const
    {
        const std::string bytes = readFile(path_, mostBytes);
        std::string storage;

        const std::string_view text = io::decodeText(path_, bytes, storage);
        // Each list or object costs far more memory than its bracket.
        if (std::cmp_greater(std::ranges::count(text, '[') + std::ranges::count(text, '{'), 4 * mostResults))
            failAsTooLarge();
        try {
            return Node::parse(text);
        } catch (const Node::parse_error& error) {
            const std::string_view before = text.substr(0, error.byte - 1);
            fail(error.byte > text.size() ? "the file ends too early" : "this is not valid JSON",
                 1 + std::ranges::count(before, '\n'));
        } catch (const Node::exception&) {
            fail("a number is too large");
        }
    }

    static const Node& member(const Node& object, const char* key)
    {
        static const Node absent;
        return object.contains(key) ? object[key] : absent;
    }

    static std::string words(const Node& object, const char* key) { return lineOf(member(object, key)); }

    // Of bounded length; empty if the value is no text.
    static std::string lineOf(const Node& value)
    {
        constexpr std::size_t longest = 300;
        std::string text = value.is_string() ? std::string(trim(value.get<std::string>())) : std::string();
        std::size_t length = std::min(text.size(), longest);
        while ((text[length] & 0xC0) == 0x80)
            --length;
        text.resize(length);
        std::ranges::replace_if(
            text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
        return text;
    }

    static int smallCount(const Node& object, const char* key)
    {
        const Node& value = member(object, key);
        return value.is_number_unsigned() && value.get<double>() < 1e6 ? value.get<int>() : 0;
    }

    std::string name(const Node& result, const char* key) const
    {
        constexpr std::size_t longest = 64;
        std::string text = words(result, key);
        if (text.empty() || text.size() > longest)
            fail(fmt::format("'{}' must be a text of 1 to {} characters", key, longest));
        return text;
    }

    double seconds(const Node& result, const char* key) const
    {
        const Node& value = member(result, key);
        const double time = value.is_number() ? value.get<double>() : -1;
        if (time != 0 && (time < 1e-15 || time > 1e9))
            fail(fmt::format("'{}' must be a time in seconds", key));
        return time;
    }

    Result resultOf(const Node& entry) const
    {
        const Node& given = member(entry, "size");
        const double size = given.is_number() ? given.get<double>() : 0;
        if (size < 1 || size > 0x1p53 || size != std::floor(size))
            fail("'size' must be a whole number from 1 up");
        Result result{name(entry, "name"),       static_cast<std::size_t>(size), name(entry, "contestant"),
                      seconds(entry, "median"),  seconds(entry, "min"),          seconds(entry, "max"),
                      seconds(entry, "compile"), seconds(entry, "upload"),       seconds(entry, "download")};
        if (result.min > result.median || result.median > result.max)
            fail("'median' must lie between 'min' and 'max'");
        return result;
    }

    const std::filesystem::path& path_;
    std::string place_;
};

} // namespace

Run beginRun(const Options& options, DeviceRegistry& devices)
{
    return {std::string(version()),
            processorName(),
            processorCount(),
            describeDevices(devices),
            threadCount(options.threads),
            std::string(nameOf(options.precision)),
            devices.hostThrust() != nullptr};
}

Run readRun(const std::filesystem::path& path)
{
    return RunReader(path).read();
}

bool looksLikeRunFile(const std::filesystem::path& path)
{
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        return false;
    std::string start(4096, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    std::erase(start, '\0'); // of UTF-16
    const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
    const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFE\xFF");
    return first != std::string::npos && start[first] == '{' &&
           (has("\"contestant\"") || (has("\"hardware\"") && (has("\"cpu\"") || has("\"results\""))));
}

} // namespace tessera::bench
