#pragma once

// Taylor coefficients for batches of simplices, and the moments of a body.

#include "core/taylor/job.h"
#include "core/taylor/moments.h"
