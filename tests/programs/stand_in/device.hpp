#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/tracers/cupti/abi.hpp"

// The pretend GPU behind the stand-ins for NVIDIA's libraries. Queued work runs on the CPU, and as
// late as CUDA's rules allow: only when something waits for it. So a missing wait gives a wrong
// answer every time. Its times say nothing about a real GPU.
namespace stepbench::stand_in {

namespace abi = cuda::abi;

/// Faults are words such as "taken,drop_every=3", at first those in $STAND_IN_FAULTS.
void set_faults(const std::string& words);
/// 0 where the fault is off, and 1 where it has no number.
std::int64_t fault(const std::string& name);

/// Notes a breach of CUDA's or CUPTI's rules, also on stderr.
void complain(const std::string& what);
std::vector<std::string> take_complaints();

/// What CUPTI would record, on the clock of `now_ns`.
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
  std::uint32_t type = 0;  ///< of an overhead or a synchronisation
};

void set_listener(void (*listener)(const Record&));
void report(const Record& record);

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

struct Work {
  Record record{};  ///< its times are filled in; without a kind, it is not reported
  std::function<void()> run{};
};

/// Onto the stream of `work.record`, or into the graph that this stream is capturing.
void enqueue(const Call& call, Work work);
/// A launch call and its kernel. The first of each name also reports the loading of its code.
void launch(const std::string& kernel, std::uint32_t stream, std::function<void()> run,
            std::uint32_t device = 0);
/// A kernel whose planted cost is to keep the device busy for this long.
void launch_lasting(const std::string& kernel, Ns duration_ns, std::uint32_t stream = 7,
                    std::uint32_t device = 0);

/// Runs the stream's work until it is empty or `done`.
void drain_stream(std::uint32_t stream, const std::function<bool()>& done = {});
void drain_device(std::uint32_t device);
bool idle();
/// When the latest work ended, or the wait for it began.
Ns device_time_ns();

void begin_capture(std::uint32_t stream);
std::vector<Work> end_capture();

/// The driver's state. The runtime would set it up on first use.
struct DriverState {
  static constexpr int devices = 2;
  bool initialised = false;
  bool active[devices]{};
  int references[devices]{};
};
DriverState& driver();
/// The calling thread's stack of contexts, as ordinals.
std::vector<int>& context_stack();
/// What cudaSetDevice does.
void use_device(int ordinal);

/// Back to a process that has not used CUDA, with no faults.
void reset();

}  // namespace stepbench::stand_in
