#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/tracers/cupti/abi.hpp"

// The pretend GPU behind the stand-ins for NVIDIA's libraries. It is asynchronous: work has a
// simulated length, and starts when its stream is free. What the work computes runs on the CPU, and
// as late as CUDA's rules allow: only when something waits for it. So a missing wait gives a wrong
// answer every time. Its times say nothing about a real GPU.
//
// Faults of the device:
//   launch_us, load_us    the host's time for a launch, and for a kernel's first one
//   cuda13_launch         a launch is called __cudaLaunchKernel
//   call_ns               the host's time for any call
//   latency_us, wake_us   from a launch to its work, and from the work's end to the end of a wait
//   event_ns              the device's time for an event
//   queue=N               a launch blocks while N are unfinished (default 1024)
//   throttled=REASONS     the clock is down, and kernels take twice as long,
//   throttle_every_us=T   but only in the last quarter of every T
//   cold_us               the first kernel after a flush of the L2 cache takes this much longer
//   crash_at=N            the Nth kernel faults, and every later wait fails
namespace stepbench::stand_in {

namespace abi = cuda::abi;

/// Faults are words such as "taken,drop_every=3", at first those in $STAND_IN_FAULTS.
void set_faults(const std::string& words);
/// 0 where the fault is off, and 1 where it has no number.
std::int64_t fault(const std::string& name);

/// Notes a breach of CUDA's or CUPTI's rules, also on stderr.
void complain(const std::string& what);
std::vector<std::string> take_complaints();

/// The host's clock. It is `now_ns` until `simulate_clock`. From then on only `spend` and waits
/// move it, so every time is exact. That suits one thread, and no tracer.
Ns clock();
void simulate_clock();
/// A planted cost on the host.
void spend(Ns duration_ns);
/// Returns when `clock` has reached that time.
void pass_until(Ns time_ns);

/// What CUPTI would record, on that clock.
struct Record {
  abi::Kind kind{};
  std::string name{};  ///< of a kernel or function
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::uint32_t correlation = 0;
  std::uint32_t thread = 0;  ///< 0: the calling thread
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint8_t direction = 0;
  std::uint8_t from = 0;
  std::uint8_t to = 0;
  std::uint64_t bytes = 0;
  std::uint32_t type = 0;  ///< of an overhead, a synchronisation or an allocation
  std::uint64_t address = 0;
};

void set_listener(void (*listener)(const Record&));
void report(const Record& record);
/// Is told of each piece of work as it is queued.
void set_launch_listener(void (*listener)(const Record&));
void announce(const Record& record);
std::uint32_t last_correlation();

/// Reports its own scope as an API call.
class Call {
 public:
  explicit Call(std::string function);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  std::uint32_t correlation() const { return record_.correlation; }

 private:
  Record record_;
};

struct Mark;
/// An event as it was last recorded: a mark in each stream that it follows.
using Event = std::vector<std::shared_ptr<Mark>>;

struct Work {
  Record record{};  ///< its times are filled in; without a kind, it is not reported
  std::function<void()> run{};
  Ns duration_ns = 0;
  Event after{};                  ///< it waits for this,
  std::function<bool()> ready{};  ///< and for this
};

/// The default stream of device 0. That of device 1 is the next.
inline constexpr std::uint32_t default_stream = 7;
inline constexpr std::int64_t l2_bytes = 4 << 20;

std::uint32_t new_stream(std::uint32_t device);
std::uint32_t device_of(std::uint32_t stream);
/// Between a stream's number and its handle. The handles 0 and 1 mean the current default stream.
void* handle_of(std::uint32_t stream);
std::uint32_t stream_of(const void* handle);

/// Onto the stream of `work.record`, or into the graph that this stream is capturing.
void enqueue(const Call& call, Work work);
/// A launch call and its kernel. The first of each name also reports the loading of its code.
void launch(const std::string& kernel, std::uint32_t stream, Ns duration_ns,
            std::function<void()> run, std::uint32_t device = 0);
/// A kernel whose planted cost is to keep its stream busy for this long.
void launch_lasting(const std::string& kernel, Ns duration_ns,
                    std::uint32_t stream = default_stream, std::uint32_t device = 0);

Event record_event(std::uint32_t stream, bool timed);
Event record_device(std::uint32_t device);
/// When it was reached; empty until then.
std::optional<Ns> time_of(const Event& event);

/// These block the host, and count in `waits`.
void wait_for(const Event& event);
void drain_stream(std::uint32_t stream);
void drain_device(std::uint32_t device);
std::int64_t waits();

/// Whether all work has been waited for.
bool idle();
/// 700 once a kernel has faulted, else 0.
int device_error();
bool throttled_at(Ns time_ns);

void begin_capture(std::uint32_t stream);
std::vector<Work> end_capture();
/// Empties the streams, for `reset`.
void reset_streams();

/// The driver's state. The runtime would set it up on first use.
struct DriverState {
  static constexpr int devices = 2;
  std::atomic<bool> initialised{false};
  std::atomic<bool> active[devices]{};
  std::atomic<int> references[devices]{};
  std::atomic<std::int64_t> used_bytes{0};
};
DriverState& driver();
/// The calling thread's stack of contexts, as ordinals.
std::vector<int>& context_stack();
/// What cudaSetDevice does.
void use_device(int ordinal);

/// Counts device memory, and reports it. `bytes` is negative where it is freed.
void note_memory(const void* address, std::int64_t bytes);

/// Back to a process that has not used CUDA, with no faults.
void reset();

}  // namespace stepbench::stand_in
