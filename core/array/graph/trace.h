#pragma once

#include "core/array/graph/recording.h"

#include <unordered_map>

namespace tessera::array {

/// The text that this thread's new operations stand for.
lang::Origin& currentOrigin();

/// A recording, and the arrays that its function uses beside its arguments. They are its last inputs.
struct Recorded {
    SharedRecording function;
    Arrays captures;

    /// The arguments, and then the captures.
    Arrays inputs(Arrays arguments) const;
};

/// Finds out what a function does by calling it on placeholders. What depends on one is recorded, and not
/// worked out. Traces nest, on one thread.
class Trace {
public:
    enum class Purpose {
        Transform,
        Series,   // also records what rounds but depends on no placeholder, so that its error is bounded too
        Operator, // of a reduction
        Loop, // gives up where a value is needed; outside a transform, also where a step is long or evaluates
    };

    explicit Trace(Purpose purpose);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace();

    std::uint64_t number() const { return number_; }

    /// With a value, branches and indices can depend on it. If it `varies`, no real that depends on it may be
    /// read, for a derivative would then miss that use.
    Array placeholder(ArrayType type, std::optional<Array> value = {}, bool varies = false);

    /// The inputs are the placeholders, in the order of their making, and then the captures.
    Recorded record(const Arrays& results) const;

    /// Puts its value in the place of each placeholder, so that all that was traced so far is real work.
    void giveUp();
    bool gaveUp() const { return gaveUp_; }

    /// The trace that is to record an operation, if any. It may replace operands by their values.
    static Trace* choose(const Operation& operation, std::vector<Operand>& operands);

    /// Takes in the results of such an operation.
    void add(const Arrays& results);

    /// One of its arrays, as it is for the placeholders' values. An outer trace may follow the result.
    Array valueOf(const Array& x);

private:
    friend class Untraced;
    friend std::optional<Array> decided(const Array& x);
    friend bool isTransforming();
    friend bool isRecordingRoundings();
    friend void giveUpLoopsOn(const Arrays& arrays);

    struct Context {
        Trace* series = nullptr; // the innermost
        bool transforming = false;
    };

    // Puts a context in force for as long as it lives.
    class Within {
    public:
        explicit Within(Context context);
        Within(const Within&) = delete;
        Within& operator=(const Within&) = delete;
        ~Within();

    private:
        Context before_;
    };

    static Context& context();
    bool isOptional() const { return purpose_ == Purpose::Loop && !outside_.transforming; }

    Purpose purpose_;
    std::uint64_t number_;
    Context outside_;
    bool gaveUp_ = false;
    Arrays placeholders_;
    Arrays nodes_; // operands first
    std::unordered_map<const Definition*, Arrays> values_;
};

/// While it lives, work on arrays that no trace follows is not recorded.
class Untraced {
    Trace::Within within_{Trace::Context()};
};

/// Whether a function is being traced for vmap, grad or taylor on this thread.
bool isTransforming();

/// Whether an operation on plain numbers that rounds would be recorded.
bool isRecordingRoundings();

/// Traces a function of arguments of these types, which have no values.
Recorded traced(const std::vector<ArrayType>& types, const ArrayFunction& function,
                Trace::Purpose purpose = Trace::Purpose::Transform);

/// The array itself or, if it is traced, the one value that it has and that no derivative needs to see.
std::optional<Array> decided(const Array& x);

/// The same, but throws InputError where there is none.
Array concrete(const Array& x);

/// Tells the loops that follow these arrays, outside a transform, that they are wanted now.
void giveUpLoopsOn(const Arrays& arrays);

} // namespace tessera::array
