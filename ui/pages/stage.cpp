#include "ui/pages/stage.h"

#include "ui/common/banner.h"

#include <QBoxLayout>
#include <QSplitter>

namespace tessera::ui {
namespace {

bool isPutAway(const QWidget& widget)
{
    return widget.isHidden() && widget.testAttribute(Qt::WA_WState_ExplicitShowHide);
}

} // namespace

Stage::Stage() : banner_(new Banner)
{
    setObjectName("stage");
    banner_->setObjectName("stageMessage");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(banner_);
    hide();
}

void Stage::borrow(const QList<QWidget*>& parts)
{
    for (QWidget* part : parts) {
        const bool away = isPutAway(*part);
        Loan loan{part};
        loan.splitter = qobject_cast<QSplitter*>(part->parentWidget());
        if (loan.splitter) {
            loan.index = loan.splitter->indexOf(part);
            loan.sizes = loan.splitter->sizes();
        } else {
            loan.standIn = new QWidget;
            delete part->parentWidget()->layout()->replaceWidget(part, loan.standIn);
        }
        static_cast<QVBoxLayout*>(layout())->addWidget(part, loans_.empty() ? 1 : 0);
        part->setVisible(!away);
        loans_.push_back(loan);
    }
    for (QWidget* inner : findChildren<QWidget*>())
        if (inner->property("backstage").toBool() && !isPutAway(*inner)) {
            inner->hide();
            hidden_.append(inner);
        }
}

void Stage::giveBack()
{
    for (const QPointer<QWidget>& inner : std::exchange(hidden_, {}))
        if (inner)
            inner->show();
    for (; !loans_.empty(); loans_.pop_back()) {
        const Loan& loan = loans_.back();
        const bool away = isPutAway(*loan.part);
        layout()->removeWidget(loan.part);
        if (loan.splitter)
            loan.splitter->insertWidget(loan.index, loan.part);
        else
            delete loan.standIn->parentWidget()->layout()->replaceWidget(loan.standIn, loan.part);
        delete loan.standIn;
        loan.part->setVisible(!away);
        if (loan.splitter)
            loan.splitter->setSizes(loan.sizes);
    }
}

} // namespace tessera::ui
