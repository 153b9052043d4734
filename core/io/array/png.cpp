#include "core/io/array/png.h"

#include "core/base/text.h"
#include "core/io/data_formats.h"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstring>

namespace tessera::io {
namespace {

constexpr const char* savePngAgain = "Copy it again, or save it again as PNG.";

// libpng's state for reading or writing one picture. libpng fails by longjmp, which stays inside call().
class Codec {
public:
    Codec(const std::filesystem::path& path, std::string_view input) : Codec(path, input, nullptr) {}
    Codec(const std::filesystem::path& path, Output& output) : Codec(path, {}, &output) {}
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { release(); }

    // Calls a function of libpng, and throws if that fails.
    template <class Function, class... Arguments>
    auto call(Function* function, Arguments... arguments)
    {
        if (setjmp(png_jmpbuf(png_)) != 0)
            fail();
        return function(png_, arguments...);
    }

    png_infop info() const { return info_; }

private:
    Codec(const std::filesystem::path& path, std::string_view input, Output* output)
        : path_(path), input_(input), output_(output)
    {
        const auto create = output_ ? png_create_write_struct : png_create_read_struct;
        png_ = create(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (!info_) {
            release();
            throw std::bad_alloc();
        }
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        if (output_)
            png_set_write_fn(png_, this, onWrite, [](png_structp) {});
        else
            png_set_read_fn(png_, this, onRead);
    }

    void release()
    {
        if (output_)
            png_destroy_write_struct(&png_, &info_);
        else
            png_destroy_read_struct(&png_, &info_, nullptr);
    }

    [[noreturn]] void fail() const
    {
        if (writeError_)
            std::rethrow_exception(writeError_);
        if (output_)
            throw FileError(path_, fmt::format("cannot encode the picture: {}", message_.data()),
                            "Write a smaller picture, or a .npy file.");
        throw ParseError(path_, 0,
                         truncated_ ? "the picture is truncated"
                                    : fmt::format("the picture is damaged ({})", message_.data()),
                         savePngAgain);
    }

    [[noreturn]] static void onError(png_structp png, png_const_charp message)
    {
        auto& self = *static_cast<Codec*>(png_get_error_ptr(png));
        std::snprintf(self.message_.data(), self.message_.size(), "%s", message);
        png_longjmp(png, 1);
    }

    static void onRead(png_structp png, png_bytep bytes, std::size_t size)
    {
        auto& self = *static_cast<Codec*>(png_get_io_ptr(png));
        self.truncated_ = size > self.input_.size();
        if (self.truncated_)
            png_longjmp(png, 1);
        std::copy_n(self.input_.data(), size, bytes);
        self.input_.remove_prefix(size);
    }

    static void onWrite(png_structp png, png_bytep bytes, std::size_t size)
    {
        auto& self = *static_cast<Codec*>(png_get_io_ptr(png));
        try {
            self.output_->write({reinterpret_cast<const char*>(bytes), size});
        } catch (...) { // an exception must not unwind through C
            self.writeError_ = std::current_exception();
        }
        if (self.writeError_)
            png_longjmp(png, 1);
    }

    const std::filesystem::path& path_;
    std::string_view input_;
    Output* output_;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
    std::array<char, 256> message_{};
    bool truncated_ = false;
    std::exception_ptr writeError_;
};

class PictureReader {
public:
    PictureReader(const std::filesystem::path& path, std::string_view bytes, const Progress& progress)
        : path_(path), codec_(path, bytes), progress_(progress)
    {
        // Chunks that do not bear on the samples are skipped. In the others, every fault is an error.
        codec_.call(png_set_keep_unknown_chunks, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        codec_.call(png_set_chunk_malloc_max, 0);
        codec_.call(png_set_crc_action, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
        codec_.call(png_set_benign_errors, 0);
        codec_.call(png_read_info, codec_.info());
        width_ = property(png_get_image_width);
        height_ = property(png_get_image_height);

        constexpr double bestCompression = 1032; // of deflate
        if (static_cast<double>(height_) * property(png_get_rowbytes) > bestCompression * bytes.size())
            throw ParseError(
                path, 0,
                fmt::format("the picture is truncated or damaged: {} cannot hold {} by {} pixels",
                            counted(bytes.size(), "byte"), width_, height_),
                savePngAgain);
    }

    HostArray read()
    {
        const int type = property(png_get_color_type);
        const bool alpha =
            (type & PNG_COLOR_MASK_ALPHA) || codec_.call(png_get_valid, codec_.info(), PNG_INFO_tRNS);
        const bool colour = alpha || (type & PNG_COLOR_MASK_COLOR);
        const int channels = alpha ? 4 : colour ? 3 : 1;
        HostArray array(DType::F64, colour ? Shape{height_, width_, channels} : Shape{height_, width_});

        const bool indexed = type == PNG_COLOR_TYPE_PALETTE; // libpng would make a bad index black
        codec_.call(indexed ? png_set_packing : png_set_expand);
        if (colour && !indexed)
            codec_.call(png_set_gray_to_rgb);
        const int passes = codec_.call(png_set_interlace_handling);
        codec_.call(png_read_update_info, codec_.info());
        const std::vector<Colour> colours = indexed ? palette() : std::vector<Colour>();

        // A row's bytes wait at the start of its own elements until the last pass is through.
        const std::size_t rowSize = width_ * channels;
        std::vector<png_byte> bytes(property(png_get_rowbytes));
        for (int pass = 0; pass < passes; ++pass)
            for (std::int64_t y = 0; y < height_; ++y) {
                progress_.report((pass + static_cast<double>(y) / height_) / passes);
                const std::span<double> row = array.elements<double>().subspan(y * rowSize, rowSize);
                if (pass > 0)
                    std::memcpy(bytes.data(), row.data(), bytes.size());
                codec_.call(png_read_row, bytes.data(), nullptr);
                if (pass + 1 < passes)
                    std::memcpy(row.data(), bytes.data(), bytes.size());
                else if (indexed)
                    lookUp(bytes, colours, channels, row);
                else
                    scale(bytes, row);
            }
        codec_.call(png_read_end, nullptr);
        progress_.report(1);
        return colour ? array.asPicture() : array;
    }

private:
    using Colour = std::array<double, 4>;

    template <class Getter>
    std::int64_t property(Getter* getter)
    {
        return codec_.call(getter, codec_.info());
    }

    std::vector<Colour> palette()
    {
        png_colorp entries = nullptr;
        png_bytep alphas = nullptr;
        int entryCount = 0;
        int alphaCount = 0;
        codec_.call(png_get_PLTE, codec_.info(), &entries, &entryCount);
        codec_.call(png_get_tRNS, codec_.info(), &alphas, &alphaCount, nullptr);
        std::vector<Colour> colours(entryCount);
        for (int k = 0; k < entryCount; ++k)
            colours[k] = {entries[k].red / 255.0, entries[k].green / 255.0, entries[k].blue / 255.0,
                          k < alphaCount ? alphas[k] / 255.0 : 1};
        return colours;
    }

    void lookUp(std::span<const png_byte> indices, std::span<const Colour> colours, int channels,
                std::span<double> row) const
    {
        auto sample = row.begin();
        for (const png_byte index : indices) {
            if (index >= colours.size())
                throw ParseError(path_, 0, "the picture is damaged (a pixel's colour is not in the palette)",
                                 savePngAgain);
            sample = std::copy_n(colours[index].begin(), channels, sample);
        }
    }

    static void scale(std::span<const png_byte> bytes, std::span<double> row)
    {
        const bool wide = bytes.size() > row.size();
        for (std::size_t k = 0; k < row.size(); ++k)
            row[k] = wide ? (bytes[2 * k] * 256 + bytes[2 * k + 1]) / 65535.0 : bytes[k] / 255.0;
    }

    const std::filesystem::path& path_;
    Codec codec_;
    const Progress& progress_;
    std::int64_t width_ = 0;
    std::int64_t height_ = 0;
};

// Throws InputError unless the array is a picture.
int channelsOf(const std::filesystem::path& path, const HostArray& array)
{
    const Shape& shape = array.shape();
    const auto refuse = [&](const std::string& cause, const char* remedy) {
        throw InputError(cause, remedy, path.string());
    };
    if (isComplex(array.dtype()))
        refuse("a picture cannot hold complex numbers",
               "Take abs, real or imag first, or write a .npy file.");
    const std::int64_t channels = array.rank() == 2 ? 1 : array.rank() == 3 ? shape[2] : 0;
    if (channels != 1 && channels != 3 && channels != 4)
        refuse("an array of shape " + describe(shape) + " is no picture",
               "Reshape it to (height, width) or (height, width, 1, 3 or 4), or write a .npy file.");
    if (array.size() == 0 || std::max(shape[0], shape[1]) > PNG_UINT_31_MAX)
        refuse("a picture cannot have the shape " + describe(shape),
               "Give it from 1 to 2147483647 rows and columns, or write a .npy file.");
    return static_cast<int>(channels);
}

// The values that become black and white. A long double holds any i64, and any difference of two f64.
struct Range {
    long double black;
    long double white;
};

template <class T>
Range chooseRange(const std::filesystem::path& path, std::span<const T> values,
                  std::vector<std::string>& notes, const Progress& progress)
{
    constexpr std::size_t valuesBetweenChecks = 1 << 20;
    T low = std::numeric_limits<T>::max();
    T high = std::numeric_limits<T>::lowest();
    std::size_t nans = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
        if (k % valuesBetweenChecks == 0)
            progress.check();
        nans += std::isnan(values[k]);
        if (std::isfinite(values[k])) {
            low = std::min(low, values[k]);
            high = std::max(high, values[k]);
        }
    }
    if (nans > 0)
        notes.push_back(fmt::format("{} shows nan as black ({}).", path.string(), counted(nans, "value")));

    constexpr double rounding = 1e-5; // what a long sum in f32 may be off by
    const auto within = [&](double top) {
        return static_cast<double>(low) >= -rounding * top &&
               static_cast<double>(high) <= (1 + rounding) * top;
    };
    if (within(1))
        return {0, 1};
    if (within(255) && high > T{1}) {
        // Values that stop well short of 255 are no 8-bit samples, and would be dark on that scale.
        constexpr double darkestEightBit = 64;
        const T white = static_cast<double>(high) >= darkestEightBit ? static_cast<T>(255) : high;
        notes.push_back(fmt::format("{} shows 0 as black and {} as white, because the values reach {}.",
                                    path.string(), white, high));
        return {0, static_cast<long double>(white)};
    }
    notes.push_back(
        low == high ? fmt::format("{} shows its only finite value, {}, as black.", path.string(), low)
                    : fmt::format("{} shows the least value, {}, as black and the greatest, {}, as white.",
                                  path.string(), low, high));
    return {static_cast<long double>(low), static_cast<long double>(high)};
}

// Opacity from 0 to 1 keeps that scale, whatever the colours need.
template <class T>
Range opacityRange(std::span<const T> values, int channels, Range ofColours)
{
    for (std::size_t k = 3; channels == 4 && k < values.size(); k += 4)
        if (values[k] > T{1})
            return ofColours;
    return {0, 1};
}

template <class T>
void quantise(std::span<const T> values, Range colours, Range opacity, int channels,
              std::span<png_byte> samples)
{
    const auto scaleOf = [](Range r) { return r.white > r.black ? 255 / (r.white - r.black) : 1; };
    const long double colourScale = scaleOf(colours);
    const long double opacityScale = scaleOf(opacity);
    for (std::size_t k = 0; k < values.size(); ++k) {
        const bool isOpacity = channels == 4 && k % 4 == 3;
        if (std::isnan(values[k])) {
            samples[k] = isOpacity ? 255 : 0; // black is opaque
        } else {
            const auto level = static_cast<double>(isOpacity ? (values[k] - opacity.black) * opacityScale
                                                             : (values[k] - colours.black) * colourScale);
            samples[k] = static_cast<png_byte>(std::lrint(std::clamp(level, 0.0, 255.0)));
        }
    }
}

} // namespace

bool looksLikePng(std::string_view bytes)
{
    return bytes.starts_with("\x89PNG");
}

HostArray parsePng(const std::filesystem::path& path, std::string_view bytes, const Progress& progress)
{
    if (!looksLikePng(bytes))
        throw ParseError(path, 0, "this is not a PNG picture",
                         "Convert it to PNG; a new name is not enough.");
    return PictureReader(path, bytes, progress).read();
}

std::vector<std::string> writePng(const std::filesystem::path& path, Output& output, const HostArray& array,
                                  const Progress& progress)
{
    const int channels = channelsOf(path, array);
    const std::int64_t height = array.shape()[0];
    const std::int64_t width = array.shape()[1];
    const int type = channels == 1   ? PNG_COLOR_TYPE_GRAY
                     : channels == 3 ? PNG_COLOR_TYPE_RGB
                                     : PNG_COLOR_TYPE_RGBA;
    Codec codec(path, output);
    codec.call(png_set_IHDR, codec.info(), width, height, 8, type, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    codec.call(png_write_info, codec.info());
    std::vector<std::string> notes;
    withDType(array.dtype(), [&]<class T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            const std::span<const T> values = array.elements<const T>();
            const Range range = chooseRange(path, values, notes, progress);
            const Range opacity = opacityRange(values, channels, range);
            std::vector<png_byte> row(width * channels);
            for (std::int64_t y = 0; y < height; ++y) {
                quantise(values.subspan(y * row.size(), row.size()), range, opacity, channels, row);
                codec.call(png_write_row, row.data());
                progress.report(static_cast<double>(y + 1) / height);
            }
        }
    });
    codec.call(png_write_end, nullptr);
    return notes;
}

namespace {

LoadedNumbers readPngFile(const Reading& in)
{
    return LoadedArray{parsePng(in.path, in.bytes, in.progress)};
}

std::vector<std::string> writePngFile(const Writing& out, const HostArray& array)
{
    return writePng(out.path, out.output, array, out.progress);
}

} // namespace

extern const DataFormat pngFormat{
    .extensions = ".png",
    .uses = AsArray,
    .recognises = [](const std::filesystem::path&, std::string_view bytes) { return looksLikePng(bytes); },
    .read = readPngFile,
    .writeArray = writePngFile};

} // namespace tessera::io
