#pragma once

#include <memory>
#include <span>

#include "stepbench/ledger/prediction/pipeline.hpp"

namespace stepbench::prediction {

/// A run with its trace, or one rank of a job with what `excerpt_of` left of its trace.
struct Recording {
  const Result* result = nullptr;
  const Trace* trace = nullptr;
};

/// The program in one form: as it was, or after some edits.
struct Variant {
  Timings timings{};
  std::vector<Pipeline> pipelines{};  ///< by rank
};

struct Period {
  double step_ns = 0;
  Fed::Limit limit = Fed::Limit::step;
  Path path{};
};

/// The few steps of a rank's trace that a model of its job needs. Null if it can have none.
std::shared_ptr<const Trace> excerpt_of(const Result& result, const Trace& trace);

/// A recorded step as a program that has passed the checks of its replay.
class Model {
 public:
  /// `shown` is the result that the predictions are for. The results must outlive the model.
  /// Throws Refused, also if one step has more than `most_events`.
  Model(const Result& shown, std::span<const Recording> ranks, const Circumstances& given,
        std::size_t most_events);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model() = default;

  const Result& result() const { return shown_; }
  const Program& program() const { return program_; }
  const Variant& unchanged() const { return unchanged_; }
  double baseline_ns() const { return baseline_ns_; }
  double replay_error() const { return replay_error_; }

  /// Why nothing may be predicted although the replay ran; empty if it may.
  const std::string& failure() const { return failure_; }

  /// What every prediction takes for granted.
  const std::vector<std::string>& assumptions() const { return assumptions_; }

  /// Whether it takes part in collectives with ranks that are not replayed.
  bool lacks_ranks() const;

  /// What the user's own timing adds to the trace's step. No change shortens it.
  double outside_ns() const { return outside_ns_; }

  /// A copy of `unchanged()`. Give it back when it is done with: most of the time of a prediction
  /// would otherwise go to fresh memory for its timings.
  Variant lend() const;
  void take_back(Variant variant) const { spare_ = std::move(variant); }

  bool has_device() const;
  Period period_of(const Variant& variant, bool with_path = false) const;

 private:
  void add_ranks(std::span<const Recording> ranks, std::size_t most_events,
                 std::vector<Trace>& windows);
  bool take_out_known_costs();  // returns whether there were any
  void take_out_tracers(std::span<const Recording> ranks);
  void note_assumptions();

  const Result& shown_;
  Program program_;
  std::optional<Laps> laps_;
  Variant unchanged_;
  mutable Variant spare_;
  double scale_ = 1;  // from the replay's time to the measured steps'
  double outside_ns_ = 0;
  double baseline_ns_ = 0;
  double replay_error_ = 0;
  std::string failure_;
  std::vector<std::string> assumptions_;
};

}  // namespace stepbench::prediction
