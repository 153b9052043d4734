#include "core/lang/parser.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/lang/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <utility>

namespace tessera::lang {
namespace {

using Kind = Expression::Kind;

struct Infix {
    std::string_view symbol;
    Operator op;
    int level; // higher binds tighter
};

constexpr int notLevel = 2;
constexpr int comparisonLevel = 3;

// clang-format off
constexpr Infix infixes[] = {
    {"or", Operator::LogicalOr, 0}, {"and", Operator::LogicalAnd, 1},
    {"<", Operator::Less, 3}, {"<=", Operator::LessEqual, 3}, {">", Operator::Greater, 3},
    {">=", Operator::GreaterEqual, 3}, {"==", Operator::Equal, 3}, {"!=", Operator::NotEqual, 3},
    {"is", Operator::Is, 3},
    {"|", Operator::Or, 4}, {"&", Operator::And, 5},
    {"<<", Operator::ShiftLeft, 6}, {">>", Operator::ShiftRight, 6},
    {"+", Operator::Add, 7}, {"-", Operator::Subtract, 7},
    {"*", Operator::Multiply, 8}, {"/", Operator::Divide, 8}, {"//", Operator::FloorDivide, 8},
    {"%", Operator::Modulo, 8}, {"@", Operator::MatrixMultiply, 8}};
// clang-format on

constexpr std::pair<std::string_view, Operator> updates[] = {
    {"+=", Operator::Add},          {"-=", Operator::Subtract},       {"*=", Operator::Multiply},
    {"/=", Operator::Divide},       {"**=", Operator::Power},         {"^=", Operator::Power},
    {"//=", Operator::FloorDivide}, {"%=", Operator::Modulo},         {"&=", Operator::And},
    {"|=", Operator::Or},           {"@=", Operator::MatrixMultiply}, {"<<=", Operator::ShiftLeft},
    {">>=", Operator::ShiftRight}};

constexpr std::string_view keywords[] = {"and", "break", "continue", "def", "elif", "else",   "for",
                                         "if",  "in",    "lambda",   "not", "or",   "return", "while"};
constexpr std::string_view foreignKeywords[] = {"import", "from", "class"};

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
                 "NumPy's functions are there under their bare names.");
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
        else if (accept("while"))
            block.push_back(repeated(headedBy(Statement::Kind::While)));
        else if (accept("if"))
            block.push_back(branches());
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

    void checkParameters(const Expression& head) const
    {
        std::set<std::string_view> seen;
        for (auto p = head.children.begin() + 1; p != head.children.end(); ++p) {
            if (p->kind != Kind::Name && p->kind != Kind::Keyword)
                fail(p->span, "a parameter must be a name", "Write def f(x, y=1):");
            if (!seen.insert(p->text).second)
                fail(p->span, "parameter " + quote(p->text) + " appears twice", "Rename one.");
        }
    }

    Statement definition()
    {
        Expression head = name();
        expect("(");
        head = call(std::move(head));
        checkParameters(head);
        const int loops = std::exchange(loopDepth_, 0);
        ++functionDepth_;
        Statement result{Statement::Kind::Define, std::move(head), {}, suite()};
        --functionDepth_;
        loopDepth_ = loops;
        return result;
    }

    // With the condition that follows.
    Statement headedBy(Statement::Kind kind)
    {
        Statement result{kind};
        result.value = expression();
        return result;
    }

    Statement repeated(Statement head)
    {
        ++loopDepth_;
        head.body = suite();
        --loopDepth_;
        if (text() == "else")
            fail(token().span, "a loop has no else here",
                 "Set a flag before the break, and test it afterwards.");
        return head;
    }

    // The names between `for` and `in`.
    Expression loopTarget()
    {
        Expression target = postfix();
        if (text() == ",") {
            target = around(Kind::Tuple, std::move(target));
            while (accept(",") && text() != "in")
                target.children.push_back(postfix());
            target.span = since(target.span);
        }
        checkTarget(target);
        expect("in");
        return target;
    }

    Statement loop() { return repeated({Statement::Kind::For, loopTarget(), tuple()}); }

    Statement branches()
    {
        const Nested nested(*this);
        Statement result = headedBy(Statement::Kind::If);
        result.body = suite();
        if (accept("elif"))
            result.otherwise.push_back(branches());
        else if (accept("else"))
            result.otherwise = suite();
        return result;
    }

