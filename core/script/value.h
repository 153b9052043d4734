#pragma once

#include "core/array/ops/views.h"
#include "core/sparse/operator.h"

#include <variant>

namespace tessera::array {

class Value;
struct OwnFunction;

struct Arguments {
    std::vector<Value> positional;
    std::vector<std::pair<std::string, Value>> named;
};

/// What a name in a script can stand for.
class Value {
public:
    struct None {};

    /// It becomes an array when it is used as one. Until then its items may differ in shape and type.
    struct List {
        std::vector<Value> items;
        bool tuple = false; // its items stay apart under vmap and grad
        int depth = 1;
        std::int64_t leaves = 0;      // items that are no lists, at any depth
        std::optional<Shape> shape{}; // unless the items differ in theirs, or are not all numbers
        DType widest = DType::Bool;   // among the types of the numbers
        bool holdsFunction = false;
        mutable std::optional<Array> stacked{};

        void append(Value item);
    };

    struct Function {
        std::string name;
        std::function<Value(const Arguments&)> call;
        std::shared_ptr<const OwnFunction> definition{};                       // if the script has one
        std::shared_ptr<const char> identity = std::make_shared<const char>(); // which its copies share
    };

    Value() = default;
    Value(Array x) : contents_(std::move(x)) {}
    explicit Value(std::string text) : contents_(std::move(text)) {}
    explicit Value(Ellipsis dots) : contents_(dots) {}
    explicit Value(Function function) : contents_(std::move(function)) {}
    explicit Value(std::vector<Value> items, bool tuple = false);
    explicit Value(std::shared_ptr<const sparse::Operator> matrix);
    Value(const std::vector<Array>& arrays) : Value(std::vector<Value>(arrays.begin(), arrays.end()), true) {}

    template <class Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(&contents_);
    }
    bool isNone() const { return as<None>() != nullptr; }
    const List* list() const { return as<SharedList>() ? as<SharedList>()->get() : nullptr; }

    /// The matrix, if it is one that was loaded as sparse. It is an array too, which is made only if it is
    /// used.
    const sparse::Operator* matrix() const { return sparse_.get(); }

    bool holdsFunction() const { return as<Function>() || (list() && list()->holdsFunction); }

    /// Makes a list one item longer. No other value sees that.
    void append(Value item);

    /// Whether it is a list that cannot become one array.
    bool isRagged() const { return list() && !list()->shape; }

    /// Whether it is a list, or an array that indexing, assigning or operators made of lists and plain
    /// numbers alone. Unlike an array, such a value takes a wider type when a number needs that.
    bool isListLike() const { return listLike_ || list(); }
    Value listLikeIf(bool listLike) const;

    /// What a caller from another language makes of it, such as a dictionary, or 0. Transforms keep the label
    /// of each list and array that passes through them.
    std::int64_t label() const { return label_; }
    Value labelled(std::int64_t label) const;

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
    using SharedList = std::shared_ptr<List>;

    [[noreturn]] void refuse(std::string_view wanted) const;
    std::vector<Array> numbers() const;
    Array stacked() const;

    std::variant<None, Array, SharedList, std::string, Ellipsis, Function> contents_;
    bool listLike_ = false;
    std::int64_t label_ = 0;
    std::shared_ptr<const sparse::Operator> sparse_;
};

} // namespace tessera::array
