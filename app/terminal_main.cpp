// The command line of `tessera`. Only this file includes CLI11, which is slow to compile.

#include "app/commands.h"

#include "core/base/host.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/bench/benchmark.h"
#include "core/device/backend_kinds.h"
#include "core/io/array/arrays.h"
#include "core/io/inputs.h"
#include "core/io/matrix/matrices.h"
#include "core/io/row_file.h"
#include "core/lang/lexer.h"
#include "core/taylor/settings_text.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace tessera::app {
namespace {

constexpr int failure = 1;
constexpr int wrongUsage = 2;

// An option whose text `take` interprets. What that throws counts as wrong usage.
CLI::Option* addOption(CLI::App& command, const std::string& name, const char* form, const char* help,
                       const std::function<void(const std::string&)>& take)
{
    const auto each = [name, take](const CLI::results_t& texts) {
        try {
            std::for_each(texts.begin(), texts.end(), take);
        } catch (const InputError& error) {
            throw CLI::ValidationError(name, error.what());
        }
        return true;
    };
    return command.add_option(name, each, help)->type_name(form);
}

// Decimal digits only: CLI11 would read 010 as eight. What is too large for an int becomes the largest.
int wholeNumber(const std::string& text, int lowest, int highest = std::numeric_limits<int>::max())
{
    const bool digits = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
    const auto n = static_cast<int>(
        std::min<std::size_t>(parseCount(text).value_or(SIZE_MAX), std::numeric_limits<int>::max()));
    if (!digits || n < lowest)
        throw InputError(fmt::format("{} is not a whole number from {} up", quote(text), lowest));
    if (n > highest)
        throw InputError(fmt::format("{} is past the limit of {}", text, highest));
    return n;
}

// Where this copy's examples are, for the end of the help. A bundle has none.
std::string examplesNote()
{
    std::error_code ignored;
    const std::filesystem::path folder =
        std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
        "share/tessera/examples";
    return std::filesystem::is_directory(folder, ignored) ? "Examples are in " + folder.string() : "";
}

class CommandLine {
public:
    CommandLine()
    {
        program_.set_version_flag("--version", "tessera " + std::string(version()));
        program_.require_subcommand(1);
        program_.footer(examplesNote);
        addTaylor();
        addMoments();
        addEval();
        addSolve();
        addCommon(*devices_, "Write the list to this file (.json for JSON)");
        devices_->add_flag("--json", common_.json, "Print JSON");
        devices_->add_flag("--bandwidth", bandwidth_, "Measure the speed of memory and of transfers");
        addCommon(*check_, "Write the verdicts to this file");
        addBench();
        addOption(*report_, "--seconds", "N", "End within about this time (default: 600)",
                  [&](const std::string& text) { reportSeconds_ = wholeNumber(text, 10); });
        addCommon(*report_, "Write the report to this file (default: tessera-report.json)");
    }

    /// An exit status, if there is nothing more to do.
    std::optional<int> parse(int argc, char** argv, Console& console)
    {
        try {
            if (argc > 1 && argv[1][0] != '-')
                checkCommand(argv[1]);
            program_.parse(wordsOf(argc, argv));
            if (*eval_ && eval_->count("TEXT") == 0 && evalOptions_.file.empty())
                throw InputError("there is no script", "Give its text, or -f FILE.");
            if (*taylor_ && taylorOptions_.input.empty() && taylorOptions_.job.expansion.variables.empty())
                throw InputError("INPUT is required",
                                 "Give a file of simplices, or name the variables with --var.");
            if (*eval_ && !common_.output.empty() && evalOptions_.emit.empty())
                io::checkArrayExtension(common_.output);
            if (*taylor_ && !common_.output.empty() && taylorOptions_.emit.empty())
                io::RowFile::checkExtension(common_.output,
                                            taylorOptions_.job.sum || !taylorOptions_.job.group.empty());
            if (*solve_ && !common_.output.empty() && solveOptions_.emit.empty() &&
                extensionOf(common_.output) != ".json")
                io::checkMatrixExtension(common_.output);
            if (const std::string kind = extensionOf(common_.output);
                *moments_ && !kind.empty() && kind != ".json" && kind != ".csv" && kind != ".txt")
                throw InputError("the extension names no output format",
                                 "End the name with .json, .csv or .txt.", common_.output);
            if (*bench_ && !common_.output.empty() && extensionOf(common_.output) != ".csv" &&
                extensionOf(common_.output) != ".json")
                throw InputError("the extension names no output format", "End the name with .json or .csv.",
                                 common_.output);
            if (*report_ && !common_.output.empty() && extensionOf(common_.output) != ".json")
                throw InputError("a report is a JSON file", "End the name with .json.", common_.output);
            return std::nullopt;
        } catch (const CLI::Success& request) {
            return program_.exit(request);
        } catch (const std::runtime_error& error) {
            console.say(fmt::format(
                "error: {}\nRun 'tessera --help' or 'tessera COMMAND --help' for the usage.", error.what()));
            return wrongUsage;
        }
    }

