#include "core/lang/parser.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/lang/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

namespace tessera::lang {
namespace {

using Kind = Expression::Kind;

struct Infix {
    std::string_view symbol;
    Operator op;
    int level; // higher binds tighter
};

constexpr int comparisonLevel = 0;
constexpr Infix infixes[] = {{"<", Operator::Less, 0},
                             {"<=", Operator::LessEqual, 0},
                             {">", Operator::Greater, 0},
                             {">=", Operator::GreaterEqual, 0},
                             {"==", Operator::Equal, 0},
                             {"!=", Operator::NotEqual, 0},
                             {"|", Operator::Or, 1},
                             {"&", Operator::And, 2},
                             {"+", Operator::Add, 3},
                             {"-", Operator::Subtract, 3},
                             {"*", Operator::Multiply, 4},
                             {"/", Operator::Divide, 4},
                             {"//", Operator::FloorDivide, 4},
                             {"%", Operator::Modulo, 4},
                             {"@", Operator::MatrixMultiply, 4}};

constexpr std::pair<std::string_view, Operator> updates[] = {
    {"+=", Operator::Add},          {"-=", Operator::Subtract},      {"*=", Operator::Multiply},
    {"/=", Operator::Divide},       {"**=", Operator::Power},        {"^=", Operator::Power},
    {"//=", Operator::FloorDivide}, {"%=", Operator::Modulo},        {"&=", Operator::And},
    {"|=", Operator::Or},           {"@=", Operator::MatrixMultiply}};

constexpr std::string_view keywords[] = {"def", "for", "in", "return"};
constexpr std::string_view foreignKeywords[] = {"if",   "else",  "elif",    "while", "import",
                                                "from", "class", "and",     "or",    "lambda",
                                                "not",  "break", "continue"};

template <class List>
bool contains(const List& list, std::string_view word)
{
    return std::find(std::begin(list), std::end(list), word) != std::end(list);
}

class Parser {
public:
    explicit Parser(const Source& source) : source_(source), tokens_(tokenize(source)) {}

    Block script()
    {
        Block block;
        while (token().kind != TokenKind::End)
            statement(block);
        return block;
    }

private:
    // Bounds the depth of the tree, and so of every recursion over it.
    class Nested {
    public:
        explicit Nested(Parser& parser) : depth_(parser.depth_), before_(depth_) { parser.deepen(); }
        Nested(const Nested&) = delete;
        Nested& operator=(const Nested&) = delete;
        ~Nested() { depth_ = before_; }

    private:
        int& depth_;
        int before_;
    };

    void deepen()
    {
        if (++depth_ > limits::nesting)
            fail(token().span, fmt::format("the nesting is past the limit of {} levels", limits::nesting),
                 "Give the inner parts names.");
    }

    const Token& token() const { return tokens_[at_]; }
    std::string_view text() const { return source_.slice(token().span); }
    Span since(Span start) const { return {start.begin, tokens_[at_ - 1].span.end}; }

    bool accept(std::string_view word) { return text() == word && (++at_, true); }
    bool accept(TokenKind kind) { return token().kind == kind && (++at_, true); }

    [[noreturn]] void fail(Span span, std::string cause, std::string remedy) const
    {
        throw ScriptError(source_, span, std::move(cause), std::move(remedy));
    }

    [[noreturn]] void unexpected(std::string_view wanted, std::string remedy = {}) const
    {
        if (contains(foreignKeywords, text()))
            fail(token().span, quote(text()) + " is not part of the language",
                 "It has assignments, def, return and for.");
        const std::string found = token().kind == TokenKind::Indent ? "an indented line"
                                  : text().empty()                  ? "the end of the line"
                                                                    : quote(text());
        fail(token().span, fmt::format("expected {}, found {}", wanted, found), std::move(remedy));
    }

    void expect(std::string_view word)
    {
        if (!accept(word))
            unexpected(quote(word));
    }

    void statement(Block& block)
    {
        if (accept("def"))
            block.push_back(definition());
        else if (accept("for"))
            block.push_back(loop());
        else
            line(block);
    }

    void line(Block& block)
    {
        do
            block.push_back(simpleStatement());
        while (accept(";") && token().kind != TokenKind::Newline);
        if (!accept(TokenKind::Newline))
            unexpected("an operator or the end of the line", "To multiply, write the *.");
    }

