#include "tests/support/registry.h"

#include <QApplication>
#include <QCursor>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QCoreApplication::setAttribute(Qt::AA_Use96Dpi);
    QCursor::setPos(1919, 1199); // the real pointer, under which no tool tip must open
    return tessera::test::runNamedTest();
}