    int run(Console& console)
    {
        const Stopwatch watch;
        requireInputsKept();
        requireWritableOutput();
        Timings timings;
        const int status = *taylor_    ? runTaylor(common_, taylorOptions_, console, timings)
                           : *moments_ ? runMoments(common_, momentsOptions_, console, timings)
                           : *eval_    ? runEval(common_, evalOptions_, console, timings)
                           : *solve_   ? runSolve(common_, solveOptions_, console, timings)
                           : *devices_ ? runDevices(common_, bandwidth_, console)
                           : *check_   ? runCheck(common_, console)
                           : *report_  ? runReport(common_, reportSeconds_, console)
                                       : runBench(common_, benchOptions_, console);
        if (common_.timings) {
            (*devices_ || *check_ || *bench_ || *report_ ? timings.compute : timings.write) +=
                std::max(0.0, watch.seconds() - timings.total());
            console.say(timings);
        }
        return status;
    }

private:
    void requireInputsKept() const
    {
        std::vector<std::filesystem::path> inputs{taylorOptions_.input,        taylorOptions_.formulaFile,
                                                  momentsOptions_.input,       evalOptions_.file,
                                                  solveOptions_.matrix,        solveOptions_.values,
                                                  solveOptions_.rightHandSide, benchOptions_.matrix};
        inputs.insert(inputs.end(), solveOptions_.further.begin(), solveOptions_.further.end());
        for (const auto& [name, file] : evalOptions_.inputs)
            inputs.emplace_back(file);
        io::checkIsNoInput(common_.output, inputs);
        if (!solveOptions_.factors.empty())
            for (const char* name : io::factorFiles)
                io::checkIsNoInput(std::filesystem::path(solveOptions_.factors) / name, inputs);
    }

    bool isMadeForFactors(const std::filesystem::path& folder) const
    {
        std::error_code ignored;
        const auto spelt = [&](const std::filesystem::path& path) {
            return (std::filesystem::absolute(path, ignored) / "").lexically_normal().string();
        };
        return !solveOptions_.factors.empty() && !folder.empty() &&
               !std::filesystem::exists(folder, ignored) &&
               spelt(solveOptions_.factors).starts_with(spelt(folder));
    }

    // Before the work, which may be long. A pipe's reader would take a trial for the end, and --factors may
    // yet make the folder.
    void requireWritableOutput() const
    {
        const std::filesystem::path file = common_.output;
        std::error_code ignored;
        if (file.empty() || std::filesystem::is_other(file, ignored) || isMadeForFactors(file.parent_path()))
            return;
        const AtomicFile trial(file);
    }

    // Last first, as CLI11 takes them. A script such as -x^2 would pass for an option, so it goes after --.
    std::vector<std::string> wordsOf(int argc, char** argv) const
    {
        std::vector<std::string> words(argv + 1, argv + argc);
        const bool script = !words.empty() && words[0] == "eval" && std::ranges::count(words, "--") == 0;
        for (std::size_t k = 1; script && k < words.size(); ++k) {
            const std::string word = words[k];
            const CLI::Option* option = word.starts_with('-') ? eval_->get_option_no_throw(word) : nullptr;
            if (option) {
                k += option->get_items_expected_max() > 0;
            } else if (word.starts_with('-') && !word.starts_with("--") &&
                       (word.find_first_of("([ ") != std::string::npos || word.find_first_of("fo") != 1)) {
                words.erase(words.begin() + static_cast<std::ptrdiff_t>(k));
                words.insert(words.end(), {"--", word});
                break;
            }
        }
        std::reverse(words.begin(), words.end());
        return words;
    }

