#pragma once

#include <cstddef>

/// Builds a function twice, and has the loader pick the AVX2 build where the processor can run it.
/// Clang 16 leaves out the inline functions that such a function calls.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define TESSERA_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default")]]
#else
#define TESSERA_ALSO_FOR_AVX2
#endif

namespace tessera {

/// Asks for huge pages under memory that has not been touched yet, which then fills several times faster.
void preferHugePages(void* memory, std::size_t bytes);

} // namespace tessera
