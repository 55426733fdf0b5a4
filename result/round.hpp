#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/output.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// How one arm takes its turns.
struct ArmPlan {
  std::int64_t calls_per_sample = 1;
  /// Samples that open each turn and do not count, since they warm the caches again. Where there
  /// are any, half of the turns have one more, so that no period can stay in step with the turns.
  std::int64_t lead_in = 0;
  std::int64_t warmup = 2;            ///< calls
  std::vector<PeriodicCost> costs{};  ///< with periods in samples
};
STEPBENCH_FIELDS(ArmPlan) {
  STEPBENCH_FIELD(calls_per_sample, first);
  STEPBENCH_FIELD(lead_in, first);
  STEPBENCH_FIELD(warmup, first);
  STEPBENCH_FIELD(costs, first);
}

/// What the first round of a comparison learns, and the later ones follow.
struct Plan {
  std::int64_t block = 1;  ///< samples that count in one turn; it holds whole periods
  double turn_ns = 0;      ///< about how long one turn of every arm takes
  bool bursty = false;     ///< see `WorkloadTraits::bursty`
  std::vector<ArmPlan> arms{};
  bool runs_ahead = false;  ///< an arm is timed at loop pace
};
STEPBENCH_FIELDS(Plan) {
  STEPBENCH_FIELD(block, first);
  STEPBENCH_FIELD(turn_ns, first);
  STEPBENCH_FIELD(bursty, first);
  STEPBENCH_FIELD(runs_ahead, first);
  STEPBENCH_FIELD(arms, first);
}

/// What a round saw of one arm, beside the samples that count.
struct ArmRecord {
  std::vector<std::vector<double>> lead_ins_ns{};  ///< of each turn
  std::int64_t calls = 0;                          ///< all of them, from the first
  /// The calls from the second on, where they were timed; see `RoundTask::time_warmup`.
  std::vector<double> warmup_ns{};
  std::vector<Output> outputs{};  ///< of the first call and of the last
  /// How far the logarithm of its time over the first arm's was still moving at the end.
  double drift = 0;
  /// The extra time of a very slow sample, where the round ended before it could have come again.
  double open_stall_ns = 0;
  /// How far, as a share, the place of its data in memory may bias its time against the first
  /// arm's. 0 where fresh processes average that out.
  double layout_bias = 0;
  /// Its device time in each further turn, as `Block::on_device` gives it.
  std::vector<double> device_ns{};
};
STEPBENCH_FIELDS(ArmRecord) {
  STEPBENCH_FIELD(lead_ins_ns, first);
  STEPBENCH_FIELD(calls, first);
  STEPBENCH_FIELD(warmup_ns, first);
  STEPBENCH_FIELD(outputs, first);
  STEPBENCH_FIELD(drift, first);
  STEPBENCH_FIELD(open_stall_ns, first);
  STEPBENCH_FIELD(layout_bias, first);
  STEPBENCH_FIELD(device_ns, first);
}

/// The arms of a comparison, set up once and measured in turns.
struct Round : Outcome {
  std::vector<Result> arms{};  ///< their samples pair up by position
  std::vector<ArmRecord> records{};
  Plan plan{};
  Ns explaining_ns = 0;  ///< spent on traced passes, after the turns
};
STEPBENCH_FIELDS(Round) {
  STEPBENCH_FIELD(complete, first);
  STEPBENCH_FIELD(stop_reason, first);
  STEPBENCH_FIELD(error, first);
  STEPBENCH_FIELD(arms, first);
  STEPBENCH_FIELD(records, first);
  STEPBENCH_FIELD(plan, first);
  STEPBENCH_FIELD(explaining_ns, first);
}

/// The rounds of a paired comparison.
struct Rounds {
  std::vector<Round> rounds{};
  std::vector<std::string> names{};    ///< of the arms
  std::string statistic = "auto";      ///< or one that `stats::statistic_named` knows
  bool fresh_processes = false;        ///< each round had processes of its own
  std::optional<double> other_load{};  ///< see Machine
  std::int64_t other_comparisons = 0;  ///< whose intervals must hold together with these
};

/// How long a round lasts, and what it is for.
struct RoundTask {
  Ns duration_ns = 0;  ///< of warming up and measuring together
  /// Without a plan, the round makes one from its first `survey_ns`. It goes on for up to
  /// `longest_survey_ns` if an arm has not settled, or may have a period that is not yet known.
  std::optional<Plan> plan{};
  Ns survey_ns = 0;
  Ns longest_survey_ns = 0;
  /// The round goes on to this many turns, and samples of each arm, if that takes at most
  /// `spare_ns`.
  std::int64_t wanted_turns = 1;
  std::int64_t wanted_samples = 0;
  Ns spare_ns = 0;
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; automatic if empty
  bool single_calls = false;             ///< calls must not be batched
  /// Times the plan's warm-up, in blocks of 1, 2, 4 and so on, as a round without a plan does.
  bool time_warmup = false;
  bool check_outputs = false;
  bool explain = false;      ///< the arms get their traced passes
  bool one_process = false;  ///< no other round will follow
  std::int64_t seed = 0;
};
STEPBENCH_FIELDS(RoundTask) {
  STEPBENCH_FIELD(duration_ns, first);
  STEPBENCH_FIELD(plan, first);
  STEPBENCH_FIELD(survey_ns, first);
  STEPBENCH_FIELD(longest_survey_ns, first);
  STEPBENCH_FIELD(wanted_turns, first);
  STEPBENCH_FIELD(wanted_samples, first);
  STEPBENCH_FIELD(spare_ns, first);
  STEPBENCH_FIELD(warmup, first);
  STEPBENCH_FIELD(single_calls, first);
  STEPBENCH_FIELD(time_warmup, first);
  STEPBENCH_FIELD(check_outputs, first);
  STEPBENCH_FIELD(explain, first);
  STEPBENCH_FIELD(one_process, first);
  STEPBENCH_FIELD(seed, first);
}

/// What one untimed call shows of an arm.
struct Probe {
  Output output{};
  bool resets = false;        ///< it has a `reset` hook, so its calls cannot be batched
  bool runs_ahead = false;    ///< it is timed at loop pace
  bool times_device = false;  ///< it takes `Block::on_device`
};
STEPBENCH_FIELDS(Probe) {
  STEPBENCH_FIELD(output, first);
  STEPBENCH_FIELD(resets, first);
  STEPBENCH_FIELD(runs_ahead, first);
  STEPBENCH_FIELD(times_device, first);
}

}  // namespace stepbench
