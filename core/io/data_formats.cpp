#include "core/io/data_formats.h"

#include "core/base/error.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <variant>

namespace tessera::io {

extern const DataFormat npzFormat, matlabFormat, matrixMarketFormat, harwellBoeingFormat, npyFormat,
    pngFormat, jsonFormat;

namespace {

// The first that recognises a file reads it, and messages list them in this order.
constexpr const DataFormat* dataFormats[] = {&npzFormat,           &matlabFormat, &matrixMarketFormat,
                                             &harwellBoeingFormat, &tableFormat,  &npyFormat,
                                             &pngFormat,           &jsonFormat};

const DataFormat* formatToRead(const std::filesystem::path& path, std::string_view bytes, Uses use, bool text)
{
    const auto serves = [&](const DataFormat& format) {
        return format.text == text && (format.uses & (use == AsMatrix ? AsMatrix | AsArray : use)) != 0;
    };
    if (const DataFormat* format = formatOfContents(path, bytes, serves))
        return format;
    return formatOfExtension(path, [&](const DataFormat& format) {
        return serves(format) && (format.holds == DataFormat::Holds::Array ||
                                  (format.holds == DataFormat::Holds::Matrix && use == AsMatrix));
    });
}

} // namespace

Reading::Reading(const PlainFile& plain, Uses wanted, const Progress& watcher, const TableOptions& settings)
    : file(plain), path(plain.path), use(wanted), progress(watcher), options(settings), bytes(plain.bytes),
      format(formatToRead(path, bytes, use, false))
{
    if (format)
        return;
    bytes = decodeText(path, bytes, decoded_, options.encoding);
    format = formatToRead(path, bytes, use, true);
    if (!format)
        format = &tableFormat;
}

LoadedNumbers Reading::numbers() const
{
    try {
        LoadedNumbers loaded = format->read(*this);
        std::visit([&](auto& x) { x.notes.insert(x.notes.end(), file.notes.begin(), file.notes.end()); },
                   loaded);
        return loaded;
    } catch (const LimitError& error) {
        if (!std::string_view(error.what()).starts_with(error.cause())) // it names its place already
            throw;
        throw LimitError(error.cause(), error.remedy(), path.string());
    }
}

const DataFormat* formatOfContents(const std::filesystem::path& path, std::string_view bytes,
                                   const FormatTest& test)
{
    for (const DataFormat* format : dataFormats)
        if (test(*format) && format->recognises && format->recognises(path, bytes))
            return format;
    return nullptr;
}

const DataFormat* formatOfExtension(const std::filesystem::path& name, const FormatTest& test)
{
    const std::string extension = extensionOf(name);
    for (const DataFormat* format : dataFormats)
        for (std::string_view rest = format->extensions; !rest.empty();)
            if (fnmatch(std::string(takeWord(rest)).c_str(), extension.c_str(), 0) == 0 && test(*format))
                return format;
    return nullptr;
}

const DataFormat& outputFormat(const std::filesystem::path& path, const FormatTest& test,
                               std::string_view another)
{
    std::vector<std::string_view> written;
    for (const DataFormat* format : dataFormats) {
        if (!test(*format))
            continue;
        std::string_view extensions = format->extensions;
        written.push_back(takeWord(extensions));
        if (written.back() == extensionOf(path))
            return *format;
    }
    if (!another.empty())
        written.push_back(another);
    throw InputError("the extension names no output format",
                     fmt::format("End the name with {} or {}.",
                                 fmt::join(written.begin(), written.end() - 1, ", "), written.back()),
                     path.string());
}

std::vector<std::string> dataExtensions(Uses uses)
{
    std::vector<std::string> extensions;
    const auto add = [&](std::string_view list) {
        while (!list.empty())
            if (const std::string_view word = takeWord(list); word.find('[') == std::string_view::npos)
                extensions.emplace_back(word);
    };
    for (const DataFormat* format : dataFormats)
        if ((format->uses & uses) == uses)
            add(format->extensions);
    add(packedExtensions);
    return extensions;
}

} // namespace tessera::io
