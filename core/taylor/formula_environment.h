#pragma once

#include "core/array/graph/trace.h"
#include "core/base/simplex_set.h"
#include "core/script/evaluator.h"
#include "core/taylor/expansion.h"

namespace tessera::taylor {

/// A formula's names as placeholders of a trace, each made when it is first asked for.
class FormulaEnvironment : public array::Environment {
public:
    struct Input {
        enum class Kind : std::uint8_t { Variables, Variable, Simplex, Parameter, Column };
        Kind kind;
        std::string name;
        Array placeholder;
    };

    FormulaEnvironment(const Expansion& expansion, const SimplexSet& simplices, array::Trace& trace);

    std::optional<array::Value> find(const std::string& name, const array::Scope& scope) override;
    std::vector<std::string> names() const override;
    std::size_t stepLimit() const override;
    array::Value listed(array::Value item) const override;

    /// In the order of the trace's placeholders.
    const std::vector<Input>& inputs() const { return inputs_; }

    /// Of names that hide others, and of parameters that nothing has used so far.
    std::vector<std::string> warnings() const;

private:
    Array input(Input::Kind kind, const std::string& name, const Shape& shape,
                const std::optional<Array>& value);
    Array simplex();
    Array simplexFor(const std::string& name, const array::Scope& scope);
    std::optional<array::Value> ofTheSimplex(const std::string& name, const array::Scope& scope);
    void warn(std::string text);

    const Expansion& expansion_;
    const SimplexSet& simplices_;
    array::Trace& trace_;
    std::vector<Input> inputs_;
    std::vector<std::string> warnings_;
};

/// Whether it is u, v, volume or centroid.
bool isSimplexName(const std::string& name);

} // namespace tessera::taylor
