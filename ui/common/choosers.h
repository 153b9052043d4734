#pragma once

#include "core/base/type.h"
#include "ui/common/job_runner.h"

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

    /// Works before the search has ended. A device that this machine lacks stays chosen, and its jobs fail.
    void setDevice(const QString& id);

private:
    JobRunner search_;
};

class PrecisionChooser : public QComboBox {
public:
    PrecisionChooser();

    Type precision() const { return currentIndex() == 0 ? Type::F64 : Type::F32; }

    /// What --precision takes. Any other name is ignored.
    QString precisionName() const { return currentIndex() == 0 ? "f64" : "f32"; }
    void setPrecisionName(const QString& name);
};

class ColourMapChooser : public QComboBox {
public:
    ColourMapChooser();

    const ColourMap& colourMap() const;
};

} // namespace tessera::ui
