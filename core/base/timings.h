#pragma once

#include <array>
#include <chrono>
#include <string_view>
#include <utility>

namespace tessera {

/// Seconds spent in each phase of a job.
struct Timings {
    double read = 0;
    double compile = 0;
    double upload = 0;
    double compute = 0;
    double download = 0;
    double write = 0;

    std::array<std::pair<std::string_view, double>, 6> phases() const
    {
        return {{{"read", read},
                 {"compile", compile},
                 {"upload", upload},
                 {"compute", compute},
                 {"download", download},
                 {"write", write}}};
    }

    double total() const { return read + compile + upload + compute + download + write; }

    Timings& operator+=(const Timings& other)
    {
        read += other.read;
        compile += other.compile;
        upload += other.upload;
        compute += other.compute;
        download += other.download;
        write += other.write;
        return *this;
    }
};

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    /// Seconds since construction or the previous lap.
    double lap()
    {
        const auto now = Clock::now();
        return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

} // namespace tessera
