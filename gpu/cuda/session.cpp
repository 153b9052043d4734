#include "gpu/cuda/session.h"

#include <algorithm>

namespace tessera::cuda {
namespace {

template <class Handle, class Library>
Handle handleFor(const Session& session, std::shared_ptr<const Handle>& kept, const Library& library)
{
    if (!kept) {
        Handle handle = nullptr;
        session.call(library.create, &handle);
        auto owner = session.own(handle, library.destroy);
        session.call(library.setStream, handle, session.stream());
        kept = std::move(owner);
    }
    return *kept;
}

template <class Settings, class Create, class Destroy>
Settings settingsFor(const Session& session, std::shared_ptr<const Settings>& kept, Create create,
                     Destroy destroy)
{
    if (!kept) {
        Settings settings = nullptr;
        session.call(create, &settings);
        kept = session.own(settings, destroy);
    }
    return *kept;
}

} // namespace

Session::Session(std::shared_ptr<Device> device, SharedContext context, CudaQueue& queue, std::size_t budget)
    : device_(std::move(device)), context_(std::move(context)), queue_(queue), budget_(budget)
{
}

cublasHandle_t Session::blas()
{
    return handleFor(*this, blas_, *installed<Blas>());
}

cusolverDnHandle_t Session::solver()
{
    return handleFor(*this, solver_, *installed<Solver>());
}

gesvdjInfo_t Session::gesvdjSettings()
{
    const Solver& library = *installed<Solver>();
    return settingsFor(*this, gesvdjSettings_, library.createGesvdjInfo, library.destroyGesvdjInfo);
}

syevjInfo_t Session::syevjSettings()
{
    const Solver& library = *installed<Solver>();
    return settingsFor(*this, syevjSettings_, library.createSyevjInfo, library.destroySyevjInfo);
}

// An earlier routine may still be using it. A failure shows at the next wait.
void Session::discard(Buffer& buffer) const
{
    if (buffer.memory)
        context_->tryCall(&Driver::synchronize, stream());
    buffer = {};
}

Buffer Session::temporary(std::size_t bytes)
{
    if (taken_ == temporaries_.size())
        temporaries_.emplace_back();
    Buffer& kept = temporaries_[taken_++];
    if (!kept.memory || kept.bytes < bytes) {
        discard(kept);
        kept = device_->lend(bytes);
    }
    return kept;
}

void* Session::listAddresses(const void* first, std::size_t stride, std::int64_t count)
{
    std::vector<CUdeviceptr> list(count);
    for (std::size_t k = 0; k < list.size(); ++k)
        list[k] = addressOf(first) + k * stride;
    const std::size_t bytes = list.size() * sizeof(CUdeviceptr);
    const Buffer onDevice = temporary(bytes);
    queue_.upload(onDevice, list.data(), bytes);
    queue_.wait();
    return onDevice.memory.get();
}

void Session::copy(void* to, const void* from, std::size_t bytes)
{
    context_->call("copying", &Driver::copy, addressOf(to), addressOf(from), bytes, stream());
}

bool Session::anySet(const int* flags, std::int64_t count)
{
    std::vector<int> copies(count);
    const std::size_t bytes = copies.size() * sizeof(int);
    queue_.download(copies.data(), Buffer::borrow(flags, bytes), bytes);
    queue_.wait();
    return std::ranges::any_of(copies, [](int flag) { return flag != 0; });
}

const CompiledKernel& Session::kernel(KernelKey key, const std::function<SourceKernel()>& write)
{
    const auto found = kernels_.find(key);
    return found != kernels_.end() ? found->second : kernels_[key] = device_->compile(write());
}

void Session::endRoutine()
{
    taken_ = 0;
    std::size_t kept = 0;
    for (Buffer& buffer : temporaries_) {
        if (kept + buffer.bytes > budget_)
            discard(buffer);
        kept += buffer.bytes;
    }
}

} // namespace tessera::cuda
