#pragma once

#include "core/base/progress.h"
#include "core/device/device.h"

namespace tessera::bench {

/// Medians, in bytes a second. A device that shares the host's memory has no transfers.
struct Bandwidth {
    std::size_t bytes = 0; // of each copy
    double onDevice = 0;   // read and written together, by a kernel that copies
    std::optional<double> upload{};
    std::optional<double> download{};
    std::optional<double> pinnedUpload{}; // from the device's staging memory, on a GPU
    std::optional<double> pinnedDownload{};

    struct Rate {
        const char* key;
        const char* label;
        std::optional<double> value;
    };

    std::array<Rate, 5> rates() const
    {
        return {{{"on_device", "On the device", onDevice},
                 {"upload", "Upload", upload},
                 {"download", "Download", download},
                 {"pinned_upload", "Pinned upload", pinnedUpload},
                 {"pinned_download", "Pinned download", pinnedDownload}}};
    }
};

/// Throws DeviceError if the bytes do not come back as they went.
Bandwidth measureBandwidth(Device& device, int threads = 0, const Progress& progress = {});

/// Such as "12.3 GB/s".
std::string rateText(std::optional<double> bytesPerSecond);

} // namespace tessera::bench
