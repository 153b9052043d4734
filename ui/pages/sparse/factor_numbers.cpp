#include "ui/pages/sparse/factor_numbers.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "ui/common/forms.h"
#include "ui/common/number_table.h"

#include <QGridLayout>
#include <QPainter>

namespace tessera::ui {
namespace {

HostArray withZerosFilledIn(const sparse::Matrix& matrix)
{
    HostArray dense(matrix.values().dtype(), {matrix.rows(), matrix.columns()});
    for (int i = 0; i < matrix.rows(); ++i)
        for (int j = 0; j < matrix.columns(); ++j) {
            const std::complex<double> value = matrix.at(i, j).value_or(0);
            if (matrix.isComplex())
                dense.elements<std::complex<double>>()[i * matrix.columns() + j] = value;
            else
                dense.elements<double>()[i * matrix.columns() + j] = value.real();
        }
    return dense;
}

// On a grid of 2 rows and 6 columns: the factors above, and the vectors below.
QRect placeOfTable(std::size_t table)
{
    const auto k = static_cast<int>(table);
    return k < 2 ? QRect(3 * k, 0, 3, 1) : QRect(2 * (k - 2), 1, 2, 1);
}

} // namespace

FactorNumbers::FactorNumbers()
{
    const QStringList titles{tr("L"), tr("U"), tr("p, the order of the rows"),
                             tr("q, the order of the columns"), tr("x, the solution")};
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    for (std::size_t k = 0; k < names.size(); ++k) {
        tables_[k] = new NumberTable(numbers_[k]);
        tables_[k]->setObjectName(names[k]);
        tables_[k]->setAccessibleName(titles[k]);
        const QRect place = placeOfTable(k);
        grid->addWidget(heading(titles[k]), 2 * place.y(), place.x(), 1, place.width());
        grid->addWidget(tables_[k], 2 * place.y() + 1, place.x(), 1, place.width());
    }
    for (int column = 0; column < grid->columnCount(); ++column)
        grid->setColumnStretch(column, 1);
}

void FactorNumbers::setNumbers(const sparse::Factors& factors, const HostArray& x)
{
    const std::array arrays{withZerosFilledIn(factors.l), withZerosFilledIn(factors.u),
                            HostArray::of(factors.p.newToOld()), HostArray::of(factors.q.newToOld()), x};
    for (std::size_t k = 0; k < names.size(); ++k) {
        numbers_[k].setArray(arrays[k]);
        tables_[k]->setNumbersInCell(isComplex(arrays[k].dtype()) ? 2 : 1);
    }
}

Figure FactorNumbers::figure() const
{
    std::array<std::function<void(QPainter&, const QRectF&)>, names.size()> portraits;
    std::array<HostArray, names.size()> arrays;
    for (std::size_t k = 0; k < names.size(); ++k) {
        portraits[k] = tables_[k]->portrait(tables_[k]->accessibleName());
        arrays[k] = numbers_[k].array();
    }
    const auto paint = [portraits](QPainter& painter, const QRectF& area) {
        const QTransform toArea =
            QTransform::fromTranslate(area.x(), area.y()).scale(area.width() / 6, area.height() / 2);
        for (std::size_t k = 0; k < names.size(); ++k) {
            painter.setPen(Qt::black);
            portraits[k](painter, toArea.mapRect(QRectF(placeOfTable(k))));
        }
    };
    const auto save = [arrays](const std::filesystem::path& path, const Progress&) {
        std::string text = "array,row,column,value\n";
        for (std::size_t k = 0; k < names.size(); ++k) {
            const std::int64_t width = arrays[k].rank() == 2 ? arrays[k].shape()[1] : 1;
            for (std::int64_t at = 0; at < arrays[k].size(); ++at)
                text += names[k] + ("," + std::to_string(at / width)) + "," + std::to_string(at % width) +
                        "," + io::formatElement(arrays[k], at) + "\n";
        }
        writeFile(path, text);
    };
    return {tr("LU factors"), paint, save};
}

} // namespace tessera::ui