    void checkCommand(const std::string& word)
    {
        std::vector<std::string> names;
        for (const CLI::App* command : program_.get_subcommands({}))
            names.push_back(command->get_name());
        if (std::find(names.begin(), names.end(), word) == names.end())
            throw InputError(
                "unknown command " + quote(word),
                suggest(word, names, fmt::format("The commands are {}.", fmt::join(names, ", "))));
    }

    void addCommon(CLI::App& command, const char* outputHelp)
    {
        addOption(command, "--device", "NAME", deviceHelp_.c_str(), [&](const std::string& text) {
            DeviceRegistry::checkName(text);
            common_.device = text;
        });
        addOption(command, "--threads", "N", "Use at most this many CPU threads (default: all cores)",
                  [&](const std::string& text) { common_.threads = wholeNumber(text, 1, limits::threads); });
        addOption(command, "--precision", "", "Default: f64", [&](const std::string& text) {
            common_.precision = text == "f32" ? Type::F32 : Type::F64;
        })->check(CLI::IsMember({"f64", "f32"}));
        command.add_option("-o,--output", common_.output, outputHelp)->type_name("FILE");
        command.add_flag("--timings", common_.timings,
                         "End standard error with the seconds of each phase, as JSON");
        addOption(command, "--repeat", "N", "Compute the results this often, and write them once",
                  [&](const std::string& text) { common_.repeat = wholeNumber(text, 1); });
        if (&command == devices_ || &command == check_ || &command == bench_)
            return;
        addTableOptions(command);
        command.footer("An input may be packed as .gz, .bz2, .xz, .zip or .tar.\n"
                       "FILE:NAME reads one file of an archive, or one array of an .npz or .mat file.");
    }

    void addTableOptions(CLI::App& command)
    {
        io::TableOptions& table = common_.table;
        const auto add = [&](const char* name, const char* form, const char* help,
                             const std::function<void(const std::string&)>& take) {
            return addOption(command, name, form, help, take)
                ->group("Text tables (by default, found from the table)");
        };
        add("--separator", "CHAR", "comma, semicolon, tab, space, bar, or the character itself",
            [&](const std::string& text) { table.separator = io::parseSeparator(text); });
        add("--decimal", "MARK", "point or comma",
            [&](const std::string& text) { table.decimal = io::parseDecimalMark(text); });
        add("--header", "", "Whether a row names the columns", [&](const std::string& text) {
            table.header = text == "yes";
        })->check(CLI::IsMember({"yes", "no"}));
        add("--index-column", "", "Whether the first column only names the rows",
            [&](const std::string& text) { table.indexColumn = text == "yes"; })
            ->check(CLI::IsMember({"yes", "no"}));
        add("--triplets", "", "Whether a matrix of three bare columns lists row, column and value",
            [&](const std::string& text) { table.triplets = text == "yes"; })
            ->check(CLI::IsMember({"yes", "no"}));
        add("--encoding", "NAME",
            "If not UTF-8, Windows-1252 or UTF-16 with its mark; such as latin2 or shift_jis",
            [&](const std::string& text) { table.encoding = text; });
        add("--skip-lines", "N", "Pass over the first N lines",
            [&](const std::string& text) { table.skipLines = wholeNumber(text, 0); });
    }

