#pragma once

#include "core/base/progress.h"

#include <QImage>

namespace tessera::ui {

constexpr int mostFrames = 2000;

/// Whether the program ffmpeg, which an MP4 needs, is on the path.
bool canWriteMp4();

/// Throws InputError unless the name ends in .gif, or in .mp4 where that can be written.
void checkMovieExtension(const QString& path);

/// Asks for the frames in order, all of one size, and holds one at a time. They play for about four seconds,
/// at 2 to 25 a second. The file appears whole or not at all.
void writeMovie(const QString& path, int frames, const std::function<QImage(int)>& frame,
                const Progress& progress = {});

} // namespace tessera::ui
