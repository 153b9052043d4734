#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace tessera {

/// The extension in lower case, with its dot.
std::string extensionOf(const std::filesystem::path& path);

/// The bytes of a file or a pipe. Throws FileError, or LimitError past `maximumBytes`.
std::string readFile(const std::filesystem::path& path, std::size_t maximumBytes = std::string::npos);

/// Somewhere to write bytes.
class Output {
public:
    Output() = default;
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    virtual ~Output() = default;

    virtual void write(std::string_view bytes) = 0;
};

/// Writes to a descriptor that stays open, such as standard output.
class DescriptorOutput : public Output {
public:
    DescriptorOutput(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
    void write(std::string_view bytes) override;

private:
    int descriptor_;
    std::string name_;
};

/// A file that appears whole, on commit(), or not at all. An older file survives until then.
class AtomicFile : public Output {
public:
    explicit AtomicFile(std::filesystem::path path);
    ~AtomicFile() override;

    void write(std::string_view bytes) override;
    void commit();

private:
    std::filesystem::path path_;      // as the user wrote it
    std::filesystem::path target_;    // with links resolved
    std::filesystem::path temporary_; // empty while the data has no name
    int descriptor_ = -1;
    bool direct_ = false; // the target is a pipe or a device, which cannot be replaced
};

void writeFile(const std::filesystem::path& path, std::string_view bytes);

} // namespace tessera
