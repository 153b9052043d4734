#pragma once

// Taylor coefficients for batches of simplices, and the moments of a body.

#include "core/moments/moments.h"
#include "core/taylor/job.h"
