#pragma once

#include "core/array/graph/array.h"
#include "core/array/graph/element.h"
#include "core/array/graph/term.h"
#include "core/lang/source.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <typeinfo>
#include <utility>

namespace tessera::array {

class Emitter;
class Site;

/// All that is known of an array before its values are.
struct ArrayType {
    DType dtype = DType::F64;
    Shape shape{};
    bool weak = false;    // a plain number, which yields to the type of an array
    double bound = 0;     // on the size of a plain integer
    bool picture = false; // it was made from one, so that a last axis of 3 or 4 holds colours
};

ArrayType typeOf(const Array& x);
std::vector<ArrayType> typesOf(const Arrays& arrays);

/// An operation under vmap. An operand that is mapped has the batch as a further, first axis.
struct Batch {
    Arrays operands;
    std::vector<bool> mapped;
    std::int64_t size;
    const std::vector<ArrayType>& results; // of one member

    /// The batch's axis, and then those of `shape`.
    Shape before(Shape shape) const;

    /// An operand with the batch's axis, even if all the members share it.
    Array whole(int k) const;

    /// An operand that broadcasts against others whose members have `rank` axes.
    Array aligned(int k, int rank) const;
};

using Cotangents = std::vector<std::optional<Array>>;

/// An operation under grad. A cotangent is the derivative of the final number in an array, and is absent
/// where it is zero. That of x + iy is the derivative in x less i times that in y, as in JAX.
struct Reverse {
    const Arrays& operands;
    const Arrays& results;
    Cotangents given;         // for the results
    std::vector<bool> wanted; // of the operands

    /// The cotangent of the only result.
    const Array& g() const { return *given[0]; }
};

/// An operation inside taylor, where each element of an array is a series.
struct SeriesCall {
    TermWriter& writer;
    const std::vector<TermArray>& operands;
    const std::vector<ArrayType>& results;
};

/// Integers, such as offsets and seeds, that change from launch to launch and never change the code.
using Givens = std::vector<std::int64_t>;

/// What an operation is, with its attributes and its rules. A rule gives nothing if there is none.
///
/// A primitive is written as a plain struct with a `name`, `attributes()` if it has any, one of the three
/// lowerings, and those of the rules that it has. primitiveOf() makes it one of these.
class Primitive {
public:
    enum class Form {
        Map,     // map(): each element comes from the operands' at the same place, with broadcasting
        Gather,  // gather(): each element comes from any elements of the operands
        Routine, // run(): it calls a library, or builds on other primitives
    };

    struct Traits {
        Form form = Form::Map;
        bool lazy = false;         // a routine that waits until its result is needed
        bool flat = false;         // a gather that asks only for the row-major position
        bool rearranges = false;   // each element is a copy of one of an operand, which is its series rule
        bool takesBatches = false; // a routine for which leading axes are a batch, which is its batching rule
        bool hasSeries = false;
        bool needsStage = false; // its series are worked out between kernels, so no loop of one can hold them
        bool knownByAddress = false; // identify() holds only while it lives
    };

    explicit Primitive(Traits own) : traits(own) {}
    virtual ~Primitive() = default;

    const Traits traits;

    virtual std::string_view name() const = 0;

    /// Appends bytes that are equal for two primitives only if they are the same, attributes included.
    virtual void identify(std::string& key) const = 0;

    /// The same without givens(), the attributes that a kernel takes anew at each launch. A struct has both
    /// of these or neither.
    virtual void outline(std::string& key) const = 0;
    virtual Givens givens() const = 0;

    virtual Element map(Emitter& emitter, std::span<const Element> operands) const = 0;
    virtual Element gather(Site& site) const = 0;
    virtual Arrays run(const Arrays& operands) const = 0;

    /// The results for a whole batch. A Map needs no such rule.
    virtual std::optional<Arrays> batched(const Batch& batch) const = 0;

    /// The operands' cotangents, which may still have a result's shape and type. A struct has either
    /// pullback(reverse, k), for operand k, or pullbacks(reverse).
    virtual std::optional<Cotangents> pullbacks(const Reverse& reverse) const = 0;

    /// The results, followed by whatever more pullbacks() would else have to work out again.
    virtual std::optional<Arrays> withHistory(const Arrays& operands,
                                              const std::vector<bool>& wanted) const = 0;

    /// Where a Map takes operand k at all, if not everywhere.
    virtual std::optional<Array> takenWhere(const Arrays& operands, int k) const = 0;

    /// The elements of each result. A struct has series(call), or seriesIfAny(call) if plain() serves the
    /// other cases, or as a Map term(operands), for one element.
    virtual std::optional<std::vector<Terms>> series(const SeriesCall& call) const = 0;

    /// The same function from simpler primitives, whose rules stand in for those that this one lacks.
    virtual std::optional<Arrays> plain(const Arrays& operands) const = 0;
    virtual bool hasPlain() const = 0;

    /// The struct, if it is a P.
    template <class P>
    const P* as() const;
};

using SharedPrimitive = std::shared_ptr<const Primitive>;

/// Appends the bytes of a number, a pointer, or a list or tuple of such.
template <class T>
void appendKey(std::string& key, const T& x)
{
    if constexpr (std::is_pointer_v<T>) {
        appendKey(key, reinterpret_cast<std::uintptr_t>(x));
    } else if constexpr (std::is_scalar_v<T>) {
        key.append(reinterpret_cast<const char*>(&x), sizeof x);
    } else if constexpr (requires { x.attributes(); }) {
        appendKey(key, x.attributes());
    } else if constexpr (requires { x.has_value(); }) {
        key += x ? '+' : '-';
        if (x)
            appendKey(key, *x);
    } else if constexpr (requires { x.begin(); }) {
        appendKey(key, x.size());
        for (const auto& item : x)
            appendKey<typename T::value_type>(key, item);
    } else if constexpr (requires { x.get(); }) {
        appendKey(key, x.get());
    } else {
        std::apply([&](const auto&... items) { (appendKey(key, items), ...); }, x);
    }
}

/// Whether attributes name something that they own by its address, which another may have once it is gone.
template <class T>
constexpr bool ownsAnAddress = requires(const T& x) { x.get(); };
template <class... T>
constexpr bool ownsAnAddress<std::tuple<T...>> = (ownsAnAddress<std::remove_cvref_t<T>> || ...);

/// A struct's members as a Primitive.
template <class P>
class PrimitiveOf final : public Primitive {
public:
    explicit PrimitiveOf(P own) : Primitive(traitsOf(own)), p(std::move(own)) {}

