#include "core/io/archives.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <charconv>

namespace tessera::io {
namespace {

constexpr std::size_t tarBlock = 512;

std::string_view upToNul(std::string_view text)
{
    return text.substr(0, text.find('\0'));
}

// Octal digits, or base 256 after a first byte of 0x80.
std::optional<std::uint64_t> tarNumber(std::string_view field)
{
    std::uint64_t value = 0;
    if (field[0] == '\x80') {
        for (const unsigned char byte : field.substr(1))
            value = value << 8 | byte;
        return value;
    }
    field = trim(upToNul(field));
    const auto [end, status] = std::from_chars(field.data(), field.data() + field.size(), value, 8);
    return status == std::errc() && end == field.data() + field.size() ? std::optional(value) : std::nullopt;
}

// The value of a pax record, "LENGTH key=value\n".
std::string_view paxValue(std::string_view records, std::string_view key)
{
    for (;;) {
        const std::size_t space = records.find(' ');
        const std::size_t length = parseCount(records.substr(0, space)).value_or(0);
        if (space == std::string_view::npos || length < space + 2 || length > records.size())
            return {};
        const std::string_view record = records.substr(space + 1, length - space - 2);
        if (record.starts_with(key))
            return record.substr(key.size());
        records.remove_prefix(length);
    }
}

} // namespace

bool looksLikeTar(std::string_view bytes)
{
    constexpr std::size_t sumAt = 148;
    constexpr std::size_t sumSize = 8;
    if (bytes.size() < tarBlock || bytes.substr(0, tarBlock).find('\0') == std::string_view::npos)
        return false;
    std::uint64_t sum = 0;
    for (std::size_t k = 0; k < tarBlock; ++k)
        sum += k >= sumAt && k < sumAt + sumSize ? ' ' : static_cast<unsigned char>(bytes[k]);
    return tarNumber(bytes.substr(sumAt, sumSize)) == sum;
}

std::vector<ArchiveMember> listTar(const std::filesystem::path& path, std::string_view bytes)
{
    std::vector<ArchiveMember> members;
    std::string_view longName; // these two describe the next member
    std::string_view pax;
    for (std::size_t at = 0; at < bytes.size() && bytes[at] != '\0';) {
        const std::string_view header = bytes.substr(at, tarBlock);
        std::optional<std::uint64_t> size = parseCount(paxValue(pax, "size="));
        if (!size && header.size() == tarBlock)
            size = tarNumber(header.substr(124, 12));
        if (!looksLikeTar(header) || !size || *size > bytes.size() - at - tarBlock)
            throw ParseError(path, 0, fmt::format("the tar archive is truncated or damaged at byte {}", at),
                             "Download or pack the file again.");
        const std::string_view data = bytes.substr(at + tarBlock, *size);
        const char type = header[156];
        if (type == '0' || type == '\0') {
            std::string name(longName.empty() ? paxValue(pax, "path=") : longName);
            const std::string_view prefix =
                upToNul(header.substr(257, 6)) == "ustar" ? upToNul(header.substr(345, 155)) : "";
            if (name.empty())
                name =
                    fmt::format("{}{}{}", prefix, prefix.empty() ? "" : "/", upToNul(header.substr(0, 100)));
            members.push_back({std::move(name), data, *size});
        }
        longName = type == 'L' ? upToNul(data) : "";
        pax = type == 'x' ? data : "";
        at += tarBlock + (*size + tarBlock - 1) / tarBlock * tarBlock;
    }
    return members;
}

} // namespace tessera::io
