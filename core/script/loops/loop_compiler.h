#pragma once

#include "core/lang/liveness.h"
#include "core/script/loops/items.h"
#include "core/script/scope.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace tessera::array {

/// Runs a script's loops as kernels on the host, where it can and where that repays compiling. Without a GPU,
/// its choices depend on the script and its data alone, and never on a clock or on the number of threads.
class LoopCompiler {
public:
    using LookUp =
        std::function<std::optional<Value>(const lang::Expression& name, Scope& scope, bool toCall)>;
    using Literal = std::function<Value(const lang::Expression& number)>;

    /// The source and the script must outlive it.
    LoopCompiler(const lang::Source& source, const lang::Block& script, LookUp lookUp, Literal literal)
        : source_(source), script_(script), lookUp_(std::move(lookUp)), literal_(std::move(literal))
    {
    }

    /// One run of a loop, whose steps the compiler and the evaluator take in turns.
    struct Turns {
        std::int64_t done = 0;
        bool ended = false;   // by a break, or by its condition
        bool givenUp = false; // the evaluator takes all the rest
        std::int64_t due = 0; // the step at which to try again
        std::int64_t pause = 1;
        int traces = 0;        // that the evaluator offers, since a GPU can take only a traced loop
        bool forACard = false; // it is to try one now
    };

    /// Takes the next steps, if it is its turn. `items` is null for a while loop.
    void advance(const lang::Statement& loop, const Items* items, Scope& scope, Turns& turns);

private:
    // What earlier runs of a loop have shown.
    struct Record {
        int refusals = 0;
        std::uint64_t runs = 0;
        std::optional<double> effortOfAStep;
        std::map<std::string, std::optional<std::int64_t>>
            integers; // from outside; empty once one has changed
        std::set<std::string> kernels;
    };

    void attempt(const lang::Statement& loop, const Items* items, Scope& scope, Turns& turns, Record& record);
    static bool repaysCompiling(const Record& record, double steps);

    const lang::Source& source_;
    const lang::Block& script_;
    LookUp lookUp_;
    Literal literal_;
    std::optional<lang::Liveness> liveness_;
    std::map<const lang::Statement*, Record> records_;
};

} // namespace tessera::array
