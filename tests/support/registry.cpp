#include "tests/support/registry.h"

#include <QCoreApplication>
#include <QTest>

#include <iostream>

namespace tessera::test {

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& registeredTests()
{
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> tests;
    return tests;
}

int runNamedTest()
{
    QStringList arguments = QCoreApplication::arguments();
    const auto found = registeredTests().find(arguments.value(1).toStdString());
    if (found == registeredTests().end()) {
        std::cerr << "Name one of these tests:";
        for (const auto& entry : registeredTests())
            std::cerr << ' ' << entry.first;
        std::cerr << '\n';
        return 2;
    }
    arguments.removeAt(1);
    return QTest::qExec(found->second().get(), arguments);
}

} // namespace tessera::test
