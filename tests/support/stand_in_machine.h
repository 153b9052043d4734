#pragma once

#include "tests/support/stand_in.h"

#include <cuda.h>

#include <functional>
#include <map>
#include <memory>

extern "C" tessera::test::StandIn tesseraStandIn;

/// What the stand-in driver shares with the stand-ins for NVIDIA's libraries.
namespace tessera::test::stand_in {

enum class Needs { Init, Context, ContextAndCannotFail };

/// Runs one call of the program under test, with the machine locked. It gives CUDA_ERROR_OUT_OF_MEMORY when a
/// test wants it to fail, and CUDA_ERROR_INVALID_VALUE when it breaks a rule. All below is for its body.
CUresult call(Needs needs, const std::function<void()>& body);

void require(bool rule, const char* text);

/// The memory at a device address, which must lie in one allocation.
char* behind(CUdeviceptr address, std::size_t bytes);

template <class T>
T* behind(T* address, std::size_t count)
{
    return reinterpret_cast<T*>(behind(reinterpret_cast<CUdeviceptr>(address), count * sizeof(T)));
}

/// The work runs when the stream is synchronised, or for the default stream, which is null, the context.
void enqueue(CUstream stream, std::function<void()> work);

template <class T>
class Objects {
public:
    template <class Handle, class... Arguments>
    void create(Handle* handle, const Arguments&... arguments)
    {
        auto object = std::make_unique<T>(arguments...);
        *handle = reinterpret_cast<Handle>(object.get());
        add(*handle, std::move(object));
    }

    void add(const void* handle, std::unique_ptr<T> object)
    {
        all[handle] = std::move(object);
        ++tesseraStandIn.liveObjects;
    }

    T& operator[](const void* handle)
    {
        require(all.contains(handle), "a handle or an address that is not live");
        return *all[handle];
    }

    void destroy(const void* handle)
    {
        require(all.erase(handle) == 1, "destroying what is not live");
        --tesseraStandIn.liveObjects;
    }

    std::map<const void*, std::unique_ptr<T>> all;
};

} // namespace tessera::test::stand_in