    Block suite()
    {
        const Nested nested(*this);
        expect(":");
        Block block;
        if (!accept(TokenKind::Newline)) {
            line(block);
            return block;
        }
        if (!accept(TokenKind::Indent))
            unexpected("an indented block");
        while (!accept(TokenKind::Dedent))
            statement(block);
        return block;
    }

    Statement definition()
    {
        Expression head = name();
        expect("(");
        head = call(std::move(head));
        std::set<std::string_view> seen;
        for (const Expression& p : head.children) {
            if (p.kind != Kind::Name && p.kind != Kind::Keyword)
                fail(p.span, "a parameter must be a name", "Write def f(x, y=1):");
            if (!seen.insert(p.text).second)
                fail(p.span, "parameter " + quote(p.text) + " appears twice", "Rename one.");
        }
        ++functionDepth_;
        Statement result{Statement::Kind::Define, std::move(head), {}, suite()};
        --functionDepth_;
        return result;
    }

    Statement loop()
    {
        Expression variable = name();
        expect("in");
        Expression values = expression();
        return {Statement::Kind::For, std::move(variable), std::move(values), suite()};
    }

    Statement simpleStatement()
    {
        const Span start = token().span;
        if (accept("return")) {
            if (functionDepth_ == 0)
                fail(start, "return outside a def", "The last expression is the result.");
            return {Statement::Kind::Return, {}, tuple()};
        }
        Expression first = tuple();
        if (accept("=")) {
            checkTarget(first);
            return {Statement::Kind::Assign, std::move(first), tuple()};
        }
        for (const auto& [symbol, op] : updates)
            if (accept(symbol)) {
                checkTarget(first);
                Expression value = combine(first, op, tuple());
                return {Statement::Kind::Update, std::move(first), std::move(value)};
            }
        return {Statement::Kind::Evaluate, {}, std::move(first)};
    }

    void checkTarget(const Expression& target) const
    {
        if (target.kind == Kind::List)
            for (const Expression& child : target.children)
                checkTarget(child);
        else if (target.kind == Kind::Index)
            checkTarget(target.children.front());
        else if (target.kind != Kind::Name)
            fail(target.span, "cannot assign to this",
                 "Assign to a name or a slice; define a function with def.");
    }

    static Expression combine(Expression left, Operator op, Expression right)
    {
        Expression chain{Kind::Chain, {left.span.begin, right.span.end}};
        chain.operators.push_back(op);
        chain.children.push_back(std::move(left));
        chain.children.push_back(std::move(right));
        return chain;
    }

    // One expression, or several with commas between, which make a list.
    Expression tuple()
    {
        Expression first = expression();
        if (text() != ",")
            return first;
        Expression list{Kind::List, first.span};
        list.children.push_back(std::move(first));
        while (accept(",") && text() != ")" && text() != "=" && !text().empty())
            list.children.push_back(expression());
        list.span = since(list.span);
        return list;
    }

    const Infix* infix() const
    {
        const auto* found = std::find_if(std::begin(infixes), std::end(infixes),
                                         [&](const Infix& candidate) { return candidate.symbol == text(); });
        return found == std::end(infixes) ? nullptr : found;
    }

    Expression expression(int lowest = 0)
    {
        Expression left = unary();
        int chainLevel = -1;
        while (const Infix* found = infix()) {
            if (found->level < lowest)
                break;
            if (found->level == chainLevel && chainLevel == comparisonLevel)
                fail(token().span, "comparisons cannot be chained", "Write (a < b) & (b < c).");
            ++at_;
            Expression right = expression(found->level + 1);
            if (found->level == chainLevel) {
                left.span.end = right.span.end;
                left.operators.push_back(found->op);
                left.children.push_back(std::move(right));
            } else {
                left = combine(std::move(left), found->op, std::move(right));
                chainLevel = found->level;
            }
        }
        return left;
    }

