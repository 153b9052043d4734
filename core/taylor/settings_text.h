#pragma once

#include "core/taylor/expansion.h"
#include "core/taylor/job.h"

/// A job's settings as users type them. Each function throws InputError with the form that it expects.
namespace tessera::taylor {

/// "1,-0.5"
std::vector<double> parsePoint(std::string_view text);

/// "a=2", or several with commas between.
void parseParameters(std::string_view text, std::map<std::string, double>& parameters);

/// "c_0_0,c_1_0". Adds the names that are not there yet.
void parseColumns(std::string_view text, std::vector<std::string>& columns);

/// "0/4"
Shard parseShard(std::string_view text);

/// Adds those of "x=0.5,y=height", where a value that is no number names a column.
void parseVariables(std::string_view text, std::vector<Variable>& variables);

} // namespace tessera::taylor
