#include "app/commands.h"

#include "core/io/array/array_text.h"
#include "core/io/matrix/matrices.h"
#include "core/io/table/array_table.h"
#include "core/sparse/batch.h"
#include "core/sparse/right_hand_side.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

namespace tessera::app {
namespace {

// The solutions of one run, whichever way they were found.
struct Solved {
    std::vector<sparse::Solution> solutions{};
    HostArray x{}; // as it is written: with a first axis for the matrices, if there can be several
    std::optional<sparse::Phases> phases{};
    std::vector<sparse::BatchFailure> failures{};
};

HostArray stacked(const std::vector<sparse::Solution>& solutions)
{
    const bool complex = std::ranges::any_of(solutions, [](const auto& s) { return isComplex(s.x.dtype()); });
    Shape shape = solutions[0].x.shape();
    shape.insert(shape.begin(), std::ssize(solutions));
    HostArray result(complex ? DType::C128 : DType::F64, shape);
    for (auto* next = static_cast<char*>(result.memory().get());
         const sparse::Solution& solution : solutions) {
        const HostArray x = sparse::inDoublePrecision(solution.x, complex);
        std::memcpy(std::exchange(next, next + x.bytes()), x.memory().get(), x.bytes());
    }
    return result;
}

io::Json jsonNumber(double x)
{
    if (std::isfinite(x))
        return x;
    return std::isnan(x) ? "nan" : "inf";
}

// Only some solutions have these.
void addConditionAndRank(io::Json& object, const sparse::Solution& solution)
{
    if (solution.condition)
        object["condition"] = jsonNumber(*solution.condition);
    if (solution.accuracy.rank)
        object["rank"] = *solution.accuracy.rank;
}

// Such as "3, 7 to 9".
std::string listOfMembers(std::span<const sparse::BatchFailure> failures)
{
    std::vector<std::string> runs;
    for (std::size_t first = 0, last = 0; first < failures.size(); first = ++last) {
        while (last + 1 < failures.size() && failures[last + 1].member == failures[last].member + 1)
            ++last;
        runs.push_back(std::to_string(failures[first].member));
        if (last > first)
            runs.back() += fmt::format(" to {}", failures[last].member);
    }
    return fmt::format("{}", fmt::join(runs, ", "));
}

void printSolutions(Output& output, const sparse::Matrix& a, const Solved& solved, const Progress& progress)
{
    const sparse::Solution& first = solved.solutions[0];
    io::Json document{{"rows", a.rows()},
                      {"cols", a.columns()},
                      {"entries", a.entries()},
                      {"method", first.method},
                      {"device", first.device}};
    addConditionAndRank(document, first);
    if (const auto& p = solved.phases) {
        document["factor_entries"] = first.factorEntries;
        document["seconds"] = {{"analyse", p->analyse}, {"factor", p->factor}, {"refactor", p->refactor},
                               {"solve", p->solve},     {"check", p->check},   {"in_libraries", p->library}};
    }
    io::Json& list = document["solutions"];
    std::vector<HostArray> arrays;
    for (const sparse::Solution& s : solved.solutions) {
        list.push_back({{"x", io::arraySlot()},
                        {"backward_error", jsonNumber(s.accuracy.backwardError)},
                        {"repivoted", s.accuracy.repivoted},
                        {"refinements", s.accuracy.refinements},
                        {"method", s.method}});
        addConditionAndRank(list.back(), s);
        arrays.push_back(s.x);
    }
    for (const sparse::BatchFailure& failure : solved.failures)
        list[failure.member]["error"] = failure.cause;
    io::printJson(output, document, arrays, progress);
}

class SolveCommand {
public:
    SolveCommand(const Common& common, const SolveOptions& options, Console& console, Timings& timings)
        : common_(common), options_(options), console_(console), timings_(timings),
          progress_(console.progress(common.output.empty())),
          settings_{options.method == "lu"   ? sparse::Method::Lu
                    : options.method == "qr" ? sparse::Method::Qr
                                             : sparse::Method::Auto,
                    common.device, common.threads}
    {
    }

