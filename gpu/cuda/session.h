#pragma once

#include "core/base/host_array.h"
#include "core/device/device.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/libraries.h"
#include "gpu/cuda/queue.h"

namespace tessera::cuda {

/// What the routines of one queue work with: its stream, the libraries' handles, and temporary memory.
class Session {
public:
    /// Up to `budget` bytes of temporary memory are kept between routines.
    Session(std::shared_ptr<Device> device, SharedContext context, CudaQueue& queue, std::size_t budget);

    const Context& context() const { return *context_; }
    CUstream stream() const { return queue_.stream(); }
    CudaQueue& queue() const { return queue_; }
    const DeviceInfo& info() const { return device_->info(); }

    /// Made at first use. The library must be installed().
    cublasHandle_t blas();
    cusolverDnHandle_t solver();

    /// The defaults of Jacobi's method: machine accuracy, 100 sweeps, and sorted values.
    gesvdjInfo_t gesvdjSettings();
    syevjInfo_t syevjSettings();

    /// Calls a library's function with the context current. Throws DeviceError if it fails.
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) const
    {
        const Context::Scope scope(*context_);
        check(function(arguments...));
    }

    /// Owns a library's handle, which is destroyed with the context current. Once the driver has shut down,
    /// as it may have at exit, the libraries crash on that.
    template <class Handle, class Destroy>
    std::shared_ptr<const Handle> own(Handle handle, Destroy destroy) const
    {
        return {new Handle(handle), [context = context_, destroy](const Handle* ending) {
                    const Context::Scope scope(*context, std::nothrow);
                    if (scope.status() == CUDA_SUCCESS)
                        destroy(*ending);
                    delete ending;
                }};
    }

    /// Memory that lasts until endRoutine().
    Buffer temporary(std::size_t bytes);

    template <class T>
    T* temporaryOf(std::int64_t count)
    {
        return static_cast<T*>(temporary(count * sizeof(T)).memory.get());
    }

    /// A list on the device of `count` addresses that are `stride` elements apart, as batched calls want.
    template <class T>
    T** addresses(T* first, std::int64_t stride, std::int64_t count)
    {
        return static_cast<T**>(listAddresses(first, stride * sizeof(T), count));
    }

    void copy(void* to, const void* from, std::size_t bytes);

    /// Waits, and tells whether any of the numbers on the device is not 0.
    bool anySet(const int* flags, std::int64_t count);

    /// A kernel that is handwritten in CUDA C++. `write` is called only the first time for each key.
    using KernelKey = std::pair<const void*, DType>;
    const CompiledKernel& kernel(KernelKey key, const std::function<SourceKernel()>& write);

    /// The next routine may reuse the temporary memory, since the stream keeps their order.
    void endRoutine();

private:
    void discard(Buffer& buffer) const;
    void* listAddresses(const void* first, std::size_t stride, std::int64_t count);

    std::shared_ptr<Device> device_;
    SharedContext context_;
    CudaQueue& queue_;
    std::size_t budget_;
    std::shared_ptr<const cublasHandle_t> blas_;
    std::shared_ptr<const cusolverDnHandle_t> solver_;
    std::shared_ptr<const gesvdjInfo_t> gesvdjSettings_;
    std::shared_ptr<const syevjInfo_t> syevjSettings_;
    std::vector<Buffer> temporaries_; // in the order that a routine asks for them
    std::size_t taken_ = 0;
    std::map<KernelKey, CompiledKernel> kernels_;
};

} // namespace tessera::cuda
