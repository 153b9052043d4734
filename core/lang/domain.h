#pragma once

#include "core/base/limits.h"
#include "core/lang/syntax.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tessera::lang {

/// Evenly spaced whole numbers.
struct Range {
    std::int64_t start = 0;
    std::int64_t step = 1;
    std::int64_t count = 0;

    /// Python's range() of one to three numbers. Throws InputError for others, or a step of 0.
    static Range of(const std::vector<std::int64_t>& bounds);

    std::int64_t operator[](std::int64_t k) const { return start + k * step; }
};

struct Slice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::optional<std::int64_t> step{};

    /// The positions that the slice picks along an axis, by Python's rules.
    Range within(std::int64_t length) const;
};

/// The position that an index means, counting from the end if negative. Throws InputError if there is none.
std::int64_t positionOf(std::int64_t index, std::int64_t length);

/// One position between square brackets: a value, or else a slice.
template <class Value>
struct Subscript {
    std::optional<Value> index;
    Slice slice{};
};

template <class Value>
struct Arguments {
    std::vector<Value> positional;
    std::vector<std::pair<std::string, Value>> named;
};

/// A loop over a range, for a domain that can do better than run it a step at a time.
template <class Value>
struct Loop {
    /// The values of the names that the body assigns. Those that do not exist yet are empty.
    using State = std::vector<std::optional<Value>>;

    Range steps;
    std::vector<bool> carried; // for each name, whether the body seems to read it before assigning it

    /// Has no effect but its result, so it may be called on any values, any number of times.
    std::function<State(const Value& index, const State&)> body;
};

/// What a script's values are, and what its operators and built-in functions do to them.
/// A domain throws InputError or LimitError without a place; the evaluator adds the place.
template <class Value>
class Domain {
public:
    virtual ~Domain() = default;

    /// Announces the text that the next operation stands for.
    virtual void locate(Span span) = 0;

    virtual Value number(const Number& number) = 0;
    virtual Value string(const std::string& text) = 0;
    virtual Value list(const std::vector<Value>& items) = 0;
    virtual Value unary(Operator op, const Value& x) = 0;
    virtual Value binary(Operator op, const Value& x, const Value& y) = 0;
    virtual Value index(const Value& x, const std::vector<Subscript<Value>>& at) = 0;

    /// A copy of `x` with the indexed part replaced.
    virtual Value replace(const Value& x, const std::vector<Subscript<Value>>& at, const Value& part) = 0;

    /// What an update such as += stores, given the result of its operator. `holder` is the variable, or the
    /// array of which an indexed part is updated.
    virtual Value updated(const Value& /*holder*/, const Value& result) { return result; }

    /// The length of the first axis.
    virtual std::int64_t length(const Value& x) = 0;

    /// For an index or the bound of a loop.
    virtual std::int64_t integer(const Value& x) = 0;

    virtual std::optional<Value> variable(const std::string& name) = 0;
    virtual Value call(const std::string& function, const Arguments<Value>& arguments) = 0;
    virtual std::vector<std::string> variableNames() const = 0;
    virtual const std::vector<std::string>& functionNames() const = 0;

    /// Past so many operations, a script is refused.
    virtual std::size_t stepLimit() const { return limits::scriptSteps; }

    /// Takes the state through all of a loop's steps, or returns false to leave that to the evaluator.
    virtual bool run(const Loop<Value>&, typename Loop<Value>::State&) { return false; }

    /// A function as an argument of a built-in one, valid during that call. Empty if the domain has no such
    /// use.
    virtual std::optional<Value> function(const std::string&,
                                          const std::function<Value(const Arguments<Value>&)>&)
    {
        return std::nullopt;
    }
};

} // namespace tessera::lang
