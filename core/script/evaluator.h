#pragma once

#include "core/lang/loop_names.h"
#include "core/script/loops/loop_compiler.h"
#include "core/script/operators.h"
#include "core/script/scope.h"

#include <map>
#include <unordered_map>

namespace tessera::array {

/// What a script is given: its inputs and parameters, or a formula's simplex.
class Environment {
public:
    virtual ~Environment() = default;

    /// A name that the script has not assigned, as seen from a scope. It hides a built-in one.
    virtual std::optional<Value> find(const std::string& name, const Scope& scope) = 0;
    virtual std::vector<std::string> names() const = 0;

    /// Past so many operations, the script is refused.
    virtual std::size_t stepLimit() const { return SIZE_MAX; }

    /// A script that draws needs no result of its own: the data of its last mark stands in.
    virtual bool mayDraw() const { return false; }
    virtual std::optional<Array> lastDrawn() const { return std::nullopt; }

    /// What a list or a tuple holds for an item that is written in it.
    virtual Value listed(Value item) const { return item; }
};

/// Runs a script on the current engine. Expressions are in evaluator.cpp, and statements in statements.cpp.
class Evaluator {
public:
    /// Throws lang::ScriptError for a mistake in the syntax.
    Evaluator(const lang::Source& source, Environment& environment);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// Runs the script, and hands the value of its last expression to `take`. What that throws gets that
    /// place.
    void run(const std::function<void(const Value&)>& take);

private:
    using Expression = lang::Expression;
    using Statement = lang::Statement;

    // The members of a batch that have left a block in one way. Outside vmap it is all or none.
    struct Members {
        bool all = false;
        std::optional<Array> some{};

        explicit operator bool() const { return all || some; }
        Array mask() const { return some.value_or(all); }
    };

    struct Flow {
        Members broke{};
        Members continued{};
        Members returned{};
        Value result{};

        bool hasAnyLeft() const { return broke || continued || returned; }
        bool haveAllLeft() const { return broke.all || continued.all || returned.all; }
    };

    struct Mask;
    using Arm = std::function<Flow()>;

    [[noreturn]] void fail(lang::Span span, std::string cause, std::string remedy = {}) const;
    void step(lang::Span span);

    // Runs an operation, and gives its errors and its traced nodes a place.
    template <class Operation>
    auto at(lang::Span span, Operation operation)
    {
        step(span);
        try {
            return operation();
        } catch (const InputError& error) {
            fail(span, error.cause(), error.remedy());
        } catch (const LimitError& error) {
            fail(span, error.cause(), error.remedy());
        }
    }

    Value evaluate(const Expression& e, Scope& scope);
    Value dispatch(const Expression& e, Scope& scope);
    Value literal(const Expression& e);
    std::optional<Value> lookUp(const Expression& name, Scope& scope, bool toCall);
    Value variable(const Expression& e, Scope& scope, bool toCall = false);
    Value chain(const Expression& e, Scope& scope);
    Value comparison(const Expression& e, Scope& scope);
    Value logic(const Expression& e, Scope& scope);
    Value choice(const Expression& e, Scope& scope);
    void comprehend(const Expression& e, std::size_t clause, Scope& scope, Value& list);
    Value call(const Expression& e, Scope& scope);
    Value function(const Expression& head, const lang::Block* body, Scope& scope);
    std::shared_ptr<Scope> bind(const OwnFunction& definition, const Arguments& arguments) const;
    Value invoke(const OwnFunction& definition, const Arguments& arguments);
    void release(const std::shared_ptr<Scope>& scope, const Value& result);
    ValueSubscripts subscripts(const Expression& index, Scope& scope);
    std::int64_t integer(const Expression& e, Scope& scope);

    // A bool, which is traced only if it differs between the members of a batch.
    Array condition(const Value& value, lang::Span span);

    Flow execute(std::span<const Statement> block, Scope& scope);
    Flow execute(const Statement& statement, Scope& scope);
    void assign(const Expression& target, Value value, Scope& scope);
    void update(const Expression& target, const Expression& operation, Scope& scope);
    void assignPart(const Expression& target, Value whole, const ValueSubscripts& where, const Value& part,
                    Scope& scope);
    std::optional<Array> withoutMask(const Expression& e, const Mask& mask, Scope& scope);
    bool assignThroughMask(const Statement& statement, Scope& scope);
    Flow bothArms(const Array& truth, const Arm& first, const Arm& second, Scope& scope, lang::Span span);
    Flow forTheRest(Flow sofar, const Arm& rest, Scope& scope, lang::Span span);
    Items itemsIn(const Expression& over, Scope& scope);
    Flow forLoop(const Statement& loop, Scope& scope);
    bool tracedLoop(const Statement& loop, const lang::Range& steps, const lang::LoopNames& names,
                    Scope& scope, bool toTheEnd);
    Flow whileLoop(const Statement& loop, Scope& scope);
    void whileAnyGoesOn(const Statement& loop, const Array& going, const lang::LoopNames& names,
                        Scope& scope);

    std::shared_ptr<const lang::Source> source_;
    Environment& environment_;
    lang::Block script_;
    lang::Origin outerOrigin_;
    LoopCompiler compiler_;
    std::shared_ptr<Engine> engine_ = Engine::current();
    std::vector<std::weak_ptr<Scope>> captured_; // scopes that functions in them may keep alive
    std::unordered_map<std::string_view, Value>
        literals_; // one node for each, so that equal expressions merge
    std::size_t stepLimit_ = environment_.stepLimit();
    std::size_t steps_ = 0;
    int depth_ = 0;
    int calls_ = 0;
};

} // namespace tessera::array
