#include "core/array/ops/contractions.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/reductions.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace tessera::array {
namespace {

// One character names each axis. Those that `...` stands for get codes below the letters, counted from the
// last, so that they line up as in broadcasting.
using Letters = std::string;

constexpr const char* einsumForm = "Write them as in \"ij,jk->ik\" or \"...ii->...i\".";

bool isAxisLetter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool hasLetter(const Letters& letters, char letter)
{
    return letters.find(letter) != Letters::npos;
}

// Those of `letters` that are among the others, or else those that are not.
Letters lettersAmong(const Letters& letters, const Letters& others, bool among = true)
{
    Letters kept;
    for (const char letter : letters)
        if (hasLetter(others, letter) == among)
            kept += letter;
    return kept;
}

Letters unnamedAxes(std::int64_t count)
{
    Letters codes;
    for (; count > 0; --count)
        codes += static_cast<char>(count);
    return codes;
}

// What is written for one operand, or for the result.
struct WrittenAxes {
    explicit WrittenAxes(std::string text) : letters(std::move(text)), dots(letters.find("..."))
    {
        if (hasDots())
            letters.erase(dots, 3);
        if (!std::ranges::all_of(letters, isAxisLetter))
            throw InputError("the subscripts of an array are letters, with ... at most once", einsumForm);
    }

    bool hasDots() const { return dots != Letters::npos; }

    Letters withUnnamed(std::int64_t count) const
    {
        return hasDots() ? Letters(letters).insert(dots, unnamedAxes(count)) : letters;
    }

    Letters letters;
    std::size_t dots;
};

// The letters of every axis of each operand, and of the result.
struct EinsumAxes {
    EinsumAxes(std::string_view subscripts, const Arrays& arrays)
    {
        std::string text(subscripts);
        std::erase(text, ' ');
        const std::size_t arrow = text.find("->");
        readOperands(text.substr(0, arrow), arrays);
        if (arrow == std::string::npos)
            inferResult();
        else
            readResult(WrittenAxes(text.substr(arrow + 2)));
    }

    std::vector<Letters> operands;
    Letters result;

private:
    void readOperands(const std::string& text, const Arrays& arrays)
    {
        const std::size_t written = std::ranges::count(text, ',') + 1;
        if (written != arrays.size())
            throw InputError(fmt::format("the subscripts are for {}, but einsum got {}",
                                         counted(written, "array"), arrays.size()),
                             einsumForm);
        std::size_t start = 0;
        for (const Array& x : arrays) {
            const std::size_t end = std::min(text.find(',', start), text.size());
            const std::string own = text.substr(start, end - start);
            const WrittenAxes axes(own);
            const std::int64_t spare = x.rank() - std::ssize(axes.letters);
            if (spare < 0 || (spare > 0 && !axes.hasDots()))
                throw InputError("the subscripts " + quote(own) + " do not suit shape " + describe(x.shape()),
                                 "Give a letter for each axis, or ... for several.");
            operands.push_back(axes.withUnnamed(spare));
            unnamed_ = std::max(unnamed_, spare);
            named_ += axes.letters;
            start = end + 1;
        }
    }

    void inferResult()
    {
        result = unnamedAxes(unnamed_);
        std::ranges::sort(named_);
        for (const char letter : named_)
            if (named_.find(letter) == named_.rfind(letter))
                result += letter;
    }

    void readResult(const WrittenAxes& axes)
    {
        if (unnamed_ > 0 && !axes.hasDots())
            throw InputError("the result has no place for the axes that ... stands for",
                             "Write ... after the arrow too.");
        for (const char letter : axes.letters)
            if (!hasLetter(named_, letter) || std::ranges::count(axes.letters, letter) > 1)
                throw InputError(fmt::format("'{}' cannot stand there in the result", letter),
                                 "After the arrow, use only letters of the operands, and each once.");
        result = axes.withUnnamed(unnamed_);
    }

    Letters named_;
    std::int64_t unnamed_ = 0;
};

// An array whose axes each have a letter of their own.
struct LetteredArray {
    Array x;
    Letters letters;

    Shape lengthsOf(const Letters& some) const
    {
        Shape lengths;
        for (const char letter : some)
            lengths.push_back(x.shape()[letters.find(letter)]);
        return lengths;
    }

