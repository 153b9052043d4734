#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/bench/compare.h"

#include <QProcess>
#include <algorithm>
#include <fmt/format.h>

namespace tessera::test {

DeviceRegistry& devices()
{
    static DeviceRegistry registry;
    return registry;
}

std::vector<std::string> deviceNames()
{
    if (const char* chosen = std::getenv("TESSERA_TEST_DEVICES"))
        return {chosen};
    // A machine may lack a GPU, but PoCL is installed for the tests, so its absence must fail them.
    std::vector<std::string> names{"reference", "cpu", "opencl"};
    for (const DeviceInfo& device : devices().list())
        if (device.usable && std::ranges::count(names, device.id.substr(0, device.id.find(':'))) == 0)
            names.push_back(device.id);
    return names;
}

void addDeviceRows()
{
    QTest::addColumn<bool>("unused");
    for (const std::string& name : deviceNames())
        QTest::newRow(name.c_str()) << true;
}

std::string currentDevice()
{
    return QTest::currentDataTag();
}

SimplexSet simplicesOf(const std::vector<std::vector<std::vector<double>>>& nested)
{
    SimplexSet set;
    set.shape = {static_cast<int>(nested[0].size()), static_cast<int>(nested[0][0].size())};
    for (const auto& simplex : nested)
        for (const auto& vertex : simplex)
            set.coordinates.insert(set.coordinates.end(), vertex.begin(), vertex.end());
    return set;
}

SimplexSet triangle()
{
    return simplicesOf({{{1, 1}, {2, 5}, {3, 2}}});
}

RowTable run(const taylor::Job& job, const SimplexSet& simplices)
{
    RowTable table;
    taylor::run(job, simplices, devices(), table);
    return table;
}

RowTable expand(const taylor::Expansion& expansion, const SimplexSet& simplices, const std::string& device)
{
    return run({expansion, device}, simplices);
}

double difference(const RowTable& actual, const RowTable& expected, int variables, double floor)
{
    if (actual.rows() != expected.rows() || expected.rows() == 0)
        return INFINITY;
    double worst = 0;
    for (std::size_t row = 0; row < expected.rows(); ++row)
        worst = std::max(worst, bench::rowError(actual.row(row), expected.row(row), variables, floor));
    return worst;
}

std::string errorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

std::string Folder::write(const std::string& name, std::string_view contents) const
{
    writeFile(path(name), contents);
    return path(name);
}

std::string Folder::writeNpy(const std::string& name, const SimplexSet& simplices) const
{
    const std::string shape =
        fmt::format("({}, {}, {})", simplices.size(), simplices.shape.vertices, simplices.shape.dimension);
    return write(name, npyBytes("<f8", false, shape, bytesOf(simplices.coordinates)));
}

QStringList Folder::entries() const
{
    return QDir(directory_.path()).entryList(QDir::Files | QDir::Hidden);
}

std::string npyBytes(const std::string& type, bool columnMajor, const std::string& shape,
                     std::string_view data)
{
    constexpr char headerSize = 118;
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type,
                                           columnMajor ? "True" : "False", shape);
    return fmt::format("\x93NUMPY\1{0}{1}{0}{2:<{3}}\n{4}", '\0', headerSize, header, headerSize - 1, data);
}

Outcome runProgram(const std::string& program, const std::vector<std::string>& arguments,
                   const std::vector<std::string>& environment)
{
    // Through env(1), which finds the program and sets the variables.
    QStringList words;
    for (const std::string& entry : environment)
        words.append(entry.c_str());
    words.append(program.c_str());
    for (const std::string& argument : arguments)
        words.append(argument.c_str());
    QProcess process;
    process.start("/usr/bin/env", words);
    process.closeWriteChannel();
    const bool exited = process.waitForFinished(900'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

std::vector<std::vector<double>> numbersOf(const std::string& csv)
{
    std::vector<std::vector<double>> rows;
    for (const QString& line : QString::fromStdString(csv).split('\n', Qt::SkipEmptyParts).mid(1)) {
        rows.emplace_back();
        for (const QString& cell : line.split(',').mid(1))
            rows.back().push_back(cell.toDouble());
    }
    return rows;
}

} // namespace tessera::test
