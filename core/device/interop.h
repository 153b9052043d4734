#pragma once

namespace tessera {

/// A Device whose buffers other libraries in the process can use, and which can use theirs.
class Interoperable {
public:
    virtual ~Interoperable() = default;

    /// Its number for CUDA.
    virtual int ordinal() const = 0;

    /// Waits for all that any of them has queued on it.
    virtual void waitForOthers() = 0;
};

} // namespace tessera
