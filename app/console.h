#pragma once

#include "core/base/files.h"
#include "core/base/progress.h"
#include "core/base/timings.h"

#include <optional>

namespace tessera::app {

/// Standard output and error, the progress bar, and Ctrl-C. A process has one.
class Console {
public:
    Console();
    ~Console() { clearBar(); }

    Output& out() { return out_; }

    /// Writes to the file, whole or not at all, or to standard output if the name is empty.
    void deliver(const std::string& file, std::string_view text);

    /// A line on standard error, in which the settings that the library names become options.
    void say(std::string_view line);

    /// The seconds of each phase, as a line of JSON on standard error.
    void say(const Timings& timings);

    /// Stops the job on Ctrl-C. Draws a bar if standard error is a terminal that results are not going to.
    Progress progress(bool resultsOnStandardOutput);

    /// Ends the process by the signal that asked it to stop, so that a calling shell stops too.
    [[noreturn]] void dieOfSignal();

private:
    void drawBar(double fraction);
    void clearBar();

    DescriptorOutput out_;
    Stopwatch sinceDrawn_;
    bool barShown_ = false;
};

} // namespace tessera::app
