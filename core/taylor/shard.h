#pragma once

#include "core/taylor/job.h"

#include <algorithm>

namespace tessera::taylor {

/// The first simplex of a shard. The first size % count shards have one more than the others.
inline std::size_t shardStart(std::size_t size, Shard shard)
{
    return size / shard.count * shard.index + std::min(shard.index, size % shard.count);
}

/// Which of the shards of these simplices is to be computed: all of them, if they are that shard already.
inline Shard shardWithin(const SimplexSet& simplices, Shard shard)
{
    return simplices.excerpt ? Shard() : shard;
}

} // namespace tessera::taylor
