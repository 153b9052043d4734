#pragma once

#include <QComboBox>

namespace tessera::ui {

/// Picks two of three or more axes, and hides where there is no choice.
class PlaneChooser : public QComboBox {
public:
    /// `pattern` names a pair, as in "u[%1] and u[%2]".
    PlaneChooser(const char* name, const QString& accessibleName, QString pattern)
        : pattern_(std::move(pattern))
    {
        setObjectName(name);
        setAccessibleName(accessibleName);
        setSizeAdjustPolicy(AdjustToContents);
        hide();
    }

    /// Signals nothing.
    void setDimension(int dimension)
    {
        if (std::exchange(dimension_, dimension) == dimension)
            return;
        const QSignalBlocker quiet(this);
        clear();
        for (int second = 1; second < dimension; ++second)
            for (int first = 0; first < second; ++first)
                addItem(pattern_.arg(first).arg(second), QPoint(first, second));
        setVisible(count() > 1);
    }

    std::pair<int, int> plane() const
    {
        const QPoint pair = currentIndex() < 0 ? QPoint(0, 1) : currentData().toPoint();
        return {pair.x(), pair.y()};
    }

private:
    QString pattern_;
    int dimension_ = 0;
};

} // namespace tessera::ui