    // With its axes in that order, and one of length 1 for each letter that it lacks.
    Array arrangedAs(const Letters& order) const
    {
        AxisList axes;
        Shape shape;
        for (const char letter : order) {
            const bool own = hasLetter(letters, letter);
            if (own)
                axes.push_back(static_cast<std::int64_t>(letters.find(letter)));
            shape.push_back(own ? x.shape()[axes.back()] : 1);
        }
        return reshape(transpose(x, axes), shape);
    }

    // The axes of `rows` become one, and so do those of `columns`.
    Array matricesOf(const Letters& batch, const Letters& rows, const Letters& columns) const
    {
        Shape shape = lengthsOf(batch);
        shape.push_back(elementCount(lengthsOf(rows)));
        shape.push_back(elementCount(lengthsOf(columns)));
        return reshape(arrangedAs(batch + rows + columns), shape);
    }
};

using LetterLengths = std::map<char, std::int64_t>;

// A length of 1 yields to that in another operand, but not to one in the same.
LetterLengths lengthsOfLetters(const std::vector<Letters>& letters, const Arrays& operands)
{
    LetterLengths lengths;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const Shape& shape = operands[k].shape();
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const char letter = letters[k][axis];
            std::int64_t& known = lengths.try_emplace(letter, shape[axis]).first->second;
            const bool repeated = letters[k].find(letter) < axis;
            const std::int64_t other = repeated ? shape[letters[k].find(letter)] : known;
            if (other != shape[axis] && (repeated || (other != 1 && shape[axis] != 1)))
                throw InputError(fmt::format("'{}' stands for axes of lengths {} and {}",
                                             isAxisLetter(letter) ? std::string(1, letter) : "...", other,
                                             shape[axis]),
                                 "Give them one length, or letters of their own.");
            if (known == 1)
                known = shape[axis];
        }
    }
    return lengths;
}

// One view takes the diagonal where a letter is repeated, and drops the axes that only broadcast.
LetteredArray withDistinctLetters(const Array& x, const Letters& letters, const LetterLengths& lengths)
{
    Letters distinct;
    Shape shape;
    std::vector<AxisMap> maps;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const char letter = letters[axis];
        if (x.shape()[axis] != lengths.at(letter)) {
            maps.push_back({.offset = 0});
            continue;
        }
        if (!hasLetter(distinct, letter)) {
            distinct += letter;
            shape.push_back(x.shape()[axis]);
        }
        maps.push_back({.terms = {{.axis = static_cast<int>(distinct.find(letter))}}});
    }
    return {distinct == letters ? x : view(x, shape, maps), distinct};
}

// Sums over the other axes. As in NumPy the type stays, so a sum of bools is their `or`.
LetteredArray summedDownTo(const LetteredArray& a, const Letters& kept)
{
    AxisList axes;
    for (int axis = 0; axis < a.x.rank(); ++axis)
        if (!hasLetter(kept, a.letters[axis]))
            axes.push_back(axis);
    if (axes.empty())
        return a;
    return {astype(sum(a.x, Over(axes)), a.x.dtype()), lettersAmong(a.letters, kept)};
}

// The product, summed over the letters that the two share and that are not kept.
LetteredArray contracted(const LetteredArray& a, const LetteredArray& b, const Letters& kept)
{
    const Letters shared = lettersAmong(a.letters, b.letters);
    const Letters batch = lettersAmong(shared, kept);
    const Letters inner = lettersAmong(shared, kept, false);
    const Letters rows = lettersAmong(a.letters, shared, false);
    const Letters columns = lettersAmong(b.letters, shared, false);
    const Letters letters = batch + rows + columns;
    if (inner.empty())
        return {a.arrangedAs(letters) * b.arrangedAs(letters), letters};

    Shape shape = a.lengthsOf(batch + rows);
    std::ranges::copy(b.lengthsOf(columns), std::back_inserter(shape));
    const Array product = matmul(a.matricesOf(batch, rows, inner), b.matricesOf(batch, inner, columns));
    return {reshape(product, shape), letters};
}

// The factors of a sum of products, which become fewer a pair at a time.
class Contraction {
public:
    Contraction(std::vector<LetteredArray> factors, Letters result, LetterLengths lengths)
        : factors_(std::move(factors)), result_(std::move(result)), lengths_(std::move(lengths))
    {
        countUses(result_, 1);
        for (const LetteredArray& factor : factors_)
            countUses(factor.letters, 1);
    }

