#pragma once

#include <QPointer>
#include <QWidget>

class QSplitter;

namespace tessera::ui {

class Banner;

/// Borrows a page's plot and sliders from wherever they lie, and shows them alone. Those of their parts that
/// keepBackstage() has marked are hidden meanwhile.
class Stage : public QWidget {
public:
    Stage();

    /// The first gets all the height that the others do not need.
    void borrow(const QList<QWidget*>& parts);
    void giveBack();

    /// For what the audience must not miss, such as an error.
    Banner& banner() const { return *banner_; }

private:
    struct Loan {
        QWidget* part;
        QWidget* standIn = nullptr; // in its layout
        QSplitter* splitter = nullptr;
        int index = 0;
        QList<int> sizes{};
    };

    std::vector<Loan> loans_;
    QList<QPointer<QWidget>> hidden_;
    Banner* banner_;
};

} // namespace tessera::ui
