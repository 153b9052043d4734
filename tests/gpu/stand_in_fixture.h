#pragma once

#include "core/device/shared_library.h"
#include "tests/support/stand_in.h"

#include <QTest>

namespace tessera::test {

inline StandIn& loadStandIn()
{
    return *static_cast<StandIn*>(SharedLibrary({"libcuda.so.1"}, "").find("tesseraStandIn"));
}

/// Fails the test if the program has broken a rule of the driver, or has left anything in it.
inline void verifyLeftClean(const StandIn& driver)
{
    QCOMPARE(driver.violations, 0);
    QCOMPARE(driver.liveObjects, 0);
    QCOMPARE(driver.currentContexts, 0);
}

} // namespace tessera::test
