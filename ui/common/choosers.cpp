#include "ui/common/choosers.h"

#include "core/device/registry.h"
#include "ui/common/colour_map.h"

#include <QStandardItemModel>

namespace tessera::ui {
namespace {

void addDevice(QComboBox& box, const DeviceInfo& device)
{
    const QString id = QString::fromStdString(device.id);
    if (box.findData(id) < 0)
        box.addItem(id, id);
    const int row = box.findData(id);
    box.setItemText(
        row, id + QStringLiteral(" – ") +
                 (device.usable ? QString::fromStdString(device.name) : QComboBox::tr("not available")));
    QStandardItem* item = static_cast<QStandardItemModel*>(box.model())->item(row);
    item->setEnabled(device.usable);
    item->setToolTip(QString::fromStdString(device.usable ? device.name : device.reason).toHtmlEscaped());
}

} // namespace

DeviceChooser::DeviceChooser(DeviceRegistry& devices)
{
    setObjectName("device");
    addItem(tr("Automatic"), QStringLiteral("auto"));
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    search_.start([this, &devices](const Progress&) -> JobRunner::Delivery {
        return [this, found = devices.list()] {
            for (const DeviceInfo& info : found)
                addDevice(*this, info);
        };
    });
}

void DeviceChooser::setDevice(const QString& id)
{
    if (id.isEmpty())
        return;
    if (findData(id) < 0)
        addItem(id.simplified().left(40), id);
    setCurrentIndex(findData(id));
}

PrecisionChooser::PrecisionChooser()
{
    setObjectName("precision");
    addItems({tr("Double (f64)"), tr("Single (f32)")});
}

void PrecisionChooser::setPrecisionName(const QString& name)
{
    if (name == "f64" || name == "f32")
        setCurrentIndex(name == "f64" ? 0 : 1);
}

ColourMapChooser::ColourMapChooser()
{
    setObjectName("colours");
    setAccessibleName(tr("Colour map"));
    setIconSize({36, 12});
    for (const ColourMap& map : colourMaps()) {
        const QImage strip(reinterpret_cast<const uchar*>(map.colours.constData()), ColourMap::levels, 1,
                           QImage::Format_RGB32);
        addItem(QPixmap::fromImage(strip.scaled(2 * iconSize())), map.name);
    }
}

const ColourMap& ColourMapChooser::colourMap() const
{
    return colourMaps()[currentIndex()];
}

} // namespace tessera::ui
