#pragma once

#include "app/console.h"
#include "core/bench/self_check.h"
#include "core/io/table/table_options.h"
#include "core/taylor/job.h"

#include <optional>

/// The terminal commands. Each returns its exit status, and throws on failure.
namespace tessera::app {

/// The options that all commands take.
struct Common {
    std::string device = "auto";
    int threads = 0;
    std::optional<Type> precision;
    std::string output; // standard output if empty
    bool json = false;
    bool timings = false;
    int repeat = 1;
    io::TableOptions table; // for every table that the command reads
};

struct TaylorOptions {
    std::string input;
    taylor::Job job;
    std::string formulaFile;
    int dimension = 0;
    std::string emit;
};

struct MomentsOptions {
    std::string input;
    int order = 2;
    std::string treatment;          // solid, surface, or empty to let the mesh decide
    std::string overlaps = "union"; // or add, to count shared space for each part
    int dimension = 0;
};

struct EvalOptions {
    std::string text;
    std::string file;
    std::map<std::string, std::string> inputs; // files, by the names that they get
    std::vector<std::string> parameterTexts;   // as typed, since 20 is whole and 20.0 is real
    std::string emit;
};

struct SolveOptions {
    std::string matrix;
    std::string rightHandSide;
    std::string method = "auto";
    std::vector<std::string> further; // matrices to refactor
    std::string values;
    std::string factors;
    std::string emit;
};

struct BenchOptions {
    std::vector<std::string> names;
    std::vector<std::size_t> sizes;
    std::string matrix;
};

int runTaylor(const Common& common, const TaylorOptions& options, Console& console, Timings& timings);
int runMoments(const Common& common, const MomentsOptions& options, Console& console, Timings& timings);
int runEval(const Common& common, const EvalOptions& options, Console& console, Timings& timings);
int runSolve(const Common& common, const SolveOptions& options, Console& console, Timings& timings);
int runDevices(const Common& common, bool bandwidth, Console& console);
int runCheck(const Common& common, Console& console);
/// Its last line, after the count of the cases that passed.
std::string checkSummaryEnd(int failed);
int runBench(const Common& common, const BenchOptions& options, Console& console);
int runReport(const Common& common, int seconds, Console& console);

/// What `check` prints for one case.
std::string lineFor(const bench::Verdict& verdict);

} // namespace tessera::app
