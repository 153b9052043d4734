// The cpu back end: LLVM compiles kernel IR for the running processor, and SLEEF supplies vector maths.

#include "core/base/error.h"
#include "core/base/host.h"
#include "core/device/backend.h"
#include "core/device/facts.h"
#include "core/device/host_device.h"
#include "core/device/shared_library.h"
#include "core/kernel/source_emitter.h"
#include "gpu/cpu_jit/kernel_lowering.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>
#include <sleef.h>

#include <algorithm>

namespace tessera::cpu_jit {
namespace {

void check(llvm::Error error)
{
    if (error)
        throw DeviceError("LLVM failed: " + llvm::toString(std::move(error)), "Try `device=reference`.");
}

template <class T>
T check(llvm::Expected<T> result)
{
    check(result.takeError());
    return std::move(*result);
}

void initializeLlvm()
{
    static const bool done = [] {
        // Without these, LLVM ends the process. What it holds at that moment is leaked.
        llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
        llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
            throw DeviceError(std::string("LLVM failed: ") + reason, "Try `device=reference`.");
        });
        llvm::InitializeNativeTarget();
        llvm::InitializeNativeTargetAsmPrinter();
        // This LLVM is private to the module. Kernels arrive already scheduled and cut into blocks, and
        // these passes would spend most of the compile time undoing that.
        const char* options[] = {"tessera",      "-disable-cgp",          "-enable-misched=false",
                                 "-disable-lsr", "-disable-machine-licm", "-disable-machine-sink"};
        return llvm::cl::ParseCommandLineOptions(std::size(options), options, "", &llvm::nulls());
    }();
    if (!done)
        throw DeviceError("this version of LLVM is not supported", "Build with LLVM 15.");
}

// The running processor, as LLVM describes it.
class Processor {
public:
    Processor() : machine_(detect()), unit_(VectorUnit::of(machine_.getTargetTriple().str(), features())) {}

    const llvm::orc::JITTargetMachineBuilder& machine() const { return machine_; }
    const VectorUnit& unit() const { return unit_; }

    std::string features() const
    {
        std::vector<std::string> list = machine_.getFeatures().getFeatures();
        std::sort(list.begin(), list.end());
        return llvm::join(list, ",");
    }

    std::unique_ptr<llvm::TargetMachine> createMachine() const
    {
        return check(llvm::orc::JITTargetMachineBuilder(machine_).createTargetMachine());
    }

private:
    static llvm::orc::JITTargetMachineBuilder detect()
    {
        initializeLlvm();
        auto machine = check(llvm::orc::JITTargetMachineBuilder::detectHost());
        machine.setCodeGenOptLevel(llvm::CodeGenOpt::Less);
        machine.setRelocationModel(llvm::Reloc::PIC_);
        machine.setCodeModel(llvm::CodeModel::Small);
        return machine;
    }

    llvm::orc::JITTargetMachineBuilder machine_;
    VectorUnit unit_;
};

void lowerInto(llvm::Module& module, std::span<const kernel::Kernel* const> kernels, const VectorUnit& unit)
{
    for (std::size_t k = 0; k < kernels.size(); ++k)
        lower(*kernels[k], kernel::entryPoint(k), unit, module);
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(module, &stream))
        throw DeviceError("the generated code is invalid: " + problems, "Try `device=reference`.");
}

// JITLink keeps code and constants in one mapping, which 32-bit offsets between them rely on.
std::unique_ptr<llvm::orc::LLJIT> createLinker(const Processor& processor)
{
    const auto layer = [](llvm::orc::ExecutionSession& session, const llvm::Triple&) {
        return std::make_unique<llvm::orc::ObjectLinkingLayer>(session);
    };
    llvm::orc::LLJITBuilder builder;
    builder.setJITTargetMachineBuilder(processor.machine()).setObjectLinkingLayerCreator(layer);
    return check(builder.setPlatformSetUp(llvm::orc::setUpInactivePlatform).create());
}

