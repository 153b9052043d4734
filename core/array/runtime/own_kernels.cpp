#include "core/array/runtime/own_kernels.h"

#include "core/array/graph/node.h"
#include "core/array/runtime/replay.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

using kernel::Parameter;

struct Binding {
    Binding(std::vector<Parameter> parameters, const std::vector<KernelArgument>& given)
    {
        std::erase_if(parameters, [](const Parameter& p) { return p.kind == Parameter::Kind::Table; });
        if (parameters.size() != given.size())
            throw InputError(
                fmt::format("the kernel takes {} arguments, not {}", parameters.size(), given.size()));
        std::vector<Array> inputs;
        for (const KernelArgument& argument : given)
            if (const auto* x = std::get_if<Array>(&argument))
                inputs.push_back(*x);
        engine = engineOf(inputs);
        const Use use(engine);
        for (std::size_t k = 0; k < given.size(); ++k)
            arguments.push_back(bind(parameters[k], given[k]));
    }

    Argument bind(const Parameter& parameter, const KernelArgument& argument)
    {
        const auto* x = std::get_if<Array>(&argument);
        const auto* result = std::get_if<Result>(&argument);
        if (x && parameter.kind == Parameter::Kind::Scalar)
            return isReal(parameter.type) ? Argument(x->item()) : Argument(x->integer());
        if (x && parameter.kind == Parameter::Kind::Input && partOf(x->dtype()) == parameter.type)
            return bufferOf(*x);
        if (!result || parameter.kind != Parameter::Kind::Output || partOf(result->type) != parameter.type)
            throw InputError(fmt::format("parameter {} needs {} of type {}", quote(parameter.name),
                                         parameter.kind == Parameter::Kind::Output ? "a Result" : "an array",
                                         nameOf(parameter.type)));
        Buffer buffer = engine->allocate(result->type, result->shape);
        results.push_back(storedOn(engine, result->type, result->shape, {buffer}));
        return buffer;
    }

    std::shared_ptr<Engine> engine;
    std::vector<Argument> arguments;
    std::vector<Array> results;
};

} // namespace

std::vector<Array> launch(const SourceKernel& kernel, std::int64_t items,
                          const std::vector<KernelArgument>& arguments)
{
    const Binding binding(kernel.parameters, arguments);
    binding.engine->launch(kernel, items, binding.arguments);
    return binding.results;
}

std::vector<Array> launch(const kernel::Kernel& kernel, std::int64_t items,
                          const std::vector<KernelArgument>& arguments)
{
    const Binding binding(kernel.parameters, arguments);
    constexpr double steps = 100; // a guess, since its loops' counts are not known
    const double cost = steps * static_cast<double>(kernel.instructions.size());
    binding.engine->launch(binding.engine->prepare(kernel).on(items, binding.arguments, cost));
    return binding.results;
}

} // namespace tessera::array
