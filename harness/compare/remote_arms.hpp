#pragma once

#include <memory>

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/processes/worker_process.hpp"
#include "stepbench/harness/processes/worker_task.hpp"

namespace stepbench {

/// Starts a worker for each arm, in a random order. `options` go to all of them.
WorkerProcesses start_arms(const std::vector<WorkloadRequest>& arms, const RunOptions& options,
                           std::uint64_t seed);

/// Arms that each live in a process of their own, and so share no module and no global state. A
/// process is stopped between its turns, with any thread that would go on spinning.
///
/// Programs of different releases talk to each other this way, so the messages may gain fields but
/// not lose any.
class RemoteArms final : public Arms {
 public:
  /// Waits until each has made its arm. They must outlive this.
  explicit RemoteArms(const WorkerProcesses& workers);

  std::size_t size() const override { return workers_.size(); }
  bool bursty() const override { return bursty_; }
  std::vector<double> run(std::size_t arm, const Block& block) override;
  Probe probe(std::size_t arm) override;
  std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) override;

 private:
  std::string ask(std::size_t arm, const Message& message);
  std::string ask_for(std::size_t arm, const Block& block, bool probe);

  const WorkerProcesses& workers_;
  bool bursty_ = false;
  int cpu_;
};

/// The worker's side: answers for its one arm, and returns the arm's result. That is empty if the
/// channel closes first. After the first call it makes `warmup` calls that the parent does not see.
Result serve_arm(Arms& arm, Channel& channel, std::int64_t warmup = 0);

}  // namespace stepbench
