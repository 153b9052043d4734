#include "ui/pages/arrays/data_panel.h"

#include "core/io/array/arrays.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/table_dialog.h"
#include "ui/pages/arrays/array_files.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QHeaderView>
#include <QTreeView>

namespace tessera::ui {

DataPanel::DataPanel(ArrayFiles& files)
{
    auto* list = named<QTreeView>("files");
    list->setAccessibleName(tr("Loaded arrays"));
    list->setModel(&files);
    list->setRootIsDecorated(false);
    list->setHeaderHidden(true);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->header()->setMinimumSectionSize(14 * fontMetrics().averageCharWidth());
    list->setFixedHeight(4 * fontMetrics().height());
    QLabel* hint = plainLabel("noFiles", QPalette::PlaceholderText);
    hint->setText(tr("Load a CSV, NumPy, MATLAB or PNG file, and use it by its name."));
    QPushButton* load = button("load", tr("&Load…"));
    QPushButton* remove = button("remove", tr("Remove"));

    const auto refresh = [=, &files] {
        const bool any = files.rowCount() > 0;
        list->setVisible(any);
        remove->setVisible(any);
        hint->setVisible(!any);
    };
    connect(&files, &ArrayFiles::rowsRemoved, this, refresh);
    connect(&files, &ArrayFiles::modelReset, this, refresh);
    connect(&files, &ArrayFiles::rowsInserted, this, [=, &files](const QModelIndex&, int row) {
        refresh();
        list->setCurrentIndex(files.index(row, 0));
    });
    connect(remove, &QPushButton::clicked, this,
            [list, &files] { files.remove(list->currentIndex().row()); });
    connect(load, &QPushButton::clicked, this, [this, &files] {
        const QStringList chosen = QFileDialog::getOpenFileNames(this, tr("Load arrays"), {},
                                                                 fileFilter(tr("Arrays"), arrayExtensions()));
        if (!chosen.isEmpty())
            files.load(chosen);
    });

    auto* top = new QHBoxLayout;
    top->addWidget(heading(tr("Data")), 1);
    top->addWidget(remove);
    top->addWidget(load);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(top);
    column->addWidget(list);
    column->addWidget(hint);
    refresh();
}

void offerArrayChoices(Banner& banner, const QString& message, ArrayFiles& files,
                       const std::function<void()>& beforeLoading)
{
    offerTableChoices(
        banner, message, {files.readingOf(files.failedFile())},
        [file = files.failedFile().toStdString()](const TableChoice& choice, const Progress& progress) {
            return previewOf(io::readArray(file, progress, choice.reading.options()).array);
        },
        [&files, beforeLoading](const TableChoice& choice) {
            beforeLoading();
            files.settle(choice.reading);
        });
}

} // namespace tessera::ui