    // Gives the exit status.
    int run()
    {
        if (common_.precision == Type::F32)
            console_.say("note: sparse systems are always solved in f64");
        a_ = readMatrix(options_.matrix);
        b_ = options_.rightHandSide.empty() ? sparse::ones(a_.rows())
                                            : readNumbers(options_.rightHandSide, true);
        if (!options_.factors.empty() && !a_.isSquare())
            throw InputError("only a square matrix has LU factors", "Leave out --factors.", options_.matrix);
        if (!options_.emit.empty()) {
            const kernel::Kernel kernel = sparse::BatchSolver(a_, devices_, {}, progress_)
                                              .kernelFor(readNumbers(options_.values, false), b_,
                                                         DeviceRegistry::budgetOf(options_.emit).warp);
            console_.deliver(common_.output, devices_.source(kernel, options_.emit));
            return 0;
        }
        const Solved solved = options_.values.empty() ? solveFiles() : solveBatch();
        if (factors_)
            io::writeFactors(options_.factors, *factors_, progress_);
        write(solved);
        nameFailures(solved.failures);
        return solved.failures.empty() ? 0 : 1;
    }

private:
    void tell(const char* kind, const std::vector<std::string>& lines, const std::string& file = {})
    {
        for (const std::string& line : lines)
            console_.say(fmt::format("{}: {}{}", kind, file.empty() ? "" : file + ": ", line));
    }

    sparse::Matrix readMatrix(const std::string& file)
    {
        const Stopwatch watch;
        const io::LoadedMatrix loaded = io::readMatrix(file, progress_, common_.table);
        tell("note", loaded.notes);
        timings_.read += watch.seconds();
        return loaded.matrix;
    }

    HostArray readNumbers(const std::string& file, bool rightHandSide)
    {
        const Stopwatch watch;
        const bool batch = !options_.values.empty();
        const io::LoadedArray loaded = rightHandSide
                                           ? io::readRightHandSide(file, progress_, common_.table, batch)
                                           : io::readArray(file, progress_, common_.table, "values");
        tell("note", loaded.notes);
        timings_.read += watch.seconds();
        return loaded.array;
    }

    // The library's complaints do not know which file they are about.
    template <class Work>
    static auto about(const std::string& file, Work work)
    {
        try {
            return work();
        } catch (const InputError& error) {
            const std::string_view whole = error.what();
            const std::string_view place = whole.substr(0, whole.find(": " + error.cause()));
            throw InputError(error.cause(), error.remedy(),
                             place == whole ? file : fmt::format("{}, {}", file, place));
        }
    }

    Solved solveFiles()
    {
        if (!options_.rightHandSide.empty())
            about(options_.rightHandSide, [&] { sparse::requireRightHandSide(b_, a_.rows()); });
        Stopwatch watch;
        sparse::Solver solver(devices_, settings_, progress_);
        about(options_.matrix, [&] { solver.analyse(a_); });
        timings_.compile += watch.lap();
        std::vector<sparse::Matrix> matrices{a_};
        for (const std::string& file : options_.further)
            matrices.push_back(readMatrix(file));
        const auto fileOf = [&](std::size_t k) { return k == 0 ? options_.matrix : options_.further[k - 1]; };

        Solved solved{std::vector<sparse::Solution>(matrices.size())};
        for (int pass = 0; pass < common_.repeat; ++pass)
            for (std::size_t k = 0; k < matrices.size(); ++k)
                about(fileOf(k), [&] {
                    watch.lap();
                    k == 0 ? solver.factor(a_) : solver.refactor(matrices[k]);
                    solved.solutions[k] = solver.solve(b_);
                    timings_.compute += watch.lap();
                    if (k == 0 && !options_.factors.empty() && !factors_)
                        factors_ = solver.factors();
                });
        solved.phases = solver.takePhases();
        timings_ += {.upload = solved.phases->upload,
                     .compute = -solved.phases->upload - solved.phases->download,
                     .download = solved.phases->download};
        solved.x = options_.further.empty() ? solved.solutions[0].x : stacked(solved.solutions);
        for (std::size_t k = 0; k < matrices.size(); ++k) {
            const sparse::Solution& s = solved.solutions[k];
            const std::string rank = s.accuracy.rank ? fmt::format(", rank {}", *s.accuracy.rank) : "";
            if (!common_.json)
                tell("note", {summary(s, s.accuracy.backwardError) + rank}, fileOf(k));
            if (s.accuracy.repivoted)
                tell("warning", {"the earlier pivots failed, so it was factored afresh"}, fileOf(k));
            tell("warning", s.warnings, fileOf(k));
        }
        return solved;
    }

