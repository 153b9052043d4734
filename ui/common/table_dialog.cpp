#include "ui/common/table_dialog.h"

#include "ui/common/banner.h"
#include "ui/common/forms.h"
#include "ui/common/job_runner.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QRadioButton>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollArea>
#include <QScrollBar>
#include <QTableWidget>

namespace tessera::ui {
namespace {

QTableWidget* tableOfPreview(const TablePreview& preview)
{
    auto* table = named<QTableWidget>("preview");
    table->setAccessibleName(preview.summary);
    table->setRowCount(static_cast<int>(preview.rows.size()));
    table->setColumnCount(static_cast<int>(preview.columns.size()));
    table->setHorizontalHeaderLabels(preview.columns);
    for (int row = 0; row < table->rowCount(); ++row)
        for (int column = 0; column < table->columnCount(); ++column) {
            auto* cell = new QTableWidgetItem(preview.rows[row][column]);
            cell->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            table->setItem(row, column, cell);
        }
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setFocusPolicy(Qt::NoFocus);
    table->setAlternatingRowColors(true);
    table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const int line = table->fontMetrics().height();
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(line);
    table->verticalHeader()->setDefaultSectionSize(line + 4);
    table->horizontalHeader()->setMinimumSectionSize(5 * line);
    table->resizeColumnsToContents();
    const bool wide = table->horizontalHeader()->length() > 40 * line;
    table->setFixedHeight(table->horizontalHeader()->sizeHint().height() + table->verticalHeader()->length() +
                          2 * table->frameWidth() +
                          (wide ? table->horizontalScrollBar()->sizeHint().height() : 0));
    return table;
}

// It opens at once, and reads the table in each way in the background.
class TableDialog : public QDialog {
public:
    TableDialog(QWidget* parent, const QString& doubt)
        : QDialog(parent), status_(plainLabel("status", QPalette::PlaceholderText)), sheet_(new QScrollArea),
          buttons_(new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel))
    {
        setObjectName("tableDialog");
        setWindowTitle(tr("How is this table to be read?"));
        QLabel* question = plainLabel("question");
        question->setText(doubt);
        status_->setText(tr("Reading…"));
        sheet_->setWidgetResizable(true);
        sheet_->setFrameShape(QFrame::NoFrame);
        buttons_->button(QDialogButtonBox::Ok)->setText(tr("Read it so"));
        buttons_->button(QDialogButtonBox::Ok)->setEnabled(false);
        connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(&reader_, &JobRunner::failed, this,
                [this](const Failure& failure) { status_->setText(failure.message); });

        auto* column = new QVBoxLayout(this);
        column->addWidget(question);
        column->addWidget(status_);
        column->addWidget(sheet_, 1);
        column->addWidget(buttons_);
        question->setMinimumWidth(46 * fontMetrics().height());
    }

    std::optional<TableChoice> ask(const QString& message, const TableChoice& present,
                                   const TablePreviewer& previewer)
    {
        reader_.start([this, message, present, previewer](const Progress& progress) -> JobRunner::Delivery {
            return [this, choices = choicesFor(message, present, previewer, progress)] { list(choices); };
        });
        if (exec() != Accepted)
            return std::nullopt;
        return choices_.at(picks_.checkedId());
    }

private:
    void list(const std::vector<TableChoice>& choices)
    {
        choices_ = choices;
        if (choices.empty())
            return status_->setText(
                tr("None of the ways to read it fits the whole table. Correct the table."));
        status_->setText(tr("These are its first rows, as each reading takes them."));
        auto* all = new QWidget;
        auto* column = new QVBoxLayout(all);
        column->setContentsMargins({});
        for (int id = 0; const TableChoice& choice : choices) {
            const QString meaning = choice.meaning.join(tr(", and "));
            auto* pick =
                new QRadioButton(meaning.left(1).toUpper() + meaning.mid(1) + ": " + choice.preview.summary);
            picks_.addButton(pick, id++);
            QTableWidget* table = tableOfPreview(choice.preview);
            connect(table, &QTableWidget::cellPressed, pick, &QRadioButton::click);
            column->addSpacing(sectionGap / 2);
            column->addWidget(pick);
            column->addWidget(table);
        }
        column->addStretch();
        sheet_->setWidget(all);
        sheet_->setMinimumWidth(std::min(all->sizeHint().width(), screen()->availableSize().width() * 3 / 4));
        sheet_->setMinimumHeight(
            std::min(all->sizeHint().height(), screen()->availableSize().height() * 3 / 5));
        picks_.button(0)->setChecked(true);
        picks_.button(0)->setFocus();
        buttons_->button(QDialogButtonBox::Ok)->setEnabled(true);
        buttons_->button(QDialogButtonBox::Ok)->setDefault(true);
    }

    QLabel* status_;
    QScrollArea* sheet_;
    QDialogButtonBox* buttons_;
    QButtonGroup picks_;
    std::vector<TableChoice> choices_;
    JobRunner reader_; // last, so that its job ends first
};

} // namespace

void offerTableChoices(Banner& banner, const QString& message, const TableChoice& present,
                       const TablePreviewer& previewer, const std::function<void(const TableChoice&)>& take)
{
    if (!asksHowToRead(message))
        return;
    // The button takes the place of the sentences that name the terminal's options.
    static const QRegularExpression advice(R"((?<=\.) [A-Z][^.`]*`.*)");
    const QString doubt = QString(message).remove(advice);
    banner.announce(Banner::Tone::Error, doubt);
    banner.offer(QObject::tr("Choose how to read it…"), [&banner, doubt, message, present, previewer, take] {
        if (const auto choice = TableDialog(banner.window(), doubt).ask(message, present, previewer))
            take(*choice);
    });
}

} // namespace tessera::ui
