#pragma once

#include "core/base/simplex_set.h"
#include "core/base/type.h"
#include "core/series/graph.h"

#include <memory>

namespace tessera::series {

struct Stage;

/// The series that each row of a batch is to get.
struct Problem {
    Graph graph{};
    std::vector<NodeId> results{}; // a row holds their coefficients, one result after another
    std::vector<std::shared_ptr<const Stage>> stages{}; // which give its Given nodes, the earliest first
    int variables = 1;
    int order = 0;
    bool derivatives = false; // multiply each coefficient by the factorials of its powers
    bool adjustable = false;  // one kernel, if a slower one, serves any value of an exponent
    Type precision = Type::F64;

    SimplexShape shape{}; // of each row's coordinates, of which there may be none
    int columns = 0;
    std::string point = "the point";                       // as messages name it, such as "u = (0, 0)"
    const char* elsewhere = "Expand about another point."; // the remedy where it has no series
};

/// Where a row's columns hold the coefficients of the Given nodes that a problem's results need. They follow
/// the problem's own columns.
struct GivenColumns {
    explicit GivenColumns(const Problem& problem);

    std::map<int, int> first; // by the node's index
    int end;
};

/// The numbers of a batch, which belong to the caller.
struct Rows {
    struct Column {
        const double* first = nullptr;
        std::size_t stride = 1;

        double operator[](std::size_t row) const { return first[row * stride]; }
    };

    std::size_t count = 0;
    const double* coordinates = nullptr; // those of one row after another
    std::vector<Column> columns{};
    const Excerpt* excerpt = nullptr; // if they are part of a larger batch, which has no columns

    std::size_t wholeCount() const { return excerpt ? excerpt->total : count; }
};

/// A copy of some rows of a batch.
class PickedRows {
public:
    const Rows& rows() const { return rows_; }

    void pick(const Problem& problem, const Rows& from, const std::vector<std::size_t>& picked);

    /// The same for positions below wholeCount().
    void pickFromWhole(const Problem& problem, const Rows& from, const std::vector<std::size_t>& picked);

private:
    std::vector<double> numbers_;
    Rows rows_;
};

} // namespace tessera::series
