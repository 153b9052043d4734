#pragma once

#include "core/lang/syntax.h"

#include <set>
#include <string>
#include <unordered_map>

namespace tessera::lang {

using Names = std::set<std::string>;

/// The names whose present values a script may still read, at the places within its loops and functions.
class Liveness {
public:
    /// The script must outlive it.
    explicit Liveness(const Block& script);

    const Names& after(const Statement& statement) const { return after_.at(&statement); }
    /// Between the steps of a loop, and so before the first and after the last.
    const Names& betweenSteps(const Statement& loop) const { return between_.at(&loop); }

private:
    struct Context;

    Names ofFunction(const Block& body, bool records);
    void pass(const Block& block, Names& live, const Context& context);
    void passLoop(const Statement& loop, Names& live, const Context& context);

    std::unordered_map<const Statement*, Names> after_;
    std::unordered_map<const Statement*, Names> between_;
};

/// The names that an assignment to this target gives new values, whole or in part.
void addAssignedNames(const Expression& target, Names& names);

/// Those that a statement or any within it assigns, outside the functions that it defines.
void addAssignedNames(const Statement& statement, Names& names);

} // namespace tessera::lang
