#pragma once

#include "core/taylor/job.h"

#include <algorithm>

namespace tessera::taylor {

/// The first simplex of a shard. The first size % count shards have one more than the others.
inline std::size_t shardStart(std::size_t size, Shard shard)
{
    return size / shard.count * shard.index + std::min(shard.index, size % shard.count);
}

} // namespace tessera::taylor