    const P p;

    std::string_view name() const override
    {
        if constexpr (requires { p.name(); })
            return p.name();
        else
            return p.name;
    }

    void identify(std::string& key) const override
    {
        appendKey(key, &typeid(P));
        if constexpr (!std::is_empty_v<P>)
            appendKey(key, p.attributes());
    }

    void outline(std::string& key) const override
    {
        if constexpr (hasGivens) {
            appendKey(key, &typeid(P));
            p.outline(key);
        } else {
            identify(key);
        }
    }

    Givens givens() const override
    {
        if constexpr (hasGivens)
            return p.givens();
        return {};
    }

    Element map([[maybe_unused]] Emitter& emitter, [[maybe_unused]] std::span<const Element> e) const override
    {
        if constexpr (requires { &P::map; })
            return p.map(emitter, e);
        return {};
    }

    Element gather([[maybe_unused]] Site& site) const override
    {
        if constexpr (requires { &P::gather; })
            return p.gather(site);
        return {};
    }

    Arrays run([[maybe_unused]] const Arrays& operands) const override
    {
        if constexpr (requires { &P::run; })
            return Arrays{p.run(operands)};
        return {};
    }

    std::optional<Arrays> batched([[maybe_unused]] const Batch& batch) const override
    {
        if constexpr (requires { &P::batched; })
            return Arrays{p.batched(batch)};
        return std::nullopt;
    }

    std::optional<Cotangents> pullbacks([[maybe_unused]] const Reverse& reverse) const override
    {
        if constexpr (requires { p.hasPullback(); })
            if (!p.hasPullback())
                return std::nullopt;
        if constexpr (requires { &P::pullbacks; })
            return p.pullbacks(reverse);
        if constexpr (requires { &P::pullback; }) {
            Cotangents found(reverse.wanted.size());
            for (int k = 0; k < std::ssize(found); ++k)
                if (reverse.wanted[k])
                    found[k] = p.pullback(reverse, k);
            return found;
        }
        return std::nullopt;
    }

    std::optional<Arrays> withHistory([[maybe_unused]] const Arrays& operands,
                                      [[maybe_unused]] const std::vector<bool>& wanted) const override
    {
        if constexpr (requires { &P::withHistory; })
            return p.withHistory(operands, wanted);
        return std::nullopt;
    }

    std::optional<Array> takenWhere([[maybe_unused]] const Arrays& operands,
                                    [[maybe_unused]] int k) const override
    {
        if constexpr (requires { &P::takenWhere; })
            return p.takenWhere(operands, k);
        return std::nullopt;
    }

    std::optional<std::vector<Terms>> series([[maybe_unused]] const SeriesCall& call) const override
    {
        if (!traits.hasSeries)
            return std::nullopt;
        if constexpr (requires { &P::series; })
            return std::vector<Terms>{p.series(call)};
        if constexpr (requires { &P::seriesIfAny; })
            return p.seriesIfAny(call);
        if constexpr (requires { &P::term; })
            return std::vector<Terms>{
                mapTerms(call.operands, call.results[0].shape, [this](const Terms& x) { return p.term(x); })};
        return std::nullopt;
    }

    std::optional<Arrays> plain([[maybe_unused]] const Arrays& operands) const override
    {
        if constexpr (hasPlainForm)
            return Arrays{p.plain(operands)};
        return std::nullopt;
    }

    bool hasPlain() const override { return hasPlainForm; }

private:
    static constexpr bool hasPlainForm = requires { &P::plain; };
    static constexpr bool hasGivens = requires { &P::givens; };

    static Traits traitsOf([[maybe_unused]] const P& own)
    {
        Traits found;
        if constexpr (requires { &P::gather; })
            found.form = Form::Gather;
        if constexpr (requires { &P::run; })
            found.form = Form::Routine;
        if constexpr (requires { own.lazy; })
            found.lazy = own.lazy;
        if constexpr (requires { own.flat; })
            found.flat = own.flat;
        found.rearranges = requires { P::rearranges; };
        found.takesBatches = requires { P::takesBatches; };
        constexpr bool hasOwnSeries = (requires { &P::series; }) || (requires { &P::term; });
        found.hasSeries = hasOwnSeries || hasPlainForm || found.rearranges;
        if constexpr (requires { own.hasSeries(); })
            found.hasSeries = own.hasSeries();
        if constexpr (requires { own.needsStage(); })
            found.needsStage = own.needsStage();
        if constexpr (!std::is_empty_v<P>)
            found.knownByAddress = ownsAnAddress<decltype(own.attributes())>;
        return found;
    }
};

template <class P>
SharedPrimitive primitiveOf(P p)
{
    return std::make_shared<const PrimitiveOf<P>>(std::move(p));
}

template <class P>
const P* Primitive::as() const
{
    return typeid(*this) == typeid(PrimitiveOf<P>) ? &static_cast<const PrimitiveOf<P>*>(this)->p : nullptr;
}

} // namespace tessera::array
