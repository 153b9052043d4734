#pragma once

#include "core/base/error.h"
#include "ui/common/number_text.h"

#include <QDoubleSpinBox>

namespace tessera::ui {

/// A spin box for a real number, which also takes a constant expression such as 100/3.
class NumberBox : public QDoubleSpinBox {
public:
    NumberBox() { setDecimals(12); }

    QValidator::State validate(QString& text, int&) const override
    {
        const std::optional<double> x = numberIn(text);
        return x && *x >= minimum() && *x <= maximum() ? QValidator::Acceptable : QValidator::Intermediate;
    }

    void fixup(QString&) const override {} // Qt's would drop the comma of max(1, 2)
    double valueFromText(const QString& text) const override { return numberIn(text).value_or(value()); }
    QString textFromValue(double x) const override { return QString::number(x, 'g', 14); }

private:
    std::optional<double> numberIn(QString text) const
    {
        if (text.endsWith(suffix()))
            text.chop(suffix().size());
        try {
            return numberFrom(text);
        } catch (const InputError&) {
            return std::nullopt;
        }
    }
};

} // namespace tessera::ui
