#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "stepbench/ledger/attribution/meanings.hpp"

namespace stepbench::attribution {

/// The instants from which phases follow, where no range names them.
class Landmarks {
 public:
  Landmarks(const Trace& trace, const std::vector<Meaning>& meanings);

  /// Whether calls of layers were recorded, and whether ops have name scopes.
  bool has_layer_calls() const { return has_layer_calls_; }
  bool has_scopes() const { return has_scopes_; }

  /// The link from the forward op that this backward op undoes; null if there is none.
  const Link* cause_of(const Event& backward) const;
  bool has_backward(const Event& forward) const;
  /// Whether the time lies after a layer's call, and before the backward pass that comes next.
  bool after_last_layer(Ns time) const;
  /// An optimizer may run the forward and backward passes itself, as Lightning's do.
  bool in_closure(Ns time) const;
  /// Prefill or decode, for a time before the last token of that step.
  std::optional<StepPhase> token_phase(const Step& step, Ns time) const;
  std::vector<Ns> tokens_on(TrackId track) const;

 private:
  using OnTrack = std::pair<TrackId, Ns>;

  std::vector<OnTrack> forward_ops_;
  std::vector<const Link*> by_backward_op_;
  std::vector<Ns> layer_starts_;
  std::vector<std::pair<Ns, Ns>> backward_ops_;
  std::vector<std::pair<Ns, Ns>> closures_;
  std::vector<OnTrack> tokens_;
  bool has_layer_calls_ = false;
  bool has_scopes_ = false;
};

}  // namespace stepbench::attribution