    Array finish()
    {
        // What only one factor has is summed first, which makes every product smaller.
        for (LetteredArray& factor : factors_)
            factor = summedDownTo(factor, neededBeyond(factor.letters));
        while (factors_.size() > 1) {
            const auto [first, second] = cheapestPair();
            const Letters both = factors_[first].letters + factors_[second].letters;
            factors_[first] = contracted(factors_[first], factors_[second], neededBeyond(both));
            factors_.erase(factors_.begin() + second);
            countUses(both, -1);
            countUses(factors_[first].letters, 1);
        }
        return factors_[0].arrangedAs(result_);
    }

private:
    void countUses(const Letters& letters, int change)
    {
        for (const char letter : letters)
            uses_[letter] += change;
    }

    // Of the letters of some factors, once each, those that another factor or the result has too.
    Letters neededBeyond(const Letters& letters) const
    {
        Letters needed;
        for (const char letter : letters)
            if (uses_.at(letter) > std::ranges::count(letters, letter) && !hasLetter(needed, letter))
                needed += letter;
        return needed;
    }

    double sizeFor(const Letters& letters) const
    {
        double size = 1;
        for (const char letter : letters)
            size *= static_cast<double>(lengths_.at(letter));
        return size;
    }

    // Greedily, the pair whose product frees the most memory. Factors that share no letter come last, for
    // their product sums nothing. Only the first few are candidates, lest the search take cubic time.
    std::pair<int, int> cheapestPair() const
    {
        constexpr std::size_t mostCandidates = 32;
        const auto candidates = static_cast<int>(std::min(factors_.size(), mostCandidates));
        std::pair<int, int> best{0, 1};
        std::pair<bool, double> least{true, INFINITY};
        for (int first = 0; first < candidates; ++first)
            for (int second = first + 1; second < candidates; ++second) {
                const Letters& a = factors_[first].letters;
                const Letters& b = factors_[second].letters;
                const double growth = sizeFor(neededBeyond(a + b)) - sizeFor(a) - sizeFor(b);
                const std::pair cost{lettersAmong(a, b).empty(), growth};
                if (cost < least) {
                    least = cost;
                    best = {first, second};
                }
            }
        return best;
    }

    std::vector<LetteredArray> factors_;
    Letters result_;
    LetterLengths lengths_;
    std::map<char, int> uses_; // by the factors and the result
};

} // namespace

Array einsum(std::string_view subscripts, const Arrays& operands)
{
    const EinsumAxes axes(subscripts, operands);
    const LetterLengths lengths = lengthsOfLetters(axes.operands, operands);
    Arrays arrays;
    for (const Array& x : operands)
        arrays.push_back(asarray(x));
    const DType type = commonType(arrays);
    std::vector<LetteredArray> factors;
    factors.reserve(arrays.size());
    for (std::size_t k = 0; k < arrays.size(); ++k)
        factors.push_back(withDistinctLetters(astype(arrays[k], type), axes.operands[k], lengths));
    return Contraction(std::move(factors), axes.result, lengths).finish();
}

Array tensordot(const Array& a, const Array& b, const AxisList& axesOfA, const AxisList& axesOfB)
{
    const std::vector<int> left = axesOf(axesOfA, a.rank());
    const std::vector<int> right = axesOf(axesOfB, b.rank());
    if (left.size() != right.size())
        throw InputError("tensordot sums over as many axes of one array as of the other",
                         "Write them as in axes=([1, 2], [0, 1]).");

    // Each axis has a code of its own, but for those of b that are paired.
    const Letters codes = unnamedAxes(a.rank() + b.rank());
    const LetteredArray first{asarray(a), codes.substr(0, a.rank())};
    LetteredArray second{asarray(b), codes.substr(a.rank())};
    for (std::size_t k = 0; k < left.size(); ++k) {
        if (a.length(left[k]) != b.length(right[k]))
            throw InputError(fmt::format("axis {} of shape {} does not match axis {} of shape {}", left[k],
                                         describe(a.shape()), right[k], describe(b.shape())),
                             "Pair axes of one length.");
        second.letters[right[k]] = first.letters[left[k]];
    }
    return contracted(first, second, {}).x;
}

Array tensordot(const Array& a, const Array& b, std::int64_t count)
{
    const int most = std::min(a.rank(), b.rank());
    if (count < 0 || count > most)
        throw InputError(fmt::format("shapes {} and {} do not have {} axes to sum over", describe(a.shape()),
                                     describe(b.shape()), count),
                         fmt::format("Give axes from 0 to {}.", most));
    AxisList last;
    AxisList first;
    for (std::int64_t k = 0; k < count; ++k) {
        last.push_back(k - count);
        first.push_back(k);
    }
    return tensordot(a, b, last, first);
}

} // namespace tessera::array
