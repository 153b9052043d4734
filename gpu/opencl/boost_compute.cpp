#include "gpu/opencl/boost_compute.h"

#include "core/device/routine_types.h"

#include <boost/compute/algorithm/detail/radix_sort.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>

#include <set>

namespace tessera::opencl {
namespace {

namespace compute = boost::compute;

// The library's caches of programs are global and unguarded. Its thread-safe mode would compile each
// program once for each thread.
std::mutex libraryMutex;

// The library would release its programs as the process exits, when the driver may be half gone.
void keepProgramsForGood(const compute::context& context)
{
    static auto& caches = *new std::set<boost::shared_ptr<compute::program_cache>>;
    caches.insert(compute::program_cache::get_global_cache(context));
}

template <class Work>
void withLibrary(cl_command_queue handle, Work work)
{
    const std::scoped_lock lock(libraryMutex);
    try {
        compute::command_queue queue(handle);
        keepProgramsForGood(queue.get_context());
        work(queue);
    } catch (const compute::opencl_error& error) {
        check(error.error_code(), "Boost.Compute");
    }
}

} // namespace

// The public sorts take this one on a GPU. On a CPU they take a merge sort that counts its blocks in a float,
// and that PoCL compiles again for each size.
void sortByKey(cl_command_queue queue, std::size_t count, std::size_t keyBytes, const Buffer& keys,
               const Buffer& values)
{
    withLibrary(queue, [&](compute::command_queue& commands) {
        const compute::buffer keyBuffer(handleOf(keys));
        const compute::buffer valueBuffer(handleOf(values));
        const auto sortAs = [&]<class Key>(Key) {
            const compute::buffer_iterator<Key> first(keyBuffer, 0);
            compute::detail::radix_sort_by_key(first, first + count,
                                               compute::buffer_iterator<cl_uint>(valueBuffer, 0), commands);
        };
        keyBytes == 4 ? sortAs(compute::uint_()) : sortAs(compute::ulong_());
    });
}

void inclusiveScan(cl_command_queue queue, Scan scan, DType type, std::size_t count, const Buffer& from,
                   const Buffer& to)
{
    withLibrary(queue, [&](compute::command_queue& commands) {
        const compute::buffer input(handleOf(from));
        const compute::buffer output(handleOf(to));
        withScannedType(type, [&]<class T>(T) {
            const compute::buffer_iterator<T> first(input, 0);
            const compute::buffer_iterator<T> result(output, 0);
            if (scan == Scan::Sum)
                compute::inclusive_scan(first, first + count, result, compute::plus<T>(), commands);
            else
                compute::inclusive_scan(first, first + count, result, compute::multiplies<T>(), commands);
        });
    });
}

} // namespace tessera::opencl
