# Sets `archive_libraries`. The shared libarchive brings in ICU through libxml2, 38 MB that the server bundle has no
# room for. From the static one, only the readers of tar and zip are linked.
find_library(ARCHIVE_LIBRARY NAMES libarchive.a archive REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
set(archive_libraries ${ARCHIVE_LIBRARY} ${NETTLE_LIBRARY} ${ZSTD_LIBRARY})
