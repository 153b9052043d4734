#pragma once

#include "core/sparse/factors.h"
#include "ui/pages/arrays/array_table.h"
#include "ui/plots/figure.h"

#include <QWidget>

#include <array>

namespace tessera::ui {

class NumberTable;

/// L, U, p, q and x of a small system, as tables that have those names.
class FactorNumbers : public QWidget {
public:
    static constexpr int largestOrder = 200;

    FactorNumbers();

    void setNumbers(const sparse::Factors& factors, const HostArray& x);
    Figure figure() const;

private:
    static constexpr std::array names{"L", "U", "p", "q", "x"};

    std::array<ArrayTable, names.size()> numbers_;
    std::array<NumberTable*, names.size()> tables_{};
};

} // namespace tessera::ui
