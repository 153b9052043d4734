#pragma once

#include "core/array/views.h"

#include <variant>

namespace tessera::array {

/// What a name in a script can stand for.
class Value {
public:
    struct None {};

    /// It becomes an array when it is used as one. Until then its items may differ in shape and type.
    struct List {
        std::vector<Value> items;
        int depth = 1;
        std::int64_t leaves = 0;      // items that are no lists, at any depth
        std::optional<Shape> shape{}; // unless the items differ in theirs, or are not all numbers
        DType widest = DType::Bool;   // among the types of the numbers
        mutable std::optional<Array> stacked{};
    };

    struct Function {
        std::string name;
        std::function<Value(const lang::Arguments<Value>&)> call;
    };

    Value() = default;
    Value(Array x) : contents_(std::move(x)) {}
    explicit Value(std::string text) : contents_(std::move(text)) {}
    explicit Value(Ellipsis dots) : contents_(dots) {}
    explicit Value(Function function) : contents_(std::move(function)) {}
    explicit Value(std::vector<Value> items);
    Value(const std::vector<Array>& arrays) : Value(std::vector<Value>(arrays.begin(), arrays.end())) {}

    template <class Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(&contents_);
    }
    bool isNone() const { return as<None>() != nullptr; }
    const List* list() const { return as<SharedList>() ? as<SharedList>()->get() : nullptr; }

    /// Whether it is a list that cannot become one array.
    bool isRagged() const { return list() && !list()->shape; }

    /// Whether it is a list, or an array that indexing, assigning or operators made of lists and plain
    /// numbers alone. Unlike an array, such a value takes a wider type when a number needs that.
    bool isListLike() const { return listLike_ || list(); }
    Value listLikeIf(bool listLike) const;

    /// That of the array that it is or would become, without making that. Empty if there is none.
    std::optional<Shape> shape() const;

    // Each of these throws InputError for a value of another kind.
    Array array() const;
    std::vector<Array> arrays() const; // a list's items, or an array's rows
    std::int64_t integer() const { return array().integer(); }
    double real() const { return array().item(); }
    bool flag() const { return real() != 0; }
    const std::string& text() const;
    DType dtype() const;
    const Function& function() const;

    /// One number, or a flat list of them.
    std::vector<std::int64_t> integers() const;
    std::vector<double> reals() const;

    /// value.optional(&Value::integer) is empty for None.
    template <class T>
    std::optional<T> optional(T (Value::*read)() const) const
    {
        return isNone() ? std::nullopt : std::optional((this->*read)());
    }

    /// The position of the text among the choices.
    int choice(const std::vector<std::string>& choices) const;

    /// The names that dtype() takes.
    static std::vector<std::string> typeNames();

private:
    using SharedList = std::shared_ptr<const List>;

    [[noreturn]] void refuse(std::string_view wanted) const;
    std::vector<Array> numbers() const;
    Array stacked() const;

    std::variant<None, Array, SharedList, std::string, Ellipsis, Function> contents_;
    bool listLike_ = false;
};

} // namespace tessera::array