    void addTaylor()
    {
        TaylorOptions& options = taylorOptions_;
        taylor::Expansion& expansion = options.job.expansion;
        CLI::App& command = *taylor_;
        command
            .add_option("INPUT", options.input,
                        "Simplices, as .npy, .npz, .mat, .json, a mesh or a text table; with --var, any "
                        "table or none")
            ->type_name("FILE");
        addOption(command, "--order", "N", "Highest total degree", [&](const std::string& text) {
            expansion.order = wholeNumber(text, 0);
        })->required();
        CLI::Option* formula =
            command.add_option("--formula", expansion.formula.text, "A formula in u (default: mgf(u))");
        command.add_option("--formula-file", options.formulaFile, "Read the formula from a file")
            ->type_name("FILE")
            ->excludes(formula);
        CLI::Option* at =
            addOption(command, "--at", "X,Y,...", "Expansion point (default: zero)",
                      [&](const std::string& text) { expansion.at = taylor::parsePoint(text); });
        addOption(command, "--var", "NAME=VALUE",
                  "A variable in place of u, and its value or column; may be repeated",
                  [&](const std::string& text) { taylor::parseVariables(text, expansion.variables); })
            ->take_all()
            ->excludes(at);
        command
            .add_option("--gradient", expansion.gradient,
                        "Differentiate in this parameter or column, or in v")
            ->type_name("NAME");
        addOption(command, "--param", "NAME=VALUE", "A number that the formula can name; may be repeated",
                  [&](const std::string& text) { taylor::parseParameters(text, expansion.parameters); })
            ->take_all();
        command.add_flag("--derivatives", expansion.derivatives, "Multiply by the factorials");
        CLI::Option* sum = command.add_flag("--sum", options.job.sum, "Add the rows into one");
        command
            .add_option("--group", options.job.group, "Add the rows into one for each value of this column")
            ->type_name("COLUMN")
            ->excludes(sum);
        addOption(command, "--columns", "NAME,...", "Write only these coefficients, such as c_0_0,c_1_0",
                  [&](const std::string& text) { taylor::parseColumns(text, options.job.columns); })
            ->take_all();
        addOption(command, "--dim", "D", "Dimension of a table without a header",
                  [&](const std::string& text) { options.dimension = wholeNumber(text, 1); });
        addOption(command, "--shard", "K/N", "Take the K-th of N contiguous parts, K from 0",
                  [&](const std::string& text) { options.job.shard = taylor::parseShard(text); });
        command.add_option("--emit", options.emit, "Print the kernel's source, and compute nothing")
            ->type_name("")
            ->check(CLI::IsMember({"cuda", "opencl", "llvm"}));
        addCommon(command, "Write a .csv, .npy or .vtk file (default: CSV on standard output)");
    }

    void addMoments()
    {
        MomentsOptions& options = momentsOptions_;
        CLI::App& command = *moments_;
        command
            .add_option("INPUT", options.input,
                        "A mesh (OBJ, STL, PLY, OFF, Gmsh, VTK, TetGen, Medit), or simplices as for taylor")
            ->type_name("FILE")
            ->required();
        addOption(command, "--order", "N", "Highest total degree (default: 2)",
                  [&](const std::string& text) { options.order = wholeNumber(text, 0); });
        command.add_option("--as", options.treatment, "Default: a closed surface is a solid")
            ->type_name("")
            ->check(CLI::IsMember({"solid", "surface"}));
        command
            .add_option("--overlaps", options.overlaps,
                        "Count shared space once (the default), or for each part")
            ->type_name("")
            ->check(CLI::IsMember({"union", "add"}));
        addOption(command, "--dim", "D", "Dimension of a table without a header",
                  [&](const std::string& text) { options.dimension = wholeNumber(text, 1); });
        command.add_flag("--json", common_.json, "Print JSON");
        addCommon(command, "Write a .json, .csv or .txt file (default: text on standard output)");
    }

    void addEval()
    {
        EvalOptions& options = evalOptions_;
        CLI::App& command = *eval_;
        CLI::Option* text = command.add_option("TEXT", options.text, "An array script")->type_name("");
        command.add_option("-f,--file", options.file, "Read the script from a file")
            ->type_name("FILE")
            ->excludes(text);
        addOption(command, "--load", "NAME=FILE",
                  "An array from a .npy, .npz, .mat, .mtx, PNG, JSON or text file; may be repeated",
                  [&](const std::string& item) {
                      const std::string name = item.substr(0, item.find('='));
                      if (!lang::isIdentifier(name) || name.size() + 1 >= item.size())
                          throw InputError(quote(item) + " is not of the form name=file",
                                           "A name has letters, digits and _.");
                      options.inputs[name] = item.substr(name.size() + 1);
                  })
            ->take_all();
        addOption(command, "--param", "NAME=VALUE", "A number that the script can name, or a slider's value",
                  [&](const std::string& item) {
                      std::map<std::string, double> checked; // so that a slip is a usage error
                      taylor::parseParameters(item, checked);
                      options.parameterTexts.push_back(item);
                  })
            ->take_all();
        command.add_flag("--json", common_.json, "Print JSON");
        command
            .add_option("--emit", options.emit, "Print the source of the script's kernels, not its result")
            ->type_name("")
            ->check(CLI::IsMember({"cuda", "opencl", "llvm"}));
        addCommon(command,
                  "Write a .csv, .npy, .png or .json file (default: nested lists on standard output)");
    }

