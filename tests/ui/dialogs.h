#pragma once

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QMessageBox>
#include <QTest>
#include <QTimer>

#include <functional>

namespace tessera::test {

/// Acts on the next modal dialog.
template <class Dialog>
void whenAsked(const std::function<void(Dialog&)>& act)
{
    auto* poll = new QTimer;
    QObject::connect(poll, &QTimer::timeout, [poll, act] {
        if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget())) {
            poll->stop();
            poll->deleteLater();
            act(*dialog);
        }
    });
    poll->start(5);
}

inline void answer(QMessageBox::StandardButton choice)
{
    whenAsked<QMessageBox>(
        [choice](QMessageBox& box) { QTest::mouseClick(box.button(choice), Qt::LeftButton); });
}

inline void chooseFile(const std::string& path)
{
    whenAsked<QFileDialog>([path](QFileDialog& dialog) {
        auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
        dialog.findChild<QListView*>("listView")->clearSelection(); // as typing would
        name->setText(path.c_str());
        QTest::keyClick(name, Qt::Key_Return);
    });
}

} // namespace tessera::test