    bool endsStatement(std::size_t place) const
    {
        return tokens_[place].kind == TokenKind::Newline || source_.slice(tokens_[place].span) == ";";
    }

    static Statement wordAt(Span span, Statement::Kind kind)
    {
        Statement result{kind};
        result.target.span = span;
        return result;
    }

    Statement simpleStatement()
    {
        const Span start = token().span;
        if (accept("return")) {
            if (functionDepth_ == 0)
                fail(start, "return outside a def", "The last expression is the result.");
            Statement result = wordAt(start, Statement::Kind::Return);
            result.value = tuple();
            return result;
        }
        if (const bool breaks = text() == "break"; breaks || text() == "continue") {
            if (loopDepth_ == 0)
                fail(start, std::string(text()) + " outside a loop", "");
            ++at_;
            return wordAt(start, breaks ? Statement::Kind::Break : Statement::Kind::Continue);
        }
        // On the last line it is a name, as a result.
        if (text() == "pass" && endsStatement(at_ + 1) && tokens_[at_ + 2].kind != TokenKind::End &&
            accept("pass"))
            return wordAt(start, Statement::Kind::Pass);

        Expression first = tuple();
        Expression targets{Kind::Tuple, first.span};
        while (accept("=")) {
            checkTarget(first);
            targets.children.push_back(std::exchange(first, tuple()));
        }
        if (!targets.children.empty())
            return {Statement::Kind::Assign, std::move(targets), std::move(first)};
        for (const auto& [symbol, op] : updates)
            if (accept(symbol)) {
                checkTarget(first);
                Expression value = combine(first, op, tuple());
                return {Statement::Kind::Update, std::move(first), std::move(value)};
            }
        if (first.kind == Kind::Call && first.children.size() == 2 &&
            first.children[0].kind == Kind::Attribute && first.children[0].text == "append") {
            checkTarget(first.children[0].children[0]);
            return {Statement::Kind::Append, std::move(first.children[0].children[0]),
                    std::move(first.children[1])};
        }
        return {Statement::Kind::Evaluate, {}, std::move(first)};
    }

    void checkTarget(const Expression& target) const
    {
        if (target.kind == Kind::List || target.kind == Kind::Tuple)
            for (const Expression& child : target.children)
                checkTarget(child);
        else if (target.kind == Kind::Index)
            checkTarget(target.children.front());
        else if (target.kind != Kind::Name)
            fail(target.span, "cannot assign to this",
                 "Assign to a name or a slice; define a function with def.");
    }

    static Expression around(Kind kind, Expression first)
    {
        Expression whole{kind, first.span};
        whole.children.push_back(std::move(first));
        return whole;
    }

    static Expression combine(Expression left, Operator op, Expression right)
    {
        Expression chain{Kind::Chain, {left.span.begin, right.span.end}};
        chain.operators.push_back(op);
        chain.children.push_back(std::move(left));
        chain.children.push_back(std::move(right));
        return chain;
    }

