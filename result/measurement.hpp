#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "stepbench/result/items.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/result/round.hpp"
#include "stepbench/stats/precision.hpp"
#include "stepbench/trace/analyses.hpp"

namespace stepbench {

/// One query of a latency run.
struct Query {
  Ns arrival_ns = 0;  ///< as scheduled
  Ns ready_ns = 0;    ///< when it had arrived and a worker was free
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::int64_t index = 0;
  TokenCount tokens{};
};

/// The queries that were served under a load.
struct ServedLoad {
  std::optional<double> rate{};  ///< of arrivals; without one, a query was always waiting
  std::vector<Query> queries{};  ///< that completed, in order of arrival
  Ns elapsed_ns = 0;
  std::int64_t unserved = 0;  ///< how many were still waiting when the run ended
  bool gave_up_on_slo = false;
  ItemCount counted_items{};
  std::optional<Trace> trace{};
};

/// What a latency run gathers beside the samples of one query after another.
struct LatencyRun {
  std::string scenario = "single";
  std::int64_t concurrency = 1;
  std::optional<Slo> slo{};
  std::vector<Slo> token_slos{};
  std::vector<RateTrial> trials{};
  std::optional<ServedLoad> load{};  ///< empty in the single scenario
};

/// Runs of the same work, to be merged.
struct Repeats {
  std::vector<Result> runs{};
};

/// Traces that were read together.
struct Ranks {
  std::vector<Result> results{};
  bool one_job = false;  ///< each has a rank number, and they are in that order
};

/// Results that were measured apart, to be compared.
struct SavedSides {
  std::vector<Result> before{};
  std::vector<Result> after{};
  std::string statistic = "auto";  ///< or a name that `stats::statistic_named` reads
  /// Whether one result on each side must have the same name to be a pair, as several must.
  bool by_name = false;
};

/// What is known of one case of a suite.
struct CaseRecord {
  SuiteCase about{};
  Rounds rounds{};
  /// The old and the new side's run without the other, or its failure. A suite that compares
  /// nothing has only the first.
  std::array<std::optional<Result>, 2> alone{};

  bool met = false;  ///< both sides have begun a round

  bool on_both_sides() const { return met || !rounds.rounds.empty() || (alone[0] && alone[1]); }
  bool failed() const {
    return (alone[0] && !alone[0]->complete) || (alone[1] && !alone[1]->complete);
  }
};

struct SuiteParts {
  std::vector<SuiteSide> sides{};
  std::vector<CaseRecord> cases{};
  /// There is one case. If it can be compared, the result is that of a plain comparison.
  bool as_one_comparison = false;
};

/// Gives this machine's peaks. They depend on each op's threads and size, which only the analysis
/// finds, so they are measured on demand.
struct Peaks {
  double (*gflops)(int threads) = nullptr;
  double (*bytes_per_second)(int threads, std::int64_t bytes) = nullptr;
  double (*page_fault_ns)() = nullptr;  ///< to get a fresh page, touch it and give it back
};

/// How the samples relate to the warm-up.
enum class SampleOrder : std::uint8_t {
  after_warmup,     ///< consecutive steps that follow `warmup`
  from_first_call,  ///< consecutive steps that include the warm-up, which is still to be cut off
  in_turns,         ///< other work ran in between, so they do not show a warm-up
};

/// What a source gathered: facts, and no conclusions. `finish` turns it into a Result.
struct Measurement : Facts {
  SampleOrder order = SampleOrder::after_warmup;
  /// A warm-up or a shift of level that moves the figures by more than this share is not ignored.
  double precision = stats::default_precision;
  std::optional<Items> items{};
  ItemCount counted_items{};  ///< by the measured steps
  Quality quality{};          ///< the source's own counts, beside the trace's

  std::optional<Trace> trace{};
  bool keep_trace = true;  ///< whether the result holds the trace, to save it
  bool predicts = true;    ///< false where the predictions are made later, as for a rank's job
  /// How many measured steps were meant to get a ledger, where the trace has a cap.
  std::optional<std::int64_t> steps_to_trace{};
  std::vector<double> traced_samples_ns{};  ///< the times of a traced pass
  /// Of a few untraced steps after that pass, where it was much slower than the measured steps.
  std::vector<double> samples_after_ns{};
  bool samples_are_traced = false;  ///< no untraced step was timed
  double span_cost_ns = 0;          ///< of recording one span; 0 where unknown
  std::optional<Ns> wall_ns{};      ///< the user's own timing of one step of a trace file
  /// When a loop's profiler was paused, each with the index of the step that it fell in or before.
  std::optional<std::vector<Step>> pauses{};

  Analyses collect{};
  std::optional<HeapUse> heap{};
  Peaks peaks{};
  GivenPeaks given_peaks{};

  std::optional<LatencyRun> latency{};

  /// Results that were finished in other processes, rounds or ranks. They take the place of samples
  /// and a trace. The name, settings, notes, quality and outcome above are added to theirs.
  std::variant<std::monostate, Repeats, Ranks, Rounds, SavedSides, SuiteParts> parts{};
  std::optional<double> limit{};  ///< of a comparison's gate
};

/// An empty measurement, stamped with the time and the version.
Measurement new_measurement(std::string kind, std::string name);

}  // namespace stepbench
