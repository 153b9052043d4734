#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>

/// Calls into BLAS and LAPACK, which are loaded when they are first needed.
namespace tessera::host {

/// Throws DeviceError if the library is missing.
void loadLapack();

/// A routine by its Fortran name, such as "dgemm".
void* lapackSymbol(const std::string& name);

/// Throws LimitError for a size that the library's integers cannot hold.
std::int32_t lapackInteger(std::int64_t n);

/// The routine of a family, such as "gemm", for elements of type T.
template <class T>
class Lapack {
public:
    explicit Lapack(const char* family) : address_(lapackSymbol(letter() + std::string(family))) {}

    /// Fortran takes each argument by its address, and the length of each letter at the end.
    template <class... Arguments>
    void operator()(Arguments... arguments) const
    {
        call(narrowed(arguments)...);
    }

private:
    static constexpr char letter()
    {
        if constexpr (std::is_floating_point_v<T>)
            return sizeof(T) == sizeof(float) ? 's' : 'd';
        return sizeof(T) == sizeof(std::complex<float>) ? 'c' : 'z';
    }

    static std::int32_t narrowed(std::int64_t n) { return lapackInteger(n); }
    template <class Other>
    static Other narrowed(Other x)
    {
        return x;
    }

    template <class Argument>
    static const void* addressOf(const Argument& x)
    {
        if constexpr (std::is_pointer_v<Argument>)
            return x;
        else
            return &x;
    }

    template <class... Arguments>
    void call(const Arguments&... arguments) const
    {
        using Function = void(decltype(addressOf(arguments))..., std::size_t, std::size_t);
        reinterpret_cast<Function*>(address_)(addressOf(arguments)..., 1, 1);
    }

    void* address_;
};

} // namespace tessera::host
