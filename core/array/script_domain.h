#pragma once

#include "core/array/script.h"
#include "core/array/script_value.h"

#include <set>

namespace tessera::array {

/// The language's values as arrays on the current engine.
class ScriptDomain : public lang::Domain<Value> {
public:
    /// The script must outlive the domain.
    explicit ScriptDomain(const Script& script);

    const std::vector<Slider>& sliders() const { return sliders_; }

    /// The parameters that no name and no slider has asked for so far.
    std::vector<std::string> unusedParameters() const { return {unused_.begin(), unused_.end()}; }

    void locate(lang::Span) override;
    Value number(const lang::Number& number) override;
    Value string(const std::string& text) override { return Value(text); }
    Value list(const std::vector<Value>& items) override { return Value(items); }
    Value unary(lang::Operator op, const Value& x) override;
    Value binary(lang::Operator op, const Value& x, const Value& y) override;
    Value index(const Value& x, const std::vector<lang::Subscript<Value>>& at) override;
    Value replace(const Value& x, const std::vector<lang::Subscript<Value>>& at, const Value& part) override;
    Value updated(const Value& holder, const Value& result) override;
    std::int64_t length(const Value& x) override;
    std::int64_t integer(const Value& x) override { return x.integer(); }
    std::optional<Value> variable(const std::string& name) override;
    Value call(const std::string& function, const lang::Arguments<Value>& arguments) override;
    std::vector<std::string> variableNames() const override;
    const std::vector<std::string>& functionNames() const override;

    /// A script may run for as long as it likes, since it can be cancelled.
    std::size_t stepLimit() const override { return SIZE_MAX; }

    bool run(const lang::Loop<Value>& loop, lang::Loop<Value>::State& state) override;
    std::optional<Value> function(const std::string& name,
                                  const std::function<Value(const lang::Arguments<Value>&)>& call) override;

private:
    Value slide(Slider slider);

    const Script& script_;
    std::shared_ptr<Engine> engine_ = Engine::current();
    std::map<std::string, Value> given_;
    std::set<std::string> unused_;
    std::vector<Slider> sliders_;
};

} // namespace tessera::array
