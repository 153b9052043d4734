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
    ShiftLeft,
    ShiftRight,
    Is,
    IsNot,
    LogicalAnd,
    LogicalOr,
    Negate,
    Invert,
    Not,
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
        String,     // text
        Name,       // text
        List,       // [children]
        Tuple,      // (children)
        Unary,      // operators[0] children[0]
        Chain,      // children[0] operators[0] children[1] ..., from the left; flat, so long sums do not nest
        Comparison, // likewise, where each operator compares its two neighbours
        Logic,      // likewise with `and` or with `or`
        Choice,     // children[0] if children[1] else children[2]
        Call,       // children[0](children[1], ...)
        Keyword,    // text=children[0], in a call or a def
        Attribute,  // children[0].text
        Lambda,     // lambda children[1], ...: children[0]
        Comprehension, // [children[0] children[1] ...], where those after the first are clauses
        ForClause,     // for children[0] in children[1]
        IfClause,      // if children[0]
        Index,         // children[0][children[1], ...]
        Slice,         // children[0]:children[1]:children[2]
        Absent,        // a bound left out of a slice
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
        Assign,   // target = value, where the target's children are the places of a = b = value
        Update,   // target += ..., where the value is the Chain target + ...
        Append,   // target.append(value)
        Define,   // def target: body, where the target is a Call of Names and Keywords
        For,      // for target in value: body
        While,    // while value: body
        If,       // if value: body, else: otherwise
        Return,   // return value
        Break,
        Continue,
        Pass,
    };

    Kind kind = Kind::Evaluate;
    Expression target{};
    Expression value{};
    std::vector<Statement> body{};
    std::vector<Statement> otherwise{};
};

using Block = std::vector<Statement>;

} // namespace tessera::lang