    // One expression, or several with commas between, which make a tuple.
    Expression tuple()
    {
        Expression first = withClauses(expression());
        if (text() != ",")
            return first;
        Expression list = around(Kind::Tuple, std::move(first));
        while (accept(",") && text() != ")" && text() != "=" && text() != ":" && !text().empty())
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

    Expression expression()
    {
        if (text() == "lambda")
            return lambda();
        Expression value = operation(0);
        if (text() != "if")
            return value;
        const Nested nested(*this);
        ++at_;
        Expression choice = around(Kind::Choice, std::move(value));
        choice.children.push_back(operation(0));
        expect("else");
        choice.children.push_back(expression());
        choice.span = since(choice.span);
        return choice;
    }

    Expression lambda()
    {
        const Nested nested(*this);
        Expression result = around(Kind::Lambda, {Kind::Absent, token().span});
        for (++at_; text() != ":";) {
            Expression& parameter = result.children.emplace_back(name());
            if (accept("=")) {
                parameter.kind = Kind::Keyword;
                parameter.children.push_back(expression());
            }
            if (!accept(","))
                break;
        }
        expect(":");
        checkParameters(result);
        result.children[0] = expression();
        result.span = since(result.span);
        return result;
    }

    Expression negation()
    {
        const Nested nested(*this);
        Expression result{Kind::Unary, token().span, {}, {}, {Operator::Not}};
        ++at_;
        result.children.push_back(operation(notLevel));
        result.span = since(result.span);
        return result;
    }

    Expression operation(int lowest)
    {
        Expression left = text() == "not" && lowest <= notLevel ? negation() : unary();
        int chainLevel = -1;
        while (const Infix* found = infix()) {
            if (found->level < lowest)
                break;
            ++at_;
            const Operator op = found->op == Operator::Is && accept("not") ? Operator::IsNot : found->op;
            Expression right = operation(found->level + 1);
            if (found->level == chainLevel) {
                left.span.end = right.span.end;
                left.operators.push_back(op);
                left.children.push_back(std::move(right));
                continue;
            }
            left = combine(std::move(left), op, std::move(right));
            chainLevel = found->level;
            if (chainLevel <= comparisonLevel)
                left.kind = chainLevel == comparisonLevel ? Kind::Comparison : Kind::Logic;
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
        const int depth = depth_;
        Expression result = atom();
        for (; text() == "(" || text() == "[" || text() == "."; result.span = since(result.span)) {
            if (text() == "(" && (result.kind == Kind::Number || result.kind == Kind::Chain))
                break; // a product without its *
            if (result.kind != Kind::Name)
                deepen();
            if (accept("(")) {
                result = call(std::move(result));
            } else if (accept(".")) {
                result = around(Kind::Attribute, std::move(result));
                result.text = name().text;
            } else {
                ++at_;
                result = around(Kind::Index, std::move(result));
                do
                    result.children.push_back(subscript());
                while (accept(",") && text() != "]");
                expect("]");
            }
        }
        depth_ = depth;
        return result;
    }

    // The clauses that follow a first item, if there are any.
    Expression withClauses(Expression item)
    {
        if (text() != "for")
            return item;
        const Nested nested(*this);
        Expression whole = around(Kind::Comprehension, std::move(item));
        while (text() == "for" || text() == "if") {
            deepen();
            Expression clause{text() == "for" ? Kind::ForClause : Kind::IfClause, token().span};
            ++at_;
            if (clause.kind == Kind::ForClause)
                clause.children.push_back(loopTarget());
            clause.children.push_back(operation(0));
            whole.children.push_back(std::move(clause));
        }
        whole.span = since(whole.span);
        return whole;
    }

    Expression call(Expression callee)
    {
        Expression function = around(Kind::Call, std::move(callee));
        bool named = false;
        while (text() != ")") {
            Expression argument = withClauses(expression());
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
        if (const std::size_t mark =
                digits.size() > 1 ? std::string_view("box").find(digits[1]) : std::string::npos;
            mark != std::string::npos) {
            constexpr int bases[] = {2, 8, 16};
            std::uint64_t whole = 0;
            const char* end = digits.data() + digits.size();
            if (const auto read = std::from_chars(digits.data() + 2, end, whole, bases[mark]);
                read.ec != std::errc() || read.ptr != end)
                fail(token().span, "this is not a number of up to 64 bits", "Check its digits.");
            digits = std::to_string(whole);
        }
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
        if (token().kind == TokenKind::String) {
            const std::uint32_t marks = text().size() >= 6 && text()[1] == text()[0] ? 3 : 1;
            ++at_;
            return {Kind::String,
                    start,
                    {},
                    std::string(source_.slice({start.begin + marks, start.end - marks}))};
        }
        if (accept("..."))
            return {Kind::Name, start, {}, "..."};
        if (accept("(")) {
            if (accept(")"))
                return {Kind::Tuple, since(start)};
            Expression inner = tuple();
            expect(")");
            if (inner.kind != Kind::Name)
                inner.span = since(start);
            return inner;
        }
        if (!accept("["))
            unexpected("a value");
        Expression list{Kind::List, start};
        while (text() != "]") {
            Expression item = expression();
            if (list.children.empty() && text() == "for") {
                item = withClauses(std::move(item));
                expect("]");
                item.span = since(start);
                return item;
            }
            list.children.push_back(std::move(item));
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
    int loopDepth_ = 0;
};

} // namespace

std::span<const std::string_view> reservedWords()
{
    return keywords;
}

Block parse(const Source& source)
{
    return Parser(source).script();
}

} // namespace tessera::lang
