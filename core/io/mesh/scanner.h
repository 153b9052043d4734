#pragma once

#include "core/base/progress.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tessera::io::meshfile {

/// How a binary file stores a number.
enum class Scalar { I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };

std::size_t bytesOf(Scalar type);

/// Whether `word` is `keyword`, in any letter case.
bool isKeyword(std::string_view word, std::string_view keyword);

/// Walks through a file of words, binary numbers or both. Its errors name the line of what was read last,
/// or its byte offset in a binary file. `what` says what is expected, as in "a coordinate".
class Scanner {
public:
    struct Syntax {
        bool comments = false;      // from # to the end of the line
        bool continuations = false; // a backslash at the end of a line joins the next
    };

    /// The bytes and the progress must outlive the scanner.
    Scanner(std::filesystem::path path, std::string_view bytes, const Progress& progress);

    const std::filesystem::path& path() const { return path_; }
    const Progress& progress() const { return progress_; }
    std::string_view bytes() const { return bytes_; }
    std::string_view rest() const { return bytes_.substr(next_); }

    /// Where the last word or number starts.
    std::size_t mark() const { return mark_; }
    void markAt(std::size_t offset) { mark_ = offset; }

    std::size_t offset() const { return next_; }
    void seek(std::size_t offset) { mark_ = next_ = offset; }

    void setSyntax(Syntax syntax) { syntax_ = syntax; }
    void setBinary(bool bigEndian);
    bool binary() const { return binary_; }

    /// Whether the file's reader is asked for the data at points.
    void wantPointData(bool wanted) { wantsPointData_ = wanted; }
    bool wantsPointData() const { return wantsPointData_; }

    /// The next word, on this line or a later one. It is empty at the end of the file.
    std::string_view word();
    std::string_view wordOnLine();
    std::string_view peek();
    void expect(std::string_view keyword);
    bool atLineEnd();
    bool atEnd();
    std::string_view restOfLine();

    /// The rest of the line. The scanner moves past its end.
    std::string_view line();

    /// In text, moves to the next line that has a word. Numbers must then be on it, until endRecord().
    void beginRecord(const char* what);

    /// In text, passes over what is left of the line.
    void endRecord();

    /// A word as a number, also in a binary file.
    double real(const char* what);
    std::int64_t integer(const char* what);
    std::int64_t integerIn(std::string_view text, const char* what) const;

    /// A number of this type in a binary file, and otherwise a word.
    double real(Scalar type, const char* what);
    std::int64_t integer(Scalar type, const char* what);

    /// Likewise, but it must be finite.
    double coordinate(Scalar type = Scalar::F64);

    /// Returns a coordinate, unless it is not finite.
    double finite(double value) const;

    /// Passes over `count` numbers.
    void skip(Scalar type, std::size_t count, const char* what);
    std::string_view take(std::size_t count, const char* what);

    /// Returns `count`, unless the rest of the file is too short for that many items. An item has at least
    /// `numbers` words in text, or `size` bytes in a binary file.
    std::size_t fitting(std::int64_t count, std::string_view items, std::size_t numbers,
                        std::size_t size) const;

    /// "line 7" or "byte offset 84"
    std::string place(std::size_t offset) const;

    [[noreturn]] void fail(std::string cause, std::string remedy) const;
    [[noreturn]] void failAt(std::size_t offset, std::string cause, std::string remedy) const;

    /// For a word, perhaps empty, that is not what was expected.
    [[noreturn]] void unexpected(std::string_view found, std::string_view what) const;

private:
    std::size_t continuationAt(std::size_t offset) const;
    bool endsWord(std::size_t offset) const;
    void skipBlanks();
    void skipToWord();
    void report();
    std::size_t lineOf(std::size_t offset) const;

    template <class Result>
    Result stored(Scalar type, const char* what);

    std::filesystem::path path_;
    std::string_view bytes_;
    const Progress& progress_;
    Syntax syntax_;
    std::size_t next_ = 0;
    std::size_t mark_ = 0;
    std::size_t nextReport_ = 0;
    bool binary_ = false;
    bool swapped_ = false;
    bool inRecord_ = false;
    bool wantsPointData_ = false;
};

} // namespace tessera::io::meshfile
