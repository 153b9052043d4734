#include "ui/common/appearance.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>
#include <QWidget>

namespace tessera::ui {
namespace {

constexpr const char* scaleProperty = "presentationScale";

struct Shade {
    QPalette::ColorRole role;
    QRgb light;
    QRgb dark;
};

// All text has a contrast of at least 4.5 to 1 with what it stands on.
constexpr Shade shades[] = {
    {QPalette::Window, 0xEFEFEF, 0x34373C},      {QPalette::WindowText, 0x000000, 0xE8EAED},
    {QPalette::Base, 0xFFFFFF, 0x1B1C1F},        {QPalette::AlternateBase, 0xF5F5F5, 0x26282C},
    {QPalette::Text, 0x000000, 0xE8EAED},        {QPalette::PlaceholderText, 0x656565, 0xA8ADB4},
    {QPalette::Button, 0xEFEFEF, 0x41454B},      {QPalette::ButtonText, 0x000000, 0xE8EAED},
    {QPalette::Highlight, 0x0072B2, 0x56B4E9},   {QPalette::HighlightedText, 0xFFFFFF, 0x101214},
    {QPalette::ToolTipBase, 0xFFFFDC, 0x26282C}, {QPalette::ToolTipText, 0x000000, 0xE8EAED},
    {QPalette::Link, 0x00609C, 0x6CC0F5},        {QPalette::LinkVisited, 0x8A2BA0, 0xDB9BEA},
    {QPalette::Light, 0xFFFFFF, 0x565B62},       {QPalette::Midlight, 0xCACACA, 0x484C52},
    {QPalette::Mid, 0xB8B8B8, 0x6A7078},         {QPalette::Dark, 0x9F9F9F, 0x17181A},
    {QPalette::Shadow, 0x767676, 0x0B0B0C},      {QPalette::BrightText, 0xFFFFFF, 0xFFFFFF},
};

QPalette themePalette(bool dark)
{
    QPalette palette;
    for (const Shade& shade : shades)
        palette.setColor(shade.role, dark ? shade.dark : shade.light);
    for (const QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, dark ? 0x858A91 : 0xA0A0A0);
    palette.setColor(QPalette::Disabled, QPalette::Base, palette.color(QPalette::Window));
    palette.setColor(QPalette::Disabled, QPalette::Highlight, palette.color(QPalette::Mid));
    return palette;
}

// A style sheet keeps the colours and the font that it found, so it is lifted during a change.
void withoutStyleSheets(const std::function<void()>& change)
{
    QList<std::pair<QWidget*, QString>> sheets;
    for (QWidget* widget : QApplication::allWidgets())
        if (!widget->styleSheet().isEmpty())
            sheets.emplaceBack(widget, widget->styleSheet());
    for (const auto& styled : sheets)
        styled.first->setStyleSheet({});
    change();
    for (const auto& [widget, sheet] : sheets)
        widget->setStyleSheet(sheet);
}

QFont scaledFont(QFont font, double factor)
{
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * factor);
    else
        font.setPixelSize(qRound(font.pixelSize() * factor));
    return font;
}

// Fusion only darkens such a button, which a dark theme hides.
class MarkingStyle : public QProxyStyle {
public:
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_PanelButtonCommand && option->state.testFlag(State_On)) {
            QColor tint = option->palette.color(QPalette::Highlight);
            tint.setAlpha(70);
            painter->fillRect(option->rect.adjusted(2, 2, -1, -1), tint);
        }
    }
};

} // namespace

void installStyle()
{
    QApplication::setStyle(new MarkingStyle);
}

void applyTheme(Theme theme)
{
    withoutStyleSheets([theme] {
        // A palette that sets nothing brings back the desktop's.
        QApplication::setPalette(theme == Theme::System ? QPalette() : themePalette(theme == Theme::Dark));
        QToolTip::setPalette(QApplication::palette());
    });
}

double presentationScale()
{
    const QVariant scale = qApp->property(scaleProperty);
    return scale.isValid() ? scale.toDouble() : 1;
}

void setPresentationMode(bool on)
{
    const double scale = on ? 1.5 : 1;
    const double factor = scale / presentationScale();
    if (factor == 1)
        return;
    qApp->setProperty(scaleProperty, scale);
    withoutStyleSheets([factor] {
        QList<std::pair<QWidget*, QFont>> ownSizes; // which do not follow the application's
        for (QWidget* widget : QApplication::allWidgets())
            if (widget->testAttribute(Qt::WA_SetFont) && (widget->font().resolveMask() & QFont::SizeResolved))
                ownSizes.emplaceBack(widget, scaledFont(widget->font(), factor));
        QApplication::setFont(scaledFont(QApplication::font(), factor));
        for (const auto& [widget, font] : ownSizes)
            widget->setFont(font);
    });
}

} // namespace tessera::ui
