// The cases in ../shared/reference: Taylor coefficients computed with 60 digits, and arrays from NumPy.

#include "tests/support/arrays.h"

#include "core/bench/compare.h"
#include "core/series/monomials.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <numeric>

namespace reference_test {

using namespace tessera;

class ReferenceTest : public QObject {
    Q_OBJECT

private slots:
    void everyCase_data() { test::addDeviceRows(); }
    void everyCase()
    {
        std::ifstream file(TESSERA_SOURCE_DIR "/../shared/reference/taylor.json");
        if (!file)
            QSKIP("../shared/reference is absent");
        const auto cases = nlohmann::json::parse(file);
        QVERIFY(!cases.empty());
        for (const auto& c : cases) {
            taylor::Expansion expansion{{c["formula"].get<std::string>()}, c["order"].get<int>()};
            if (!c["at"].is_null())
                c["at"].get_to(expansion.at);
            const SimplexSet simplices = test::simplicesOf(c["simplices"]);
            const RowTable table = test::expand(expansion, simplices, test::currentDevice());
            QCOMPARE(table.columns(), c["columns"].get<std::vector<std::string>>());
            QCOMPARE(table.rows(), c["coefficients"].size());
            for (std::size_t row = 0; row < table.rows(); ++row) {
                const double error =
                    bench::rowError(table.row(row), c["coefficients"][row].get<std::vector<double>>(),
                                    simplices.shape.dimension);
                QVERIFY2(error <= c["tolerance"].get<double>(),
                         qPrintable(c["name"].dump().c_str() + QString::number(error)));
            }
        }
    }

    void everyAccuracyCase_data() { test::addDeviceRows(); }
    void everyAccuracyCase()
    {
        std::ifstream file(TESSERA_SOURCE_DIR "/../shared/reference/accuracy.json");
        if (!file)
            QSKIP("../shared/reference is absent");
        const auto cases = nlohmann::json::parse(file);
        QVERIFY(!cases.empty());
        for (const auto& c : cases) {
            taylor::Expansion expansion{{c["formula"].get<std::string>()}, c["order"].get<int>()};
            c["at"].get_to(expansion.at);
            const SimplexSet simplices = test::simplicesOf(nlohmann::json::array({c["simplex"]}));
            const RowTable table = test::expand(expansion, simplices, test::currentDevice());
            const auto powers = series::exponents(simplices.shape.dimension, expansion.order);
            QCOMPARE(table.columns().size(), c["coefficients"].size());
            for (std::size_t k = 0; k < powers.size(); ++k) {
                const double expected = c["coefficients"].at(table.columns()[k]);
                const double scale = c["scales"][std::reduce(powers[k].begin(), powers[k].end())];
                QVERIFY2(std::fabs(table.row(0)[k] - expected) <= 1e-8 * scale, c["name"].dump().c_str());
            }
        }
    }

    void everyArrayCase_data() { test::addDeviceRows(); }
    void everyArrayCase()
    {
        const std::string file = TESSERA_SOURCE_DIR "/../shared/reference/arrays.json";
        if (!std::filesystem::exists(file))
            QSKIP("../shared/reference is absent");
        QCOMPARE(test::failedCases(file, test::currentDevice()), "");
        int loops = 0;
        for (const auto& c : nlohmann::json::parse(std::ifstream(file))) {
            if (!c["name"].get<std::string>().starts_with("Mandelbrot"))
                continue;
            const std::vector<array::Step> steps = test::runScript(c["script"], test::currentDevice()).steps;
            QCOMPARE(steps.size(), 1);
            QCOMPARE(steps[0].runs, 1);
            ++loops;
        }
        QVERIFY(loops >= 2);
    }
};

const tessera::test::Registered<ReferenceTest> registered("reference");

} // namespace reference_test

#include "reference_test.moc"
