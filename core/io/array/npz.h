#pragma once

#include "core/io/archive/archives.h"
#include "core/io/array/variables.h"

namespace tessera::io {

/// Whether the members of a zip file are all NumPy's arrays.
bool isNpz(const std::vector<ArchiveMember>& members);

/// The arrays that numpy.savez() wrote. The arguments must outlive them.
std::vector<Variable> listNpz(const std::filesystem::path& path, const std::vector<ArchiveMember>& members,
                              const Progress& progress);

/// Whether the members are those that scipy.sparse.save_npz() writes.
bool holdsSparseNpz(const std::vector<ArchiveMember>& members);

/// The csr, csc, coo, dia or bsr matrix that they hold. A sparse vector is a column. `path` is for messages.
LoadedMatrix parseSparseNpz(const std::filesystem::path& path, const std::vector<ArchiveMember>& members,
                            const Progress& progress);

} // namespace tessera::io
