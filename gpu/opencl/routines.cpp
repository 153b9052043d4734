// Boost.Compute takes one line at a time, in dozens of launches. Short lines therefore go to LineKernels,
// and long ones are sorted all together and then by line.

#include "gpu/opencl/routines.h"

#include "core/device/handover.h"
#include "core/device/line_kernels.h"
#include "core/device/routine_types.h"
#include "gpu/opencl/boost_compute.h"

#include <fmt/format.h>

namespace tessera::opencl {
namespace {

using kernel::Parameter;

// Values are handled as their BITS, so these kernels need no f64 and flush no subnormal number to zero.
constexpr const char* keyText = R"(
#define SIGN ((BITS)1 << (8 * sizeof(BITS) - 1))
BITS keyOf(BITS bits, int real)
{
    const BITS infinity = (BITS)(sizeof(BITS) == 4 ? 0x7F800000UL : 0x7FF0000000000000UL);
    const BITS size = bits & ~SIGN;
    return !real ? bits ^ SIGN : size > infinity ? ~(BITS)0 : bits & SIGN ? SIGN - size : SIGN + size;
}
)";

// Up to here, merging takes fewer passes than the radix sort.
constexpr std::int64_t shortLine = 512;

struct Operand {
    const char* name;
    const char* spelling;
    Type type;
    Argument value;
};

Operand number(const char* name, std::int64_t value)
{
    return {name, "long", Type::I64, value};
}

Operand bits(const char* name, DType type, const Buffer& buffer)
{
    return sizeOf(type) == 4 ? Operand{name, "uint", Type::I32, buffer}
                             : Operand{name, "ulong", Type::I64, buffer};
}

std::string keyFunction(DType type)
{
    return fmt::format("#define BITS {}{}", sizeOf(type) == 4 ? "uint" : "ulong", keyText);
}

class OpenClRoutines : public Handover {
public:
    OpenClRoutines(std::shared_ptr<Device> device, Queue& owner, cl_command_queue commands, int threads)
        : Handover(owner, threads), device_(std::move(device)), commands_(commands),
          lineKernels_(*device_, owner, [this](std::size_t bytes) { return device_->allocate(bytes); })
    {
    }

    Method sort(Lines lines, const Buffer& values) override
    {
        values.requireRoom(bytesOf(lines));
        if (lines.length <= shortLine || !takes(lines))
            return lineKernels_.sort(lines, values);
        const Buffer sorted = device_->allocate(bytesOf(lines));
        return withOrder(lines, values, [&](const Operand& order) {
            forEach(lines.count * lines.length, "", "sorted[k] = values[order[k]];",
                    {order, bits("values", lines.type, values), bits("sorted", lines.type, sorted)});
            copy(sorted, 0, values, 0, sorted.bytes);
        });
    }

    Method argsort(Lines lines, const Buffer& values, const Buffer& positions) override
    {
        values.requireRoom(bytesOf(lines));
        positions.requireRoom(bytesOf(positionsOf(lines)));
        if (lines.length <= shortLine || !takes(lines))
            return lineKernels_.argsort(lines, values, positions);
        return withOrder(lines, values, [&](const Operand& order) {
            forEach(lines.count * lines.length, "", "positions[k] = order[k] % length;",
                    {order, bits("positions", DType::I64, positions), number("length", lines.length)});
        });
    }

    Method scan(Scan scan, Lines lines, const Buffer& values) override
    {
        values.requireRoom(bytesOf(lines));
        if (lines.type == DType::F64 && !device_->info().supportsF64)
            return Handover::scan(scan, lines, values);
        if (LineKernels::scansWhole(lines) || !takes(lines))
            return lineKernels_.scan(scan, lines, values);

        // The library's scan on a GPU is right only from the start of a buffer.
        const std::size_t bytes = lines.length * sizeOf(lines.type);
        const Buffer from = device_->allocate(bytes);
        const Buffer to = device_->allocate(bytes);
        return onDevice("Boost.Compute", [&] {
            for (std::int64_t line = 0; line < lines.count; ++line) {
                copy(values, line * bytes, from, 0, bytes);
                inclusiveScan(commands_, scan, lines.type, lines.length, from, to);
                copy(to, 0, values, line * bytes, bytes);
            }
        });
    }

private:
    bool takes(Lines lines) const
    {
        cl_device_id device = nullptr;
        check(clGetCommandQueueInfo(commands_, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr),
              "clGetCommandQueueInfo");
        return lines.count * lines.length < std::int64_t{1} << 31 &&
               query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) >= boostGroupSize;
    }

    void copy(const Buffer& from, std::size_t fromOffset, const Buffer& to, std::size_t toOffset,
              std::size_t bytes)
    {
        check(clEnqueueCopyBuffer(commands_, handleOf(from), handleOf(to), fromOffset, toOffset, bytes, 0,
                                  nullptr, nullptr),
              "clEnqueueCopyBuffer");
    }

    // In the body, k is the item.
    void forEach(std::int64_t items, const std::string& prelude, const char* body,
                 const std::vector<Operand>& operands)
    {
        SourceKernel source{kernel::Dialect::OpenCl,
                            prelude + "__kernel void each(long n",
                            "each",
                            {{"n", Parameter::Kind::Scalar, Type::I64}}};
        std::vector<Argument> arguments{items};
        for (const auto& [name, spelling, type, value] : operands) {
            const bool buffer = std::holds_alternative<Buffer>(value);
            source.text += buffer ? fmt::format(", __global {}* {}", spelling, name)
                                  : fmt::format(", {} {}", spelling, name);
            source.parameters.push_back(
                {name, buffer ? Parameter::Kind::Output : Parameter::Kind::Scalar, type});
            arguments.push_back(value);
        }
        source.text +=
            fmt::format(")\n{{\nconst long k = get_global_id(0);\nif (k < n) {{\n{}\n}}\n}}\n", body);
        queue().launch(device_->compile(source), items,
                       arguments); // OpenCL keeps a kernel while it is queued
    }

    // An order lists the elements of each line in turn, rising.
    Method withOrder(Lines lines, const Buffer& values, const std::function<void(const Operand&)>& use)
    {
        const std::int64_t size = lines.count * lines.length;
        const Buffer orderBuffer = device_->allocate(size * sizeof(cl_uint));
        const Operand order = bits("order", DType::I32, orderBuffer);
        const Operand input = bits("values", lines.type, values);
        const Operand real = number("real", isInexact(lines.type));
        const Operand length = number("length", lines.length);
        const Buffer keys = device_->allocate(bytesOf(lines));
        return onDevice("Boost.Compute", [&] {
            forEach(size, keyFunction(lines.type), "keys[k] = keyOf(values[k], real);\norder[k] = k;",
                    {input, bits("keys", lines.type, keys), order, real});
            sortByKey(commands_, size, sizeOf(lines.type), keys, orderBuffer);
            if (lines.count > 1) {
                forEach(size, "", "lines[k] = order[k] / length;",
                        {order, bits("lines", DType::I32, keys), length});
                sortByKey(commands_, size, sizeof(cl_uint), keys, orderBuffer);
            }
            use(order);
        });
    }

    std::shared_ptr<Device> device_;
    cl_command_queue commands_;
    LineKernels lineKernels_;
};

} // namespace

std::unique_ptr<Routines> createRoutines(std::shared_ptr<Device> device, Queue& queue,
                                         cl_command_queue commands, int threads)
{
    return std::make_unique<OpenClRoutines>(std::move(device), queue, commands, threads);
}

} // namespace tessera::opencl
