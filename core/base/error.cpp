#include "core/base/error.h"

#include <new>
#include <utility>

namespace tessera {
namespace {

std::string compose(const std::string& place, const std::string& cause, const std::string& remedy)
{
    return (place.empty() ? "" : place + ": ") + cause + "." + (remedy.empty() ? "" : " " + remedy);
}

} // namespace

Error::Error(std::string cause, std::string remedy, const std::string& place)
    : std::runtime_error(compose(place, cause, remedy)), cause_(std::move(cause)), remedy_(std::move(remedy))
{
}

FileError::FileError(const std::filesystem::path& path, std::string cause, std::string remedy)
    : Error(std::move(cause), std::move(remedy), path.string())
{
}

ParseError::ParseError(const std::filesystem::path& path, std::size_t line, std::string cause,
                       std::string remedy)
    : Error(std::move(cause), std::move(remedy), path.string() + (line ? ":" + std::to_string(line) : ""))
{
}

std::string describe(const std::exception& error)
{
    if (dynamic_cast<const std::bad_alloc*>(&error))
        return "out of memory. Use a smaller input or a lower order, or close other programs.";
    return error.what();
}

std::string quote(std::string_view text)
{
    constexpr std::size_t longest = 60;
    std::string out = "'";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool insideCharacter = (byte & 0xC0) == 0x80;
        if (out.size() > longest + (insideCharacter ? 3 : 0))
            return out + "...'";
        out += byte < 0x20 || byte == 0x7F ? ' ' : c;
    }
    return out + "'";
}

} // namespace tessera
