#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::test {

/// What a test can see and set in the stand-in CUDA driver, which exports this as `tesseraStandIn`.
struct StandIn {
    int failAfter =
        -1; // calls that succeed before one fails; never if negative; also $TESSERA_STAND_IN_FAIL_AFTER
    bool corrupt = false;     // downloads come back wrong; also set by $TESSERA_STAND_IN_CORRUPT
    bool diverge = false;     // singular values and eigenvalues do not converge
    bool mislead = false;     // QR, singular values and eigenvalues are wrong, and report success
    bool refusePlans = false; // cuFFT has none
    int loseAfter = -1;       // calls that succeed before all fail; also $TESSERA_STAND_IN_LOSE_AFTER
    int architecture = 90;    // of device 0
    bool olderDriver = false; // than the toolkit, once the devices have been found
    bool secondCardFails = false;
    bool prohibited = false;    // the compute mode
    bool twoCards = false;      // the second is like the first, and not too old
    bool firstCardBusy = false; // another process holds it
    bool watchdog = false;
    int clock = 1'700'000;            // kHz
    bool refuseSizes = false;         // cuSOLVER's queries for working memory fail
    std::size_t freeBytes = SIZE_MAX; // the largest allocation that succeeds
    int violations = 0;               // of the driver's rules
    int silentBreaches = 0;           // of rules that cusolverRf answers with success and wrong numbers
    int liveObjects = 0;              // memory, streams, events, modules, handles and plans
    int currentContexts = 0;          // on all threads
    int launches = 0;                 // of single kernels
    int graphLaunches = 0;
    int waits = 0;            // for a stream
    int allocations = 0;      // on the device, and of pinned memory
    unsigned mostBlocks = 0;  // in a launch
    unsigned mostThreads = 0; // in a block
    unsigned mostSharedBytes = 0;
    std::size_t downloadedBytes = 0;
    int refactorisations = 0;
    int zeroPivots = 0;
    int qrSolves = 0;
    int mostBusyStreams = 0;
    std::size_t pinnedBytes = 0; // copied to or from pinned memory
    std::size_t pageableBytes = 0;
};

} // namespace tessera::test