    Solved solveBatch()
    {
        const HostArray values = readNumbers(options_.values, false);
        const Stopwatch watch;
        sparse::BatchSolver solver(a_, devices_, settings_, progress_);
        timings_.compile += watch.seconds();
        sparse::BatchSolution batch;
        for (int pass = 0; pass < common_.repeat; ++pass) {
            batch = {};
            batch = about(options_.values, [&] { return solver.solve(values, b_); });
            timings_ += batch.timings;
        }
        if (!options_.factors.empty())
            factors_ = about(options_.matrix, [&] {
                sparse::Solver host(devices_, {}, progress_);
                host.factor(a_);
                return host.factors();
            });
        Solved solved{.x = batch.x, .failures = batch.failures};
        double worst = 0;
        for (std::int64_t k = 0; const sparse::Accuracy& accuracy : batch.members) {
            worst = std::fmax(worst, accuracy.backwardError);
            if (k == 0 || wantsJson())
                solved.solutions.push_back(
                    {sparse::memberOf(batch.x, k++), {}, accuracy, {}, batch.method, batch.device});
        }
        if (!common_.json && batch.failures.size() < batch.members.size())
            tell("note", {summary(solved.solutions[0], worst) + " at most"}, options_.values);
        tell("note", batch.notes);
        tell("warning", batch.warnings, options_.values);
        return solved;
    }

    void nameFailures(std::span<const sparse::BatchFailure> failures)
    {
        constexpr std::size_t mostExplained = 10;
        const std::size_t explained = std::min(failures.size(), mostExplained);
        for (const auto& [member, cause, remedy] : failures.first(explained))
            tell("error", {Error(cause + ", so its x is nan", remedy).what()},
                 fmt::format("{}, member {} of the batch", options_.values, member));
        if (explained < failures.size())
            tell("error",
                 {fmt::format("{} members cannot be solved; the others among them are {}", failures.size(),
                              listOfMembers(failures.subspan(explained)))},
                 options_.values);
    }

    static std::string summary(const sparse::Solution& s, double backwardError)
    {
        return fmt::format("{} on {}{}, backward error {:.1e}", s.method, s.device,
                           s.condition ? fmt::format(", condition {:.1e}", *s.condition) : "", backwardError);
    }

    bool wantsJson() const { return common_.json || extensionOf(common_.output) == ".json"; }

    void write(const Solved& solved)
    {
        HostArray x = solved.x;
        if (x.rank() > 2 && extensionOf(common_.output) != ".npy")
            x = {x.dtype(), {x.shape()[0] * x.shape()[1], x.shape()[2]}, x.memory()};
        if (extensionOf(common_.output) == ".json") {
            AtomicFile file(common_.output);
            printSolutions(file, a_, solved, progress_);
            file.commit();
        } else if (!common_.output.empty()) {
            io::writeDense(common_.output, x, progress_);
        } else if (!common_.json) {
            tell("note", io::writeArrayTable("standard output", console_.out(), x, progress_));
        }
        if (common_.json)
            printSolutions(console_.out(), a_, solved, progress_);
    }

    const Common& common_;
    const SolveOptions& options_;
    Console& console_;
    Timings& timings_;
    Progress progress_;
    sparse::Options settings_;
    DeviceRegistry devices_;
    sparse::Matrix a_;
    HostArray b_;
    std::optional<sparse::Factors> factors_;
};

} // namespace

int runSolve(const Common& common, const SolveOptions& options, Console& console, Timings& timings)
{
    return SolveCommand(common, options, console, timings).run();
}

} // namespace tessera::app
