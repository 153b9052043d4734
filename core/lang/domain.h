#pragma once

#include "core/lang/syntax.h"

#include <cstdint>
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

    /// The length of the first axis.
    virtual std::int64_t length(const Value& x) = 0;

    /// For an index or the bound of a loop.
    virtual std::int64_t integer(const Value& x) = 0;

    virtual std::optional<Value> variable(const std::string& name) = 0;
    virtual Value call(const std::string& function, const Arguments<Value>& arguments) = 0;
    virtual std::vector<std::string> variableNames() const = 0;
    virtual const std::vector<std::string>& functionNames() const = 0;
};

} // namespace tessera::lang
