#pragma once

#include "core/kernel/number.h"

namespace tessera::kernel {

/// Many short sums of products, as tables that a team works through a round at a time. The sums of a round do
/// not depend on each other, so each thread takes some, and the code is the same for any number of them.
class Rounds {
public:
    /// Where a product's factors lie.
    struct Term {
        std::int32_t left;
        std::int32_t right;
    };

    /// Past this, the tables would take longer to make and to read than they could save.
    static constexpr std::size_t mostTerms = 32'000'000;

    /// `out` and `extra` are the caller's own, and so is `split`, which may tell two kinds of terms apart.
    void add(int round, int out, int extra, std::span<const Term> terms, int split = 0);

    /// Hands the tables to the builder, after the last sum.
    void tabulate(Builder& builder);

    /// A sum as a thread sees it.
    class Sum {
    public:
        Number out;
        Number extra;
        Number split;
        Number count;

        /// Runs state = body(left, right, state) for the terms from `first` to `end`.
        Numbers::List
        fold(Number first, Number end, const Numbers::List& initial,
             const std::function<Numbers::List(Number, Number, const Numbers::List&)>& body) const;

    private:
        friend Rounds;
        const Rounds* rounds_ = nullptr;
        Number start_;
        Number stride_;
    };

    /// Writes the code for the rounds from `first` to `end`.
    void run(int first, int end, const std::function<void(const Sum&)>& body) const;

private:
    struct Entry {
        int round;
        int out;
        int extra;
        int split;
        int count;
        std::size_t first;
    };

    std::vector<Entry> entries_;
    std::vector<Term> terms_;
    std::vector<int> occupied_; // the rounds that have sums, rising
    bool packed_ = true;        // a term fits one number
    Builder* builder_ = nullptr;
    BufferId starts_;
    BufferId sums_;
    BufferId factors_;
};

} // namespace tessera::kernel
