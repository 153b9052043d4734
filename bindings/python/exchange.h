#pragma once

#include "bindings/python/handle.h"

#include <nanobind/ndarray.h>

/// Memory from and to other libraries.
namespace tessera::python {

using Foreign = nb::ndarray<nb::ro>;

/// The NumPy arrays of one call. Large ones are read where they lie, and nothing depends on them afterwards.
class Loans {
public:
    /// With the GIL, on the current engine. The array has one of Tessera's types, and is aligned.
    Array take(nb::handle array);

    /// Frees the result, and whatever else the call has left, from the borrowed memory. The call's arguments
    /// must be gone.
    void settle(const Value& result);

    /// Gives each array that is still in use a copy, which is all that a failed call needs.
    void copyWhatIsHeld();

private:
    struct Loan {
        Array elements;
        HostArray memory;
    };

    bool isBorrowed(const Array& x) const;

    std::vector<Loan> loans_;
};

/// A NumPy array that shares the elements, if they are on the host. It is read-only unless `writable`.
nb::object numpyArrayOf(const Handle& x, bool writable);

/// An object with __dlpack__ that shares an array's memory on a CUDA device.
nb::object sharedOnCuda(const Handle& x);

/// A copy, on its own CUDA device, of what a DLPack capsule holds.
Handle copiedFromCuda(const Foreign& foreign);

} // namespace tessera::python
