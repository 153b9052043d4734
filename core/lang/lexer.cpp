#include "core/lang/lexer.h"

#include "core/base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::lang {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isNameCharacter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
}

// Longer symbols come first.
constexpr std::string_view symbols[] = {
    "...", "**=", "//=", "<<=", ">>=", "<<", ">>", "**", "//", "%=", "&=", "|=", "@=", "<=", ">=",
    "==",  "!=",  "+=",  "-=",  "*=",  "/=", "^=", "+",  "-",  "*",  "/",  "%",  "^",  "@",  "&",
    "|",   "~",   "<",   ">",   "=",   "(",  ")",  "[",  "]",  ",",  ":",  ";",  "."};

class Lexer {
public:
    explicit Lexer(const Source& source) : source_(source), text_(source.text) {}

    std::vector<Token> run()
    {
        if (text_.starts_with("\xEF\xBB\xBF"))
            at_ = 3;
        startLine();
        while (at_ < text_.size())
            next();
        if (!brackets_.empty())
            fail(brackets_.back(), brackets_.back() + 1, "this bracket is never closed",
                 "Add the closing one.");
        endLine();
        for (; indents_.size() > 1; indents_.pop_back())
            add(TokenKind::Dedent, at_);
        add(TokenKind::End, at_);
        return std::move(tokens_);
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

    void add(TokenKind kind, std::uint32_t begin) { tokens_.push_back({kind, {begin, at_}}); }

    [[noreturn]] void fail(std::uint32_t begin, std::uint32_t end, std::string cause,
                           std::string remedy) const
    {
        throw ScriptError(source_, {begin, end}, std::move(cause), std::move(remedy));
    }

    void next()
    {
        const char c = peek();
        const std::uint32_t begin = at_;
        const bool marksRaw = c == 'r' && (peek(1) == '"' || peek(1) == '\''); // as every text is
        if (c == ' ' || c == '\t' || c == '\r' || marksRaw) {
            ++at_;
        } else if (c == '#') {
            at_ = std::min(text_.find('\n', at_), text_.size());
        } else if (c == '\\' && (peek(1) == '\n' || (peek(1) == '\r' && peek(2) == '\n'))) {
            at_ = text_.find('\n', at_) + 1;
        } else if (c == '\n') {
            if (brackets_.empty())
                endLine();
            ++at_;
            if (brackets_.empty())
                startLine();
        } else if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
            number();
        } else if (isNameCharacter(c)) {
            while (isNameCharacter(peek()))
                ++at_;
            add(TokenKind::Name, begin);
        } else if (c == '"' || c == '\'') {
            string(c);
        } else {
            symbol();
        }
    }

    void endLine()
    {
        if (!tokens_.empty() && tokens_.back().kind != TokenKind::Newline)
            add(TokenKind::Newline, at_);
    }

    void startLine()
    {
        int width = 0;
        for (; peek() == ' ' || peek() == '\t'; ++at_)
            width += peek() == '\t' ? 8 - width % 8 : 1;
        if (at_ == text_.size() || peek() == '\n' || peek() == '\r' || peek() == '#')
            return;
        if (indents_.empty()) {
            indents_.push_back(width); // the first line sets the margin
        } else if (width > indents_.back()) {
            indents_.push_back(width);
            add(TokenKind::Indent, at_);
        }
        for (; indents_.size() > 1 && width < indents_.back(); indents_.pop_back())
            add(TokenKind::Dedent, at_);
        if (width != indents_.back())
            fail(at_, at_ + 1, "this indentation matches no enclosing block",
                 "Line it up with the lines above.");
    }

    void digits()
    {
        while (isDigit(peek()) || (peek() == '_' && isDigit(peek(1))))
            ++at_;
    }

    void number()
    {
        const std::uint32_t begin = at_;
        if (peek() == '0' && std::string_view("xXoObB").find(peek(1)) != std::string_view::npos) {
            while (isNameCharacter(peek()))
                ++at_;
            return add(TokenKind::Number, begin);
        }
        digits();
        if (peek() == '.') {
            ++at_;
            digits();
        }
        const std::uint32_t sign = peek(1) == '+' || peek(1) == '-';
        if ((peek() == 'e' || peek() == 'E') && isDigit(peek(1 + sign))) {
            at_ += 1 + sign;
            digits();
        }
        if (peek() == 'j' || peek() == 'J')
            ++at_;
        if (isNameCharacter(peek()) || peek() == '.')
            fail(begin, at_ + 1, "this is not a number", "To multiply, write the *, as in 2 * x.");
        add(TokenKind::Number, begin);
    }

    void string(char mark)
    {
        if (const std::string marks(3, mark); text_.substr(at_).starts_with(marks)) {
            const std::size_t end = text_.find(marks, at_ + 3);
            if (end == std::string_view::npos)
                fail(at_, at_ + 3, "this text is never closed", "Add the three closing quotes.");
            return add(TokenKind::String, std::exchange(at_, end + 3));
        }
        const std::uint32_t begin = at_++;
        for (; peek() != mark; ++at_)
            if (at_ == text_.size() || peek() == '\n')
                fail(begin, at_, "this text is never closed", "Add the closing quote.");
        ++at_;
        add(TokenKind::String, begin);
    }

    void symbol()
    {
        const std::uint32_t begin = at_;
        const auto* found = std::find_if(std::begin(symbols), std::end(symbols), [&](std::string_view s) {
            return text_.substr(at_).starts_with(s);
        });
        if (found == std::end(symbols)) {
            do
                ++at_;
            while ((peek() & 0xC0) == 0x80);
            fail(begin, at_, "unexpected character " + quote(source_.slice({begin, at_})),
                 "Names and operators are plain ASCII, as in Python.");
        }
        at_ += found->size();
        if (*found == "(" || *found == "[") {
            brackets_.push_back(begin);
        } else if (*found == ")" || *found == "]") {
            if (brackets_.empty() || text_[brackets_.back()] != (*found == ")" ? '(' : '['))
                fail(begin, at_, "this bracket closes nothing", "Check that the brackets pair up.");
            brackets_.pop_back();
        }
        add(TokenKind::Symbol, begin);
    }

    const Source& source_;
    std::string_view text_;
    std::uint32_t at_ = 0;
    std::vector<Token> tokens_;
    std::vector<int> indents_;
    std::vector<std::uint32_t> brackets_;
};

} // namespace

std::vector<Token> tokenize(const Source& source)
{
    if (source.text.size() > limits::scriptBytes)
        throw LimitError(fmt::format("the text is past the limit of {} bytes", limits::scriptBytes),
                         "Use a loop or a def for what repeats.", source.name);
    return Lexer(source).run();
}

bool isIdentifier(std::string_view text)
{
    return !text.empty() && !isDigit(text.front()) && std::all_of(text.begin(), text.end(), isNameCharacter);
}

} // namespace tessera::lang
