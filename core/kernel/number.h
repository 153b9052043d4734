#pragma once

#include "core/kernel/builder.h"

namespace tessera::kernel {

/// A value with its builder, so that formulas can be written with operators. A plain number takes the type of
/// the other operand.
struct Number {
    Builder* builder = nullptr;
    Value value{};

    operator Value() const { return value; }
    Number like(double x) const { return {builder, builder->constant(builder->typeOf(value), x)}; }
    Number apply(Op op, Value other = {}) const { return {builder, builder->apply(op, value, other)}; }
    Number as(Type type) const { return {builder, builder->convert(type, value)}; }
};

// clang-format off
inline Number operator+(Number a, Number b) { return a.apply(Op::Add, b); }
inline Number operator-(Number a, Number b) { return a.apply(Op::Sub, b); }
inline Number operator*(Number a, Number b) { return a.apply(Op::Mul, b); }
inline Number operator/(Number a, Number b) { return a.apply(Op::Div, b); }
inline Number operator<(Number a, Number b) { return a.apply(Op::Less, b); }
inline Number operator<=(Number a, Number b) { return a.apply(Op::LessEqual, b); }
inline Number operator&(Number a, Number b) { return a.apply(Op::And, b); }
inline Number operator|(Number a, Number b) { return a.apply(Op::Or, b); }
inline Number operator!(Number a) { return a.apply(Op::Not); }
inline Number operator+(Number a, double b) { return a + a.like(b); }
inline Number operator-(Number a, double b) { return a - a.like(b); }
inline Number operator-(double a, Number b) { return b.like(a) - b; }
inline Number operator*(Number a, double b) { return a * a.like(b); }
inline Number operator/(double a, Number b) { return b.like(a) / b; }
inline Number operator<(Number a, double b) { return a < a.like(b); }
inline Number operator<(double a, Number b) { return b.like(a) < b; }
inline Number equals(Number a, Number b) { return a.apply(Op::Equal, b); }
inline Number equals(Number a, double b) { return equals(a, a.like(b)); }
inline Number abs(Number a) { return a.apply(Op::Abs); }
inline Number fma(Number a, Number b, Number c) { return {a.builder, a.builder->fma(a, b, c)}; }
inline Number select(Number test, Number a, Number b) { return {a.builder, a.builder->select(test, a, b)}; }

/// Where either is NaN, these give the first.
inline Number larger(Number a, Number b) { return select(a < b, b, a); }
inline Number smaller(Number a, Number b) { return select(b < a, b, a); }
// clang-format on

/// Loops and scratch in terms of Numbers.
class Numbers {
public:
    using List = std::vector<Number>;

    Numbers(Builder& builder, Type real) : b_(builder), real_(real) {}

    Number of(Value value) const { return {&b_, value}; }
    Number real(double x) const { return of(b_.constant(real_, x)); }
    Number index(std::int64_t n) const { return of(b_.i32(n)); }

    Number get(std::int64_t offset) const { return get(offset, index(0)); }
    Number get(std::int64_t offset, Number at) const { return of(b_.loadScratch(at, offset)); }
    void set(std::int64_t offset, Number x) const { set(offset, index(0), x); }
    void set(std::int64_t offset, Number at, Number x) const { b_.storeScratch(at, offset, x); }

    void repeat(Number count, const std::function<void(Number index)>& body) const;

    /// Runs state = body(index, state) `count` times.
    List fold(Number count, const List& initial,
              const std::function<List(Number index, const List&)>& body) const;

    /// Runs the body if the condition holds, and perhaps if it holds only for another work item.
    void ifAny(Number condition, const std::function<void()>& body) const;

    /// As Builder::share().
    void share(Number count, const std::function<void(Number index)>& body) const;
    List share(Number count, const List& initial, const std::vector<Folding>& foldings,
               const std::function<List(Number index, const List&)>& body) const;

    /// Calls body(at, more) so that at + more takes each value below `size`, in any order. A team divides
    /// them, and a lone thread takes a few in each round of a loop.
    void each(std::int64_t size, const std::function<void(Number at, std::int64_t more)>& body) const;

private:
    List listOf(const std::vector<Value>& values) const;
    Builder::LoopBody roundOf(const std::function<List(Number, const List&)>& body) const;

    Builder& b_;
    Type real_;
};

} // namespace tessera::kernel
