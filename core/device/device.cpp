#include "core/device/device.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/host.h"
#include "core/device/buffer_pool.h"
#include "core/device/disk_cache.h"
#include "core/kernel/source_emitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace tessera {
namespace {

using kernel::Parameter;

// All its bytes are set, so that words can be compared.
template <class T>
kernel::Word narrowWord(T value)
{
    kernel::Word word{.i64 = 0};
    std::memcpy(&word, &value, sizeof value);
    return word;
}

kernel::Word pack(const Parameter& parameter, const Argument& argument, std::int64_t items)
{
    if (parameter.kind != Parameter::Kind::Scalar) {
        const auto& buffer = std::get<Buffer>(argument);
        buffer.requireRoom(items * parameter.rowWidth * sizeOf(parameter.type));
        return {.buffer = buffer.memory.get()};
    }
    switch (parameter.type) {
    case Type::F64: return {.f64 = std::get<double>(argument)};
    case Type::F32: return narrowWord(static_cast<float>(std::get<double>(argument)));
    case Type::I64: return {.i64 = std::get<std::int64_t>(argument)};
    default: return narrowWord(static_cast<std::int32_t>(std::get<std::int64_t>(argument)));
    }
}

void dumpIfAsked(const std::string& key, const std::function<std::string()>& cudaSource)
{
    const char* folder = std::getenv("TESSERA_DUMP_KERNELS");
    if (folder && *folder)
        writeFile(std::filesystem::path(folder) / (key + ".cu"), cudaSource());
}

[[noreturn]] void refuseF64(const DeviceInfo& device)
{
    throw DeviceError("device " + device.id + " has no f64", "Use `precision=f32`, or another device.");
}

void requireUsable(const SourceKernel& source, const DeviceInfo& device)
{
    const bool cuda = source.dialect == kernel::Dialect::Cuda;
    if (device.dialect != source.dialect)
        throw DeviceError(fmt::format("device {} cannot run {}", device.id, cuda ? "CUDA C++" : "OpenCL C"),
                          fmt::format("Use `device={}`, or write the kernel with the IR builder.",
                                      cuda ? "cuda" : "opencl"));
    if (source.groupSize < 1 || source.groupSize > 1024)
        throw InputError(fmt::format("a group cannot have {} threads", source.groupSize), "Use 1 to 1024.");
    for (const Parameter& parameter : source.parameters) {
        if (parameter.kind == Parameter::Kind::Table ||
            (parameter.kind == Parameter::Kind::Scalar && parameter.type == Type::Bool))
            throw InputError("a handwritten kernel cannot take " + quote(parameter.name),
                             "Pass a table as an input, and a bool as an i32.");
        if (parameter.type == Type::F64 && !device.supportsF64)
            refuseF64(device);
    }
}

} // namespace

void Buffer::requireRoom(std::size_t needed) const
{
    if (bytes < needed)
        throw std::logic_error("a buffer is too small for its use");
}

Timings Queue::finish()
{
    wait();
    return std::exchange(spent_, {});
}

void Queue::charge(const Timings& spent, std::size_t label)
{
    spent_ += spent;
    if (label != noLabel)
        labelled_[label] += spent.compute;
}

void Queue::timeAsOne(const std::function<void()>& work)
{
    const Timings before = finish();
    const std::size_t own = std::exchange(label_, noLabel);
    const Stopwatch watch;
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    label_ = own;
    wait();
    spent_ = before;
    charge({.compute = watch.seconds()});
    if (failure)
        std::rethrow_exception(failure);
}

void Queue::upload(const Buffer& to, const void* from, std::size_t bytes)
{
    to.requireRoom(bytes);
    if (bytes > 0)
        copyIn(to, from, bytes);
}

void Queue::download(void* to, const Buffer& from, std::size_t bytes, std::size_t offset)
{
    from.requireRoom(offset + bytes);
    if (bytes > 0)
        copyOut(to, from, bytes, offset);
}

std::vector<kernel::Word> Queue::wordsOf(const CompiledKernel& kernel, std::int64_t end,
                                         std::span<const Argument> arguments)
{
    if (arguments.size() + kernel.tables.size() != kernel.parameters.size())
        throw std::logic_error("a kernel is launched with the wrong number of arguments");
    std::vector<kernel::Word> words;
    words.reserve(kernel.parameters.size());
    auto table = kernel.tables.begin();
    auto argument = arguments.begin();
    for (const Parameter& parameter : kernel.parameters)
        words.push_back(
            pack(parameter, parameter.kind == Parameter::Kind::Table ? *table++ : *argument++, end));
    return words;
}

void Queue::launch(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
                   std::span<const Argument> arguments)
{
    if (kernel.handwrittenGroup > 0 && begin != 0)
        throw std::logic_error("a handwritten kernel is launched from an item other than 0");
    const std::vector<kernel::Word> words = wordsOf(kernel, end, arguments);
    if (begin < end)
        run(kernel, begin, end, words);
}

void Queue::launchAll(std::span<const KernelCall> calls)
{
    for (const KernelCall& call : calls)
        launch(call.kernel, call.items, call.arguments);
}

