#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

#include <list>

namespace tessera::host {

/// Transforms by FFTW. It keeps its latest plans, which can take as long to make as to run.
class Fourier {
public:
    void transform(Workers& workers, Lines lines, bool inverse, void* values);
    /// Down the columns of each of `count` matrices with these rows, into another buffer.
    void transformColumns(Workers& workers, std::int64_t count, Lines rows, bool inverse, const void* values,
                          void* results);

private:
    struct Request {
        DType type;
        std::int64_t count;
        std::int64_t length;
        bool inverse;
        bool aligned;

        bool operator==(const Request&) const = default;
    };

    template <class Real>
    void transformAs(Workers& workers, Lines lines, bool inverse, std::complex<Real>* values);

    template <class Real>
    void columnsAs(Workers& workers, std::int64_t count, Lines rows, bool inverse,
                   const std::complex<Real>* values, std::complex<Real>* results);
    template <class Real>
    std::shared_ptr<void> planFor(const Request& request, std::complex<Real>* values);

    std::list<std::pair<Request, std::shared_ptr<void>>> plans_; // newest first
};

} // namespace tessera::host
