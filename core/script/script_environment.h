#pragma once

#include "core/script/drawing_builtins.h"
#include "core/script/evaluator.h"
#include "core/script/script.h"

#include <set>

namespace tessera::array {

/// A script's inputs, parameters, sliders and drawing, on the current engine.
class ScriptEnvironment : public Environment {
public:
    /// The script must outlive it.
    explicit ScriptEnvironment(const Script& script);

    std::optional<Value> find(const std::string& name, const Scope& scope) override;
    std::vector<std::string> names() const override;
    bool mayDraw() const override { return mentionsDrawing(script_.source.text); }
    std::optional<Array> lastDrawn() const override { return drawing_.last; }

    const std::vector<Slider>& sliders() const { return sliders_; }
    const std::vector<Panel>& panels() const { return drawing_.panels; }

    /// The parameters that no name and no slider has asked for so far.
    std::vector<std::string> unusedParameters() const { return {unused_.begin(), unused_.end()}; }

private:
    void addInput(const std::string& name, Value value);
    Value slide(Slider slider);

    const Script& script_;
    std::map<std::string, Value> given_;
    std::set<std::string> unused_;
    std::vector<Slider> sliders_;
    Drawing drawing_;
};

} // namespace tessera::array
