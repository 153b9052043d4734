#pragma once

#include "core/lang/syntax.h"
#include "core/script/value.h"

#include <map>
#include <memory>
#include <string>

namespace tessera::array {

/// The names of a script, or of one call of a function.
struct Scope : std::enable_shared_from_this<Scope> {
    std::shared_ptr<Scope> parent;
    std::map<std::string, Value> names;

    /// Here or in a parent; null if there is none.
    const Value* find(const std::string& name) const;
};

/// A function of the script's own.
struct OwnFunction {
    const lang::Expression& head; // a def's Call, or a Lambda; the parameters follow its first child
    const lang::Block* body;
    std::string name;
    std::shared_ptr<Scope> scope;
    std::map<std::string, Value> defaults{};
};

} // namespace tessera::array