    void addSolve()
    {
        SolveOptions& options = solveOptions_;
        CLI::App& command = *solve_;
        const auto addFile = [&](const char* name, auto& target, const char* help) {
            return command.add_option(name, target, help)->type_name("FILE");
        };
        addFile("MATRIX", options.matrix, "Matrix Market, Harwell-Boeing, .npy, .npz, .mat or a table")
            ->required();
        addFile("--rhs", options.rightHandSide, "The right-hand side, or one in each column (default: ones)");
        command.add_option("--method", options.method, "Default: lu for a square matrix, and else qr")
            ->type_name("")
            ->check(CLI::IsMember({"auto", "lu", "qr"}));
        CLI::Option* further = addFile("--refactor", options.further, "Further matrices of the same pattern");
        CLI::Option* values =
            addFile("--values", options.values, "A batch of values, of shape (batch, entries)")
                ->excludes(further);
        addFile("--factors", options.factors, "Write L, U, p and q of MATRIX here")->type_name("DIR");
        command.add_flag("--json", common_.json, "Print JSON");
        command
            .add_option("--emit", options.emit, "Print the source of the batch's kernel, and solve nothing")
            ->type_name("")
            ->check(CLI::IsMember({"cuda", "opencl", "llvm"}))
            ->needs(values);
        addCommon(command,
                  "Write x as a .csv, .npy or .mtx file, or all as .json (default: CSV on standard output)");
    }

    void addBench()
    {
        bench_->add_option("NAME", benchOptions_.names, "Benchmarks to run")
            ->type_name("")
            ->check(CLI::IsMember(bench::benchmarkNames()));
        addOption(*bench_, "--sizes", "N,...", "Batch sizes",
                  [&](const std::string& text) { benchOptions_.sizes.push_back(wholeNumber(text, 1)); })
            ->delimiter(',')
            ->take_all();
        bench_
            ->add_option("--matrix", benchOptions_.matrix,
                         "The matrix for refactor (default: a resistor network)")
            ->type_name("FILE");
        bench_->add_flag("--json", common_.json, "Print JSON");
        addCommon(*bench_, "Write a .json or .csv file");
    }

    CLI::App program_{"Tessera: Taylor coefficients, array scripts and sparse systems, on the CPU or a GPU.",
                      "tessera"};
    CLI::App* taylor_ = program_.add_subcommand("taylor", "Expand a formula for each simplex in a file");
    CLI::App* moments_ = program_.add_subcommand("moments", "Give the exact moments of a whole body");
    CLI::App* eval_ = program_.add_subcommand("eval", "Run an array script, and print its last expression");
    CLI::App* solve_ = program_.add_subcommand("solve", "Solve sparse systems, and check each answer");
    CLI::App* devices_ =
        program_.add_subcommand("devices", "Describe the devices, and why any is not usable");
    CLI::App* check_ = program_.add_subcommand("check", "Compare each device with the interpreter");
    CLI::App* bench_ = program_.add_subcommand("bench", "Time each device beside a plain baseline");
    CLI::App* report_ =
        program_.add_subcommand("report", "Check, sanitize and time the devices, into one file to send");
    std::string deviceHelp_ = deviceChoices() + " (default: auto)";
    Common common_;
    TaylorOptions taylorOptions_;
    MomentsOptions momentsOptions_;
    EvalOptions evalOptions_;
    SolveOptions solveOptions_;
    BenchOptions benchOptions_;
    bool bandwidth_ = false;
    int reportSeconds_ = 600;
};

} // namespace
} // namespace tessera::app

int main(int argc, char** argv)
{
    using namespace tessera;
    app::Console console;
    try {
        app::CommandLine commandLine;
        if (const std::optional<int> status = commandLine.parse(argc, argv, console))
            return *status;
        return commandLine.run(console);
    } catch (const Cancelled&) {
        console.say("interrupted");
        console.dieOfSignal();
    } catch (const lang::ScriptError& error) {
        console.say(fmt::format("error: {}\n{}", error.what(), error.excerpt()));
    } catch (const std::exception& error) {
        console.say("error: " + describe(error));
    }
    return app::failure;
}
