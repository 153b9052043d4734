// UMFPACK and SPQR are a module, so that BLAS and its threads are loaded only for a job that needs them.

#include "core/sparse/suitesparse/methods.h"

const tessera::sparse::FrontalMethods* tesseraFrontal()
{
    using namespace tessera::sparse;
    static constexpr FrontalMethods methods{frontal::createUmfpack, frontal::createQr, frontal::reduceByQr};
    return &methods;
}
