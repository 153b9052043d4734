#include "ui/plots/movie.h"

#include "core/base/files.h"

#include <QFile>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <cgif.h>
#include <libimagequant.h>

#include <span>

namespace tessera::ui {
namespace {

using FrameSource = std::function<QImage(int)>;

int hundredthsPerFrame(int frames)
{
    return std::clamp(400 / frames, 4, 50);
}

template <class Handle, class Release>
std::unique_ptr<Handle, Release> owned(Handle* handle, Release release)
{
    if (!handle)
        throw Error("the GIF could not be encoded", "Choose a smaller size.");
    return {handle, release};
}

struct IndexedFrame {
    std::vector<std::uint8_t> palette; // red, green and blue of each colour
    std::vector<std::uint8_t> indices;
};

// Without dithering, whose noise would flicker.
IndexedFrame inFewColours(const QImage& picture)
{
    const QImage bytes = picture.convertToFormat(QImage::Format_RGBA8888);
    const auto settings = owned(liq_attr_create(), liq_attr_destroy);
    liq_set_speed(settings.get(), 6);
    const auto image =
        owned(liq_image_create_rgba(settings.get(), bytes.constBits(), bytes.width(), bytes.height(), 0),
              liq_image_destroy);
    liq_image_add_fixed_color(image.get(), {255, 255, 255, 255});
    const auto result = owned(liq_quantize_image(settings.get(), image.get()), liq_result_destroy);
    liq_set_dithering_level(result.get(), 0);
    IndexedFrame frame{{},
                       std::vector<std::uint8_t>(static_cast<std::size_t>(bytes.width()) * bytes.height())};
    liq_write_remapped_image(result.get(), image.get(), frame.indices.data(), frame.indices.size());
    const liq_palette* palette = liq_get_palette(result.get());
    for (const liq_color colour : std::span(palette->entries, palette->count))
        frame.palette.insert(frame.palette.end(), {colour.r, colour.g, colour.b});
    return frame;
}

void writeGif(AtomicFile& file, int frames, const FrameSource& frame)
{
    std::string pending; // so that no exception has to cross the library
    std::unique_ptr<CGIF, int (*)(CGIF*)> gif(nullptr, cgif_close);
    for (int k = 0; k < frames; ++k) {
        const QImage picture = frame(k);
        if (!gif) {
            CGIF_Config config{};
            config.attrFlags = CGIF_ATTR_IS_ANIMATED | CGIF_ATTR_NO_GLOBAL_TABLE;
            config.width = static_cast<std::uint16_t>(picture.width());
            config.height = static_cast<std::uint16_t>(picture.height());
            config.pContext = &pending;
            config.pWriteFn = [](void* text, const std::uint8_t* bytes, std::size_t count) {
                static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
                return 0;
            };
            gif = owned(cgif_newgif(&config), cgif_close);
        }
        IndexedFrame indexed = inFewColours(picture);
        CGIF_FrameConfig config{};
        config.attrFlags = CGIF_FRAME_ATTR_USE_LOCAL_TABLE;
        config.pLocalPalette = indexed.palette.data();
        config.numLocalPaletteEntries = static_cast<std::uint16_t>(indexed.palette.size() / 3);
        config.pImageData = indexed.indices.data();
        config.delay = static_cast<std::uint16_t>(hundredthsPerFrame(frames));
        if (cgif_addframe(gif.get(), &config) != CGIF_OK)
            throw Error("the GIF could not be encoded", "Choose a smaller size.");
        file.write(std::exchange(pending, {}));
    }
    if (cgif_close(gif.release()) != CGIF_OK)
        throw Error("the GIF could not be encoded", "Choose a smaller size.");
    file.write(pending);
}

// ffmpeg writes into a folder of its own, so no name of the user's reaches its command line.
void writeMp4(AtomicFile& file, int frames, const FrameSource& frame, const Progress& progress)
{
    constexpr int patience = 50; // milliseconds between looks at Cancel
    const QTemporaryDir folder;
    QProcess ffmpeg;
    ffmpeg.setWorkingDirectory(folder.path());
    const auto stop = qScopeGuard([&] {
        ffmpeg.kill();
        ffmpeg.waitForFinished();
    });
    const auto running = [&] { return ffmpeg.state() != QProcess::NotRunning; };
    for (int k = 0; k < frames && folder.isValid() && (k == 0 || running()); ++k) {
        const QImage picture = frame(k).convertToFormat(QImage::Format_RGBX8888);
        if (k == 0) {
            const QString options =
                QStringLiteral("-v error -f rawvideo -pix_fmt rgb0 -s %1x%2 -r 100/%3 -i - "
                               "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white -pix_fmt yuv420p "
                               "-movflags +faststart movie.mp4");
            ffmpeg.start(QStandardPaths::findExecutable("ffmpeg"), options.arg(picture.width())
                                                                       .arg(picture.height())
                                                                       .arg(hundredthsPerFrame(frames))
                                                                       .split(u' '));
            ffmpeg.waitForStarted();
        }
        ffmpeg.write(reinterpret_cast<const char*>(picture.constBits()), picture.sizeInBytes());
        for (; ffmpeg.bytesToWrite() > 0 && running(); progress.check())
            ffmpeg.waitForBytesWritten(patience);
    }
    ffmpeg.closeWriteChannel();
    for (; running(); progress.check())
        ffmpeg.waitForFinished(patience);
    QFile made(folder.filePath("movie.mp4"));
    if (ffmpeg.exitStatus() != QProcess::NormalExit || ffmpeg.exitCode() != 0 ||
        !made.open(QIODevice::ReadOnly))
        throw Error("ffmpeg failed: " + quote(ffmpeg.readAllStandardError().trimmed().toStdString()),
                    "Export a GIF instead.");
    while (!made.atEnd())
        file.write(made.read(1 << 20).toStdString());
}

} // namespace

bool canWriteMp4()
{
    return !QStandardPaths::findExecutable("ffmpeg").isEmpty();
}

void checkMovieExtension(const QString& path)
{
    const std::string extension = extensionOf(path.toStdString());
    if (extension != ".gif" && extension != ".mp4")
        throw InputError("the extension names no animation format", "End the name with .gif or .mp4.",
                         path.toStdString());
    if (extension == ".mp4" && !canWriteMp4())
        throw InputError("an MP4 needs the program ffmpeg, which is not installed",
                         "Install it, or end the name with .gif.", path.toStdString());
}

void writeMovie(const QString& path, int frames, const FrameSource& frame, const Progress& progress)
{
    checkMovieExtension(path);
    AtomicFile file(path.toStdString()); // first, so that a bad path wastes no work
    if (extensionOf(path.toStdString()) == ".gif")
        writeGif(file, frames, frame);
    else
        writeMp4(file, frames, frame, progress);
    progress.check();
    file.commit();
}

} // namespace tessera::ui
