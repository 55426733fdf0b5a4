#pragma once

#include <deque>
#include <optional>

#include "stepbench/support/thinned.hpp"
#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/collect/code_file.hpp"
#include "stepbench/tracers/os/perf_ring.hpp"
#include "stepbench/tracers/sampler/missed_ticks.hpp"

namespace stepbench::sampler {

/// The most samples of one kind that are kept. That is about half a minute's worth; longer runs are
/// thinned.
inline constexpr std::size_t most_samples = 1 << 15;

/// Samples the program counter of the thread that creates it, at even intervals of that thread's
/// CPU time. A sample in the kernel counts for the code that entered the kernel.
class CounterSamples {
 public:
  CounterSamples(Ns period_ns, bool kernel_samples);

  /// Empties the kernel's buffers, which hold a tenth of a second or more. Any one thread may call.
  void drain();

  /// Finds the library behind each sample, and adds these samples of compiled code to `samples`.
  void finish(Samples& samples);

  std::int64_t lost() const { return lost_; }

 private:
  struct Raw {
    Ns time_ns = 0;
    collect::Registers registers{};  // all 0: somewhere in the kernel
    std::vector<std::uint64_t> stack{};
  };

  static Raw parse(std::span<const std::uint64_t> body);
  void add_missed(const std::vector<Ns>& instants);

  Ns period_ns_;
  std::optional<PerfRing> ticks_;
  std::optional<PerfRing> faults_;  // only where the kernel's own samples are refused
  MissedTicks missed_;
  std::deque<Raw> recent_faults_;
  Thinned<Raw> raw_{most_samples};
  std::int64_t lost_ = 0;
};

}  // namespace stepbench::sampler
