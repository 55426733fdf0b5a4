#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stepbench/ledger/prediction/feed.hpp"
#include "stepbench/ledger/prediction/laps.hpp"
#include "stepbench/ledger/prediction/rules.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::prediction {

/// What a trace may not say about the machine and the program.
struct Circumstances {
  std::optional<std::int64_t> cpus{};              ///< that one rank may use
  std::optional<std::int64_t> recorded_workers{};  ///< of the DataLoader that was traced
  std::optional<std::int64_t> queue_depth{};       ///< the launches that a stream holds
};

/// One rank's input pipeline. Times are for the input of one step.
struct Pipeline {
  enum class Sort : std::uint8_t { data_loader, tf_data, other };

  struct Stage {
    std::string name{};
    double ns = 0;
    bool cacheable = false;
    bool parallel = true;  ///< more workers would share its work
  };

  Sort sort = Sort::other;
  /// Whether the stages run beside the step. If not, their time is in the step's input tasks, and
  /// the stages give only their proportions.
  bool background = false;
  std::vector<Stage> stages{};
  std::int64_t workers = 1;
  bool workers_known = true;
  double cpu_share = 1;     ///< of the stages' time; the rest is waiting, as for a disk
  double hand_over_ns = 0;  ///< the producer's, beyond its stages
  double batches = 1;       ///< that a step takes
  std::vector<double> pattern{};
  std::optional<double> cpus{};
  double op_threads = 1;

  double work_ns() const;
  rules::Assumed assumed_hand_over_ns() const;
  Supply supply() const;
};

/// The pipeline of a rank that `result` and `window` describe. Where it runs in the background, the
/// step's wait for it is taken out of `timings`, since a wait is not a cost. `step_ns` is the
/// period with that wait.
Pipeline pipeline_of(const Program& program, std::size_t rank, const Result& result,
                     const Trace& window, const Circumstances& given, double step_ns,
                     Timings& timings);

/// The time of one step in a rank's tasks that fetch input.
double fetch_ns(const Program& program, std::size_t rank, const Timings& timings);

/// Multiplies those tasks' times.
void scale_fetch(const Program& program, std::size_t rank, double factor, Timings& timings);

/// The CPU time of one step on a rank's own threads.
double step_cpu_ns(const Program& program, std::size_t rank, const Pipeline& pipeline,
                   const Timings& timings);

}  // namespace stepbench::prediction
