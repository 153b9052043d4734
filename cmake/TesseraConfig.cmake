# Defines Tessera::tessera. Its headers need no other library's, but <tessera/eigen.h> needs Eigen's.
include("${CMAKE_CURRENT_LIST_DIR}/TesseraTargets.cmake")
