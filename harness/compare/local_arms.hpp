#pragma once

#include <memory>

#include <optional>
#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/compare/other_threads.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/cache_evictor.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

class StepTimer;

/// Workloads in this process. Of `options`, the tracing, the cold cache and the clock apply, and
/// `max_time` bounds each traced pass.
class LocalArms final : public Arms {
 public:
  /// Sets the workloads up in an order drawn from `seed`, since the one that allocates first can be
  /// faster for that reason. `parameters` are each one's, for its result.
  LocalArms(std::vector<Workload*> workloads, RunOptions options, std::uint64_t seed,
            std::vector<Settings> parameters = {});
  ~LocalArms() override;

  std::size_t size() const override { return workloads_.size(); }
  bool bursty() const override;
  Ns now() const override { return options_.clock(); }
  std::vector<double> run(std::size_t arm, const Block& block) override;
  Probe probe(std::size_t arm) override;
  std::vector<double> layout_biases(stats::Series step_ns) override;
  std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) override;

 private:
  struct Timing;

  Workload& resume(std::size_t arm);
  double time_on_device(std::size_t arm);
  double bias_of_unknown_memory(std::size_t arm, double step_ns,
                                std::optional<CacheEvictor>& evictor);
  Trace trace_of(std::size_t arm, const Trace& all) const;

  std::vector<Workload*> workloads_;
  RunOptions options_;
  std::vector<Settings> parameters_;
  std::vector<std::size_t> arm_of_step_;
  std::vector<ItemCount> items_;
  OtherThreads other_threads_;
  std::unique_ptr<StepTimer> timer_;
  std::vector<std::unique_ptr<Timing>> timings_;  // of each arm
};

}  // namespace stepbench
