#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds past which a request is refused at once. docs/limits.md lists them for users.
namespace tessera::limits {

constexpr int order = 170;    // 171! overflows f64
constexpr int orderF32 = 100; // mgf scales degree k by 2^-k, which must stay a normal f32
constexpr int dimension = 32;
constexpr std::size_t coefficients = 50'000;
constexpr std::size_t multiplyAdds = 200'000'000;         // per simplex
constexpr std::size_t loopedMultiplyAdds = 2'000'000'000; // with every step of its loops
constexpr std::size_t mapMultiplyAdds = 1'000'000'000;    // of a composition or an inverse
constexpr std::size_t workingValues = 4'000'000;          // live at once, per simplex
constexpr std::size_t kernelOperations = 400'000;         // outside loops; up to nine in ten bound errors
constexpr std::size_t formulaOperations = 200'000; // on single numbers, counting a long loop's body once
constexpr std::size_t formulaArraySize = 65'536;
constexpr std::size_t formulaElements = 20'000'000; // array elements handled by a whole formula
constexpr std::size_t seriesDeterminant = 10;       // rows of a det() whose entries depend on u

constexpr std::size_t axes = 32;
constexpr std::int64_t elements = std::int64_t{1} << 53; // of an array, stored or not

constexpr std::size_t tracedOperations = 1'000'000; // of a function under vmap, grad or taylor
constexpr std::size_t scriptBytes = 1 << 20;
constexpr int nesting = 100;
constexpr int recursion = 64;
constexpr std::size_t scriptSteps = 1'000'000;

constexpr std::size_t fileShare = 2;             // a file that is read whole takes 1/2 of free memory at most
constexpr std::size_t unpackedShare = 3;         // and what an archive unpacks to, 1/3
constexpr std::size_t unpackedRatio = 100;       // of a gzip file; matrices in text shrink 3 to 10 times
constexpr std::size_t unpackedBytes = 256 << 20; // which any gzip file may reach
constexpr std::size_t deviceBytes = 64 << 20;    // from a terminal or a device, which may never end
constexpr int archiveNesting = 3;

constexpr int threads = 1024;

} // namespace tessera::limits
