#pragma once

#include "core/script/value.h"

#include <map>

namespace tessera::array {

/// One value for each parameter, in order.
using Values = std::vector<Value>;

/// A function that scripts can call.
class Builtin {
public:
    /// The signature is written as in Python, and one parameter may have a * to gather the unnamed arguments
    /// into a list. A default is None, True, False, a number or a text. A parameter written `low|min` answers
    /// to both names, and shows the first.
    Builtin(const std::string& signature, std::function<Value(const Values&)> run);

    const std::string& name() const { return name_; }
    const std::string& signature() const { return signature_; }

    /// Of the parameter that answers to the name, or else the number of parameters.
    std::size_t positionOf(std::string_view name) const;

    /// For each parameter, the names that it answers to.
    std::vector<std::vector<std::string>> parameterNames() const;

    /// Throws InputError if the arguments do not suit the signature.
    Values bind(const Arguments& arguments) const;
    Value call(const Arguments& arguments) const { return run_(bind(arguments)); }

private:
    struct Parameter {
        std::vector<std::string> names;
        std::string fallback; // as it is written
        bool gathers = false;
    };

    std::string signature_;
    std::string name_;
    std::vector<Parameter> parameters_;
    std::function<Value(const Values&)> run_;
};

/// The functions of each family.
std::vector<Builtin> elementBuiltins();
std::vector<Builtin> shapeBuiltins();
std::vector<Builtin> algorithmBuiltins();
std::vector<Builtin> familyBuiltins();
std::vector<Builtin> imageBuiltins();
std::vector<Builtin> sequenceBuiltins();
std::vector<Builtin> transformBuiltins();

/// These only refuse. A script's environment has the ones that work.
std::vector<Builtin> drawingBuiltins();

/// The one table of functions, which scripts, formulas, completion and the manual's list all go by.
const std::map<std::string, Builtin>& builtins();

/// A built-in function or constant, such as exp, pi or f32.
std::optional<Value> builtinNamed(const std::string& name);

} // namespace tessera::array
