#include "ui/common/table_csv.h"

#include "core/base/timings.h"
#include "core/io/table/csv_writer.h"

#include <QCoreApplication>
#include <QPointer>
#include <QRegularExpression>

#include <future>

namespace tessera::ui {
namespace {

// Used on the model's thread only.
class TableCursor : public QObject {
public:
    struct Piece {
        std::string text;
        double done = 0; // of the table
        bool valid = true;
    };

    TableCursor(const QAbstractItemModel& model, const TableParts& parts) : model_(&model), parts_(parts)
    {
        const auto invalidate = [this] { model_.clear(); };
        connect(&model, &QAbstractItemModel::modelReset, this, invalidate);
        connect(&model, &QAbstractItemModel::layoutChanged, this, invalidate);
        connect(&model, &QAbstractItemModel::dataChanged, this, invalidate);
        connect(&model, &QAbstractItemModel::rowsInserted, this, invalidate);
        connect(&model, &QAbstractItemModel::rowsRemoved, this, invalidate);
    }

    Piece next()
    {
        constexpr double slice = 0.02; // seconds
        if (!model_)
            return {.text = {}, .valid = false};
        const Stopwatch watch;
        std::string text;
        if (row_ == 0 && parts_.columnNames)
            addLine(text, {}, [&](int column) { return headerOf(column, Qt::Horizontal); });
        const int rows = model_->rowCount();
        while (row_ < rows) {
            addRow(text, row_++, {});
            if (watch.seconds() > slice)
                break;
        }
        return {text, row_ < rows ? 1.0 * row_ / rows : 1};
    }

private:
    static std::string cellOf(const QVariant& value)
    {
        static const QRegularExpression complexNumber(R"(\A-[\d.e+-]+j\z)"); // which is no formula
        const QString text = value.toString();
        return text.endsWith(u'j') && text.contains(complexNumber) ? text.toStdString()
                                                                   : io::csvCell(text.toStdString());
    }

    QVariant headerOf(int section, Qt::Orientation orientation) const
    {
        const QVariant plain = model_->headerData(section, orientation, plainHeaderRole);
        return plain.isValid() ? plain : model_->headerData(section, orientation);
    }

    void addLine(std::string& text, const QVariant& name, const std::function<QVariant(int)>& valueAt) const
    {
        if (parts_.rowNames)
            text += cellOf(name) + ",";
        for (int column = 0, columns = model_->columnCount(); column < columns; ++column)
            text += (column > 0 ? "," : "") + cellOf(valueAt(column));
        text += '\n';
    }

    void addRow(std::string& text, int row, const QModelIndex& parent) const
    {
        addLine(text, headerOf(row, Qt::Vertical), [&](int column) {
            const QModelIndex index = model_->index(row, column, parent);
            const QVariant value = index.data(parts_.role);
            return value.toString().isEmpty() ? index.data() : value;
        });
        if (const QModelIndex first = model_->index(row, 0, parent); model_->hasChildren(first))
            for (int child = 0; child < model_->rowCount(first); ++child)
                addRow(text, child, first);
    }

    QPointer<const QAbstractItemModel> model_;
    TableParts parts_;
    int row_ = 0;
};

// A blocking call would never return once the window is waiting for its jobs to end.
TableCursor::Piece fetchPiece(const std::shared_ptr<TableCursor>& cursor, const Progress& progress)
{
    const auto promise = std::make_shared<std::promise<TableCursor::Piece>>();
    std::future<TableCursor::Piece> piece = promise->get_future();
    QMetaObject::invokeMethod(
        QCoreApplication::instance(), [cursor, promise] { promise->set_value(cursor->next()); },
        Qt::QueuedConnection);
    while (piece.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
        progress.check();
    return piece.get();
}

} // namespace

std::function<void(const std::filesystem::path&, const Progress&)> csvSaver(const QAbstractItemModel& model,
                                                                            const TableParts& parts)
{
    const std::shared_ptr<TableCursor> cursor(new TableCursor(model, parts),
                                              [](TableCursor* used) { used->deleteLater(); });
    return [cursor, first = cursor->next()](const std::filesystem::path& path, const Progress& progress) {
        AtomicFile file(path);
        for (TableCursor::Piece piece = first;; piece = fetchPiece(cursor, progress)) {
            if (!piece.valid)
                throw FileError(path, "the table changed while it was being saved", "Export it again.");
            file.write(piece.text);
            if (piece.done == 1)
                return file.commit();
            progress.report(piece.done);
        }
    };
}

} // namespace tessera::ui
