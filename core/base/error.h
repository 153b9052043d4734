#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tessera {

/// Base of every error that the library throws. `what()` reads "place: cause. Remedy."
class Error : public std::runtime_error {
public:
    explicit Error(std::string cause, std::string remedy = {}, const std::string& place = {});

    const std::string& cause() const { return cause_; }
    const std::string& remedy() const { return remedy_; }

private:
    std::string cause_;
    std::string remedy_;
};

/// A setting or an input that makes no sense.
class InputError : public Error {
public:
    using Error::Error;
};

/// A request past one of the bounds in limits.h.
class LimitError : public Error {
public:
    using Error::Error;
};

/// A device that is absent, out of memory or failing.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// A file that cannot be opened, read or written.
class FileError : public Error {
public:
    FileError(const std::filesystem::path& path, std::string cause, std::string remedy = {});
};

/// A file whose contents are wrong. Line 0 means the file as a whole.
class ParseError : public Error {
public:
    ParseError(const std::filesystem::path& path, std::size_t line, std::string cause, std::string remedy);
};

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// The message to show a user for any exception, running out of memory included.
std::string describe(const std::exception& error);

/// User text for a message: in quotes, on one line, shortened, and free of control characters.
std::string quote(std::string_view text);

} // namespace tessera