// Each program has a linker of its own, so that its memory goes with it and threads share nothing.
class CpuProgram : public HostProgram {
public:
    CpuProgram(const Processor& processor, const std::string& object, int lanes)
        : jit_(createLinker(processor)), lanes_(lanes)
    {
        jit_->getExecutionSession().setErrorReporter(llvm::consumeError); // lookup() reports them too
        const std::string sleef = SharedLibrary::fileOf(reinterpret_cast<const void*>(&Sleef_exp_u10));
        jit_->getMainJITDylib().addGenerator(
            check(llvm::orc::DynamicLibrarySearchGenerator::Load(sleef.c_str(), 0)));
        jit_->getMainJITDylib().addGenerator(
            check(llvm::orc::DynamicLibrarySearchGenerator::GetForCurrentProcess(0)));
        check(jit_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
        entry_ = check(jit_->lookup(kernel::entryPointName)).toPtr<EntryPoint>();
    }

    int lanes() const override { return lanes_; }

    void run(std::span<const kernel::Word> words, std::int64_t begin, std::int64_t end,
             void* scratch) const override
    {
        entry_(words.data(), begin, end, scratch);
    }

private:
    std::unique_ptr<llvm::orc::LLJIT> jit_;
    int lanes_;
    EntryPoint entry_ = nullptr;
};

class CpuDevice : public HostDevice, public Described {
public:
    CpuDevice() : HostDevice({.id = "cpu", .name = processorName()}) {}

    std::vector<Fact> facts() const override
    {
        const std::int64_t bytes = processor_.unit().bytes;
        std::vector<Fact> all = processorFacts();
        all.insert(all.end(), {{"vector_unit", "Vector instructions", processor_.unit().sleefSuffix},
                               {"vector_bits", "Vector width, bits", 8 * bytes},
                               {"f32_lanes", "Lanes of f32", bytes / 4},
                               {"f64_lanes", "Lanes of f64", bytes / 8},
                               {"architecture", "Compiled for", processor_.machine().getCPU()},
                               {"runtime_version", "Compiler", std::string("LLVM " LLVM_VERSION_STRING)}});
        return all;
    }

private:
    std::string target() const override
    {
        return LLVM_VERSION_STRING + processor_.machine().getCPU() + processor_.features();
    }

    std::string translate(const kernel::Kernel& kernel) override
    {
        llvm::LLVMContext context;
        context.setDiscardValueNames(true);
        const auto machine = processor_.createMachine();
        llvm::Module module("tessera", context);
        module.setTargetTriple(machine->getTargetTriple().str());
        module.setDataLayout(machine->createDataLayout());
        lowerInto(module, std::array{&kernel}, processor_.unit());
        return check(llvm::orc::SimpleCompiler(*machine)(module))->getBuffer().str();
    }

    std::shared_ptr<Program> load(const kernel::Kernel& kernel, const std::string& code) override
    {
        const VectorUnit& unit = processor_.unit();
        return std::make_shared<CpuProgram>(processor_, code,
                                            unit.lanes(kernel) * unit.ways(kernel) * unit.turns(kernel));
    }

    Processor processor_;
};

std::vector<std::shared_ptr<Device>> findDevices()
{
    return {std::make_shared<CpuDevice>()};
}

std::string emitLlvm(std::span<const kernel::Kernel* const> kernels)
{
    const Processor processor;
    std::string triple = processor.machine().getTargetTriple().str();
    std::string features = processor.features();
    if (const char* other = std::getenv("TESSERA_EMIT_TARGET"); other && *other)
        std::tie(triple, features) = llvm::StringRef(other).split(':');
    llvm::LLVMContext context;
    llvm::Module module("tessera", context);
    module.setTargetTriple(triple);
    lowerInto(module, kernels, VectorUnit::of(triple, features));
    for (llvm::Function& function : module)
        if (!function.isDeclaration())
            function.addFnAttr("target-features", features);
    for (const kernel::Kernel* kernel : kernels)
        defineTables(*kernel, module);
    std::string text;
    llvm::raw_string_ostream stream(text);
    module.print(stream, nullptr);
    return text;
}

} // namespace
} // namespace tessera::cpu_jit

const tessera::Backend* tesseraBackend()
{
    static constexpr tessera::Backend backend{tessera::cpu_jit::findDevices, tessera::cpu_jit::emitLlvm};
    return &backend;
}
