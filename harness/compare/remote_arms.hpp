#pragma once

#include <memory>

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/processes/worker_process.hpp"
#include "stepbench/harness/processes/worker_task.hpp"

namespace stepbench {

/// Arms that each live in a process of their own, and so share no module and no global state. A
/// process is stopped between its turns, with any thread that would go on spinning.
///
/// Programs of different releases talk to each other this way, so the messages may gain fields but
/// not lose any.
class RemoteArms final : public Arms {
 public:
  /// `options` go to every worker.
  RemoteArms(const std::vector<WorkloadRequest>& arms, const RunOptions& options,
             std::uint64_t seed);

  std::size_t size() const override { return workers_.size(); }
  bool bursty() const override { return bursty_; }
  std::vector<double> run(std::size_t arm, const Block& block) override;
  Probe probe(std::size_t arm) override;
  std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) override;

 private:
  std::string ask(std::size_t arm, const Message& message);
  std::string ask_for(std::size_t arm, const Block& block, bool probe);

  std::vector<std::unique_ptr<WorkerProcess>> workers_;
  bool bursty_ = false;
  int cpu_;
};

/// The worker's side: answers for its one arm until the channel closes.
void serve_arm(Arms& arm, Channel& channel);

}  // namespace stepbench
