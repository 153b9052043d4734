#pragma once

#include "core/base/type.h"
#include "ui/models/job_runner.h"

#include <QComboBox>

namespace tessera {
class DeviceRegistry;
}

namespace tessera::ui {

struct ColourMap;

/// Looks for the devices in the background. One that cannot be used is greyed, and says why.
class DeviceChooser : public QComboBox {
public:
    explicit DeviceChooser(DeviceRegistry& devices);

    /// What --device takes.
    QString device() const { return currentData().toString(); }

private:
    JobRunner search_;
};

class PrecisionChooser : public QComboBox {
public:
    PrecisionChooser();

    Type precision() const { return currentIndex() == 0 ? Type::F64 : Type::F32; }
};

class ColourMapChooser : public QComboBox {
public:
    ColourMapChooser();

    const ColourMap& colourMap() const;
};

} // namespace tessera::ui
