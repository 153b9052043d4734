#pragma once

#include "core/lang/source.h"

#include <optional>
#include <string>
#include <vector>

namespace tessera::lang {

enum class Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    MatrixMultiply,
    Power,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Negate,
    Invert,
};

struct Number {
    double value = 0;
    bool whole = false;                    // written without a point or an exponent
    bool imaginary = false;                // written with a j
    std::optional<std::int64_t> integer{}; // exact, if it is whole and fits
    std::string digits{};                  // if it is whole and does not fit
};

struct Expression {
    enum class Kind {
        Number,
        String,  // text
        Name,    // text
        List,    // children
        Unary,   // operators[0] children[0]
        Chain,   // children[0] operators[0] children[1] ..., from the left; flat, so long sums do not nest
        Call,    // text(children)
        Keyword, // text=children[0], in a call or a def
        Index,   // children[0][children[1], ...]
        Slice,   // children[0]:children[1]:children[2]
        Absent,  // a bound left out of a slice
    };

    Kind kind = Kind::Absent;
    Span span;
    Number number{};
    std::string text{};
    std::vector<Operator> operators{};
    std::vector<Expression> children{};
};

struct Statement {
    enum class Kind {
        Evaluate, // value
        Assign,   // target = value
        Update,   // target += ..., where the value is the Chain target + ...
        Define,   // def target: body, where the target is a Call of Names and Keywords
        For,      // for target in value: body
        Return,   // return value
    };

    Kind kind = Kind::Evaluate;
    Expression target{};
    Expression value{};
    std::vector<Statement> body{};
};

using Block = std::vector<Statement>;

} // namespace tessera::lang