    Expression unary()
    {
        const Nested nested(*this);
        const Span start = token().span;
        if (accept("+"))
            return unary();
        if (text() == "-" || text() == "~") {
            Expression result{Kind::Unary, start};
            result.operators.push_back(text() == "-" ? Operator::Negate : Operator::Invert);
            ++at_;
            result.children.push_back(unary());
            result.span = since(start);
            return result;
        }
        Expression base = postfix();
        if (accept("**") || accept("^"))
            return combine(std::move(base), Operator::Power, unary());
        return base;
    }

    Expression postfix()
    {
        Expression result = atom();
        if (result.kind == Kind::Name && accept("("))
            result = call(std::move(result));
        while (accept("[")) {
            deepen();
            Expression index{Kind::Index, result.span};
            index.children.push_back(std::move(result));
            do
                index.children.push_back(subscript());
            while (accept(",") && text() != "]");
            expect("]");
            index.span = since(index.span);
            result = std::move(index);
        }
        if (text() == ".")
            fail(token().span, "the language has no attributes or modules",
                 "Call the function by its bare name: exp(x), not np.exp(x).");
        return result;
    }

    Expression call(Expression function)
    {
        function.kind = Kind::Call;
        bool named = false;
        while (text() != ")") {
            Expression argument = expression();
            if (argument.kind == Kind::Name && accept("=")) {
                argument.kind = Kind::Keyword;
                argument.children.push_back(expression());
                named = true;
            } else if (named) {
                fail(argument.span, "an unnamed argument follows a named one", "Put the named ones last.");
            }
            function.children.push_back(std::move(argument));
            if (!accept(","))
                break;
        }
        expect(")");
        function.span = since(function.span);
        return function;
    }

    Expression subscript()
    {
        const Span start = token().span;
        const auto bound = [&] {
            return text() == ":" || text() == "," || text() == "]" ? Expression{Kind::Absent, start}
                                                                   : expression();
        };
        Expression first = text() == ":" ? bound() : expression();
        if (!accept(":"))
            return first;
        Expression slice{Kind::Slice, start};
        slice.children.push_back(std::move(first));
        slice.children.push_back(bound());
        slice.children.push_back(accept(":") ? bound() : Expression{Kind::Absent, start});
        slice.span = since(start);
        return slice;
    }

    Expression name()
    {
        if (token().kind != TokenKind::Name || contains(keywords, text()) ||
            contains(foreignKeywords, text()))
            unexpected("a name");
        Expression result{Kind::Name, token().span, {}, std::string(text())};
        ++at_;
        return result;
    }

    Expression number()
    {
        Expression result{Kind::Number, token().span};
        std::string digits = lowerCase(text());
        std::erase(digits, '_');
        result.number.imaginary = std::erase(digits, 'j') > 0;
        result.number.whole = !result.number.imaginary && digits.find_first_of(".e") == std::string::npos;
        const std::optional<double> value = parseNumber(digits);
        if (!value)
            unexpected("a number");
        result.number.value = *value;
        if (const auto exact = parseCount(digits); result.number.whole && exact && *exact <= INT64_MAX)
            result.number.integer = *exact;
        else if (result.number.whole)
            result.number.digits = std::move(digits);
        ++at_;
        return result;
    }

    Expression atom()
    {
        const Span start = token().span;
        if (token().kind == TokenKind::Name)
            return name();
        if (token().kind == TokenKind::Number)
            return number();
        if (accept(TokenKind::String))
            return {Kind::String, start, {}, std::string(source_.slice({start.begin + 1, start.end - 1}))};
        if (accept("..."))
            return {Kind::Name, start, {}, "..."};
        if (accept("(")) {
            if (accept(")"))
                return {Kind::List, since(start)};
            Expression inner = tuple();
            expect(")");
            if (inner.kind != Kind::Name && inner.kind != Kind::Call)
                inner.span = since(start);
            return inner;
        }
        if (!accept("["))
            unexpected("a value");
        Expression list{Kind::List, start};
        while (text() != "]") {
            list.children.push_back(expression());
            if (!accept(","))
                break;
        }
        expect("]");
        list.span = since(start);
        return list;
    }

    const Source& source_;
    std::vector<Token> tokens_;
    std::size_t at_ = 0;
    int depth_ = 0;
    int functionDepth_ = 0;
};

} // namespace

Block parse(const Source& source)
{
    return Parser(source).script();
}

} // namespace tessera::lang