Device::Device(DeviceInfo info)
    : info_(std::move(info)), buffers_(std::make_shared<BufferPool>(
                                  [this](std::size_t bytes) { return allocate(bytes); }, info_.memory / 8)),
      staging_(std::make_shared<BufferPool>(
          [this](std::size_t bytes) {
              return Buffer{allocateStaging(bytes), bytes};
          },
          512 << 20))
{
}

void Device::start()
{
    allocate(1);
    started_ = true;
}

Buffer Device::lend(std::size_t bytes)
{
    return info_.sharesHostMemory ? allocate(bytes) : buffers_->take(bytes);
}

std::shared_ptr<void> Device::lendStaging(std::size_t bytes)
{
    return info_.gpu ? staging_->take(bytes).memory : allocateStaging(bytes);
}

void Device::releaseSpare()
{
    buffers_->release();
    staging_->release();
}

std::shared_ptr<void> Device::allocateStaging(std::size_t bytes)
{
    return allocateHostMemory(bytes);
}

void Device::useDiskCache(std::shared_ptr<const DiskCache> cache, std::string build)
{
    disk_ = std::move(cache);
    build_ = std::move(build);
}

CompiledKernel Device::compile(const kernel::Kernel& kernel)
{
    if (!info_.supportsF64 && kernel.uses(Type::F64))
        refuseF64(info_);
    const std::string key = digest(kernel.serialize());
    CompiledKernel result{recall(key), kernel.parameters};
    if (!result.program) {
        dumpIfAsked(key, [&] { return emitSource(kernel, kernel::Dialect::Cuda); });
        build(
            key, [&] { return translate(kernel); },
            [&](const std::string& code) { return load(kernel, code); }, result);
    }
    result.scratchBytes = (kernel.scratchSize + kernel.farScratchSize) * sizeOf(kernel.scratchType);
    result.team = kernel.team;
    result.precision = info_.gpu && !kernel.uses(Type::F64) ? Type::F32 : Type::F64;
    uploadTables(kernel, result);
    return result;
}

CompiledKernel Device::compile(const SourceKernel& source)
{
    requireUsable(source, info_);
    std::string identity = fmt::format("source {} {}", source.groupSize, digest(source.entryPoint));
    for (const Parameter& parameter : source.parameters)
        identity += fmt::format(" {}{}", nameOf(parameter.type),
                                parameter.kind == Parameter::Kind::Scalar ? "" : "*");
    const std::string key = digest(identity + '\n' + source.text);
    CompiledKernel result{
        .program = recall(key), .parameters = source.parameters, .handwrittenGroup = source.groupSize};
    if (!result.program) {
        build(
            key, [&] { return translateSource(source); },
            [&](const std::string& code) { return loadSource(source, code); }, result);
        if (source.dialect == kernel::Dialect::Cuda)
            dumpIfAsked(key, [&] { return source.text; });
    }
    return result;
}

std::string Device::translateSource(const SourceKernel&)
{
    throw std::logic_error("a device names a dialect that it cannot compile");
}

std::shared_ptr<Program> Device::loadSource(const SourceKernel&, const std::string&)
{
    throw std::logic_error("a device names a dialect that it cannot load");
}

std::shared_ptr<Program> Device::recall(const std::string& key)
{
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::find_if(recent_.begin(), recent_.end(), [&](const auto& e) { return e.first == key; });
    if (found == recent_.end())
        return nullptr;
    recent_.splice(recent_.begin(), recent_, found);
    return found->second;
}

void Device::remember(const std::string& key, const std::shared_ptr<Program>& program)
{
    constexpr std::size_t capacity = 256;
    const std::scoped_lock lock(mutex_);
    recent_.emplace_front(key, program);
    if (recent_.size() > capacity)
        recent_.pop_back();
}

void Device::build(const std::string& key, const std::function<std::string()>& translation,
                   const std::function<std::shared_ptr<Program>(const std::string&)>& loading,
                   CompiledKernel& result)
{
    const std::string diskKey = digest(key + target() + build_);
    if (const auto stored = disk_ ? disk_->find(diskKey) : std::nullopt) {
        try {
            result.program = loading(*stored);
            result.origin = CompiledKernel::Origin::Disk;
        } catch (const DeviceError&) {
            // The driver no longer takes this code, so it is built afresh.
        }
    }
    if (!result.program) {
        const std::string code = translation();
        result.program = loading(code);
        result.origin = CompiledKernel::Origin::Compiler;
        if (disk_ && !code.empty())
            disk_->store(diskKey, code);
    }
    remember(key, result.program);
}

void Device::uploadTables(const kernel::Kernel& kernel, CompiledKernel& result)
{
    if (kernel.tables.empty())
        return;
    const auto queue = createQueue(1);
    for (const kernel::Table& table : kernel.tables) {
        result.tables.push_back(allocate(table.bytes.size()));
        queue->upload(result.tables.back(), table.bytes.data(), table.bytes.size());
    }
    queue->finish();
}

} // namespace tessera
