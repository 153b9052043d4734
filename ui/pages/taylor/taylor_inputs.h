#pragma once

#include "core/io/simplices.h"
#include "core/taylor/job.h"
#include "ui/common/dial.h"
#include "ui/common/table_reading.h"

#include <QStringList>

class QDir;
class QJsonObject;

namespace tessera::ui {

struct RandomBatch {
    static constexpr int most = 10'000'000;

    int count = 0;
    int vertices = 3;
    int dimension = 2;
    int seed = 1;

    bool operator==(const RandomBatch&) const = default;
};

/// The coordinates of the simplices whose vertices have been dragged, by index.
using Moves = std::map<std::size_t, std::vector<double>>;

/// What the Taylor page's controls say.
struct TaylorInputs {
    QString file;         // on disk, or a Qt resource. Only a name if there is a table or a random batch
    QString table{};      // the simplices as text
    RandomBatch random{}; // if its count is not 0
    Moves moves{};
    int dimension = 0;
    TableReading reading{};
    QString formula{};
    int order = 7;
    QString at{};
    QString parameters{};
    bool derivatives = false;
    bool sum = false;
    QString group{};    // a column, if the rows of each of its values are added
    QString gradient{}; // a parameter, a column or v, if each coefficient is differentiated in it
    QString device = QStringLiteral("auto");
    Type precision = Type::F64;

    bool operator==(const TaylorInputs&) const = default;

    bool fromFile() const { return table.isEmpty() && random.count == 0; }
    bool addsRows() const { return sum || !group.isEmpty(); }
    bool sameSource(const TaylorInputs& other) const;

    /// These settings, with the other's simplices and their groups.
    TaylorInputs withSource(const TaylorInputs& other) const;
};

struct TaylorExample {
    QString name;
    TaylorInputs inputs;
};

const std::vector<TaylorExample>& taylorExamples();

/// Without the moves.
io::LoadedSimplices loadSimplices(const TaylorInputs& inputs, const Progress& progress = {});

/// `first` is the index that the set's first simplex has in the moves. Those that do not fit are ignored.
void applyMoves(const Moves& moves, SimplexSet& simplices, std::size_t first = 0);

/// A CSV table that reads back as the same simplices.
void saveSimplexTable(SimplexSet simplices, const Moves& moves, const std::filesystem::path& path,
                      const Progress& progress = {});

/// The names in a list of parameters, whether or not their values can be read.
QStringList parameterNames(const QString& parameters);

/// Throws InputError for a point or a parameter that cannot be read.
taylor::Job jobOf(const TaylorInputs& inputs);

/// For the order, each coordinate of the point and each parameter. Throws as jobOf() does.
std::vector<Dial> dialsOf(const TaylorInputs& inputs, int dimension);

/// Gives the dial of that name a value.
void turnDial(TaylorInputs& inputs, int dimension, const QString& name, double value);

QJsonObject toJson(const TaylorInputs& inputs, const QDir& folder);
TaylorInputs taylorInputsFrom(const QJsonObject& state, const QDir& folder);
QJsonObject toJson(const Moves& moves);
Moves movesFrom(const QJsonObject& state);

/// The words of `tessera taylor`. Simplices that no file holds are saved by inputForCommand().
/// `simplices` are those that loadSimplices() gave.
QStringList taylorCommand(const TaylorInputs& inputs, const SimplexSet& simplices);

} // namespace tessera::ui
