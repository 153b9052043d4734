#pragma once

#include "core/array/nests/variable.h"
#include "core/lang/liveness.h"
#include "core/script/loops/items.h"
#include "core/script/loops/operand.h"
#include "core/script/scope.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tessera::array::loops {

/// What a loop is part of.
struct Surroundings {
    const lang::Source& source;
    const lang::Liveness& liveness;
    Scope& scope;
    /// As the evaluator finds them.
    std::function<std::optional<Value>(const lang::Expression& name, Scope& scope, bool toCall)> lookUp;
    std::function<Value(const lang::Expression& number)> literal;
    /// Whether a plain integer from outside the loop may become part of its code.
    std::function<bool(const std::string& name, const Array& value)> mayFix;
};

/// The form of each variable, by the calls that lead to its function and by its name.
using Forms = std::map<std::pair<std::vector<const lang::Expression*>, std::string>, nest::Form>;

/// Writes a loop, with all that it holds and calls, into a nest. Statements are in translator.cpp, and
/// expressions in expressions.cpp. It throws Unsuited, or the error that the evaluator may meet.
class Translator {
public:
    /// `items` is null for a while loop. The forms are those that earlier attempts have found.
    Translator(const Surroundings& around, const lang::Statement& loop, const Items* items, Forms& forms);

    /// If a form had to widen, the kernel is wrong, and the next attempt starts from the wider one.
    bool hasWidened() const { return widened_; }
    Nest& nest() { return nest_; }
    /// Gives the scope the variables' values after a run without a fault.
    void handOver() const;

private:
    using Expression = lang::Expression;
    using Statement = lang::Statement;
    using Count = nest::Count;

    struct Binding {
        Operand value;
        bool inVariable = false;
    };
    using Bindings = std::map<std::string, Binding>;

    // Where the paths through a loop or a branch meet, with their names in variables.
    struct Junction {
        lang::Names assigned; // on the way
        lang::Names live;     // of those, the ones that are read afterwards
        Bindings others;
    };

    struct OpenLoop {
        const Junction* junction;
        Nest::Label next;
        Nest::Label end;
    };

    // The loop's own scope, or one call of a function.
    struct Frame {
        Scope* outer; // where other names are found
        std::vector<const Expression*> calls{};
        lang::Names own{};
        Bindings bindings{};
        std::map<std::string, nest::Variable> variables{};
        std::vector<OpenLoop> loops{};
        std::optional<Nest::Label> end{};     // of a function that returns from several places
        std::optional<std::size_t> results{}; // in the tuple that it returns, or 0 for one value
    };

    struct Sequence {
        Count count;
        std::function<Operand(const Count&)> item;
    };

    Operand evaluate(const Expression& e);
    Strip strip(const Expression& e) { return stripOf(nest_, evaluate(e)); }
    nest::Element condition(const Expression& e);
    Operand variable(const Expression& name, bool toCall = false);
    Operand comparison(const Expression& e);
    Operand either(const Expression& e, nest::Element truth, const std::function<Operand()>& first,
                   const std::function<Operand()>& second);
    Operand logic(const Expression& e, std::size_t first);
    Operand attribute(const Expression& e);
    nest::Subscripts subscripts(const Expression& index);
    std::string nameOfMask(const Expression& index) const;
    Operand call(const Expression& e);
    Operand builtin(const Builtin& function, const Call& arguments);
    Operand invoke(const Expression& e, const OwnFunction& definition, const Call& arguments);
    Operand resultOf(const lang::Block& body);
    Sequence sequenceOf(const Items& items);
    Sequence sequenceOf(const Expression& over, const lang::Names& assigned);
    Sequence rangeOf(const Operands& bounds);
    Sequence zipped(std::vector<Sequence> parts);

    // These give whether the end is reached.
    bool execute(std::span<const Statement> block);
    bool execute(const Statement& statement);
    bool branch(const Statement& statement);
    void leaveFunction(const Statement& statement);

    void prepare(const Expression& target);
    void assignAll(const Statement& statement);
    void assign(const Expression& target, const Operand& value);
    Strip partOf(const Expression& target);
    void update(const Statement& statement);
    void bind(const std::string& name, Operand value);
    void keepOnly(const lang::Names& live);

    nest::Variable& variableFor(const std::string& name, const Strip& value);
    bool readsAny(const Strip& x, const lang::Names& variables) const;
    void detach(Operand& value, const lang::Names& variables);
    void detachFrom(const lang::Names& variables);
    void save(const std::string& name);
    Junction junctionAt(const Statement& statement, const lang::Names& live);
    lang::Names arriveAt(const Junction& junction);
    void resumeAt(const Junction& junction, const lang::Names& saved);
    void innerLoop(const Statement& statement);
    void loop(const Statement& statement, const Sequence* sequence, nest::Element counter,
              nest::Element last);

    const Surroundings& around_;
    Forms& forms_;
    Nest nest_{Engine::current()};
    Frame root_;
    Frame* frame_ = &root_;
    std::vector<std::string> handedOver_;
    bool widened_ = false;

    // Of the innermost loop so far.
    bool onlyElementwise_ = true;
    double largestArray_ = 0;
};

} // namespace tessera::array::loops
