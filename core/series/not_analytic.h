#pragma once

#include "core/lang/source.h"

namespace tessera::series {

/// A function that has no Taylor series at the point, for any member of the batch.
class NotAnalyticError : public lang::ScriptError {
public:
    using ScriptError::ScriptError;
};

} // namespace tessera::series
