// A stand-in for libnvidia-ml, with made-up readings. It numbers its cards otherwise than the stand-in
// driver.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

enum Status { Success, Uninitialized, InvalidArgument, NotSupported, NotFound = 6, TooSmall, NoDriver = 9 };

struct Card {
    unsigned bus;
    unsigned load;
    bool hasSensors;
};

struct Process {
    unsigned id;
    unsigned long long memory;
    unsigned instances[2];
};

Card cards[] = {{0x17, 11, false}, {0x3b, 42, true}};
std::atomic<int> users = 0;

Status sensor(const Card* card, unsigned value, unsigned* out)
{
    if (!card->hasSensors)
        return NotSupported;
    *out = value;
    return Success;
}

Status listProcesses(const Card* card, unsigned first, unsigned number, unsigned* count, Process* out)
{
    if (!card->hasSensors)
        return NotSupported;
    const unsigned room = *count;
    *count = number;
    if (room < number)
        return TooSmall;
    for (unsigned id = first; id < first + number; ++id)
        *out++ = {id, id == 1000 ? 3ULL << 30 : ~0ULL, {~0U, ~0U}};
    return Success;
}

} // namespace

extern "C" {

int nvmlInit_v2()
{
    if (std::getenv("TESSERA_STAND_IN_NO_NVML"))
        return NoDriver;
    ++users;
    return Success;
}

int nvmlShutdown()
{
    if (--users < 0)
        std::abort();
    return Success;
}

const char* nvmlErrorString(int status)
{
    return status == NoDriver ? "Driver Not Loaded" : status == NotFound ? "Not Found" : "Unknown Error";
}

int nvmlSystemGetDriverVersion(char* text, unsigned length)
{
    std::snprintf(text, length, "999.1");
    return users > 0 ? Success : Uninitialized;
}

int nvmlSystemGetProcessName(unsigned id, char* name, unsigned length)
{
    std::snprintf(name, length, "trainer");
    return id == 1000 ? Success : NotFound;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Card** found)
{
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned device = 0;
    unsigned function = 0;
    if (users <= 0)
        return Uninitialized;
    if (std::sscanf(address, "%x:%x:%x.%x", &domain, &bus, &device, &function) != 4)
        return InvalidArgument;
    for (Card& card : cards)
        if (card.bus == bus && domain + device + function == 0) {
            *found = &card;
            return Success;
        }
    return NotFound;
}

int nvmlDeviceGetUtilizationRates(const Card* card, unsigned* gpuAndMemory)
{
    gpuAndMemory[0] = card->load;
    gpuAndMemory[1] = 7;
    return Success;
}

int nvmlDeviceGetMemoryInfo(const Card*, unsigned long long* totalFreeAndUsed)
{
    const unsigned long long bytes[] = {16ULL << 30, 10ULL << 30, 6ULL << 30};
    std::memcpy(totalFreeAndUsed, bytes, sizeof bytes);
    return Success;
}

int nvmlDeviceGetTemperatureV(const Card* card, unsigned* versionSensorAndDegrees)
{
    if (versionSensorAndDegrees[0] != 0x100000C || versionSensorAndDegrees[1] != 0)
        return InvalidArgument;
    return sensor(card, 61, versionSensorAndDegrees + 2);
}

int nvmlDeviceGetPowerUsage(const Card* card, unsigned* milliwatts)
{
    return sensor(card, 123'250, milliwatts);
}

int nvmlDeviceGetEnforcedPowerLimit(const Card* card, unsigned* milliwatts)
{
    return sensor(card, 300'000, milliwatts);
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, Process* out)
{
    return listProcesses(card, 1000, 50, count, out);
}

// In an older version only. One of its two processes computes too.
int nvmlDeviceGetGraphicsRunningProcesses_v2(const Card* card, unsigned* count, Process* out)
{
    return listProcesses(card, 1049, 2, count, out);
}
}
