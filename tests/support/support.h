#pragma once

#include "core/taylor/job.h"
#include "tests/support/registry.h"

#include <QTemporaryDir>
#include <QTest>

/// Fails the test unless `text` contains `part`.
#define VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                     \
        const QByteArray whole = QByteArray::fromStdString(text);                                            \
        QVERIFY2(whole.contains(QByteArray::fromStdString(part)), whole.constData());                        \
    } while (false)

/// Fails the test unless `value` is at most `bound`, which a NaN is not.
#define VERIFY_AT_MOST(value, bound)                                                                         \
    do {                                                                                                     \
        const double measured = (value);                                                                     \
        QVERIFY2(measured <= (bound), qPrintable(QString::number(measured)));                                \
    } while (false)

namespace tessera::test {

DeviceRegistry& devices();

/// The devices that tests run on: those in $TESSERA_TEST_DEVICES, or else reference, cpu, opencl and any GPU.
std::vector<std::string> deviceNames();

/// Makes a test run once for each device, which it gets from currentDevice().
void addDeviceRows();
std::string currentDevice();

SimplexSet simplicesOf(const std::vector<std::vector<std::vector<double>>>& nested);

/// (1, 1), (2, 5), (3, 2)
SimplexSet triangle();

RowTable run(const taylor::Job& job, const SimplexSet& simplices);
RowTable expand(const taylor::Expansion& expansion, const SimplexSet& simplices,
                const std::string& device = "cpu");

/// The worst bench::rowError() over the rows.
double difference(const RowTable& actual, const RowTable& expected, int variables, double floor = 0);

/// The message of the Error that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

/// A folder that lasts as long as this object.
class Folder {
public:
    std::string path(const std::string& name = {}) const
    {
        return directory_.filePath(name.c_str()).toStdString();
    }
    std::string write(const std::string& name, std::string_view contents) const;
    std::string writeNpy(const std::string& name, const SimplexSet& simplices) const;
    QStringList entries() const;

private:
    QTemporaryDir directory_;
};

/// A version 1 .npy file with the given dictionary and data.
std::string npyBytes(const std::string& type, bool columnMajor, const std::string& shape,
                     std::string_view data);

template <class T>
std::string bytesOf(const std::vector<T>& values)
{
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Outcome {
    int status = -1; // -1 if it did not exit by itself
    std::string out;
    std::string err;
};

/// `environment` holds NAME=value entries to add.
Outcome runProgram(const std::string& program, const std::vector<std::string>& arguments,
                   const std::vector<std::string>& environment = {});

/// The numbers of a CSV text, without its header and labels.
std::vector<std::vector<double>> numbersOf(const std::string& csv);

} // namespace tessera::test
