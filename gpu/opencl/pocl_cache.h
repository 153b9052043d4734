#pragma once

namespace tessera::opencl {

/// Processes that compile one kernel at once in PoCL's cache can delete each other's files, and abort. This
/// points PoCL at the first numbered folder within its cache that no running process holds, so a cache stays
/// warm from run to run. Call it before the first call of OpenCL.
void keepPoclCacheApart();

} // namespace tessera::opencl
