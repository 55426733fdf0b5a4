#include "stepbench/ledger/attribution/landmarks.hpp"

#include <algorithm>

namespace stepbench::attribution {
namespace {

using Interval = std::pair<Ns, Ns>;

std::pair<TrackId, Ns> end_of(const Link* link) { return {link->to_track, link->to_ns}; }

}  // namespace

Landmarks::Landmarks(const Trace& trace, const std::vector<Meaning>& meanings) {
  for (const Link& link : trace.links) {
    if (link.kind != LinkKind::backward) continue;
    forward_ops_.emplace_back(link.from_track, link.from_ns);
    by_backward_op_.push_back(&link);
  }
  std::vector<Interval> optimizers;
  for (const Event& event : trace.events) {
    const Meaning& meaning = meanings[event.name];
    if (meaning.kind == Meaning::Kind::layer || meaning.kind == Meaning::Kind::module)
      layer_starts_.push_back(event.start_ns);
    if (meaning.kind == Meaning::Kind::token) tokens_.emplace_back(event.track, event.start_ns);
    if (meaning.phase == StepPhase::backward)
      backward_ops_.emplace_back(event.start_ns, event.end_ns);
    if (meaning.phase == StepPhase::optimizer)
      optimizers.emplace_back(event.start_ns, event.end_ns);
    const OpDetail* detail = trace.detail_of(event);
    has_scopes_ |=
        meaning.scoped || (detail != nullptr && detail->scope && event.category != Category::group);
  }
  has_layer_calls_ = !layer_starts_.empty();
  std::ranges::sort(forward_ops_);
  std::ranges::sort(by_backward_op_, {}, end_of);
  std::ranges::sort(layer_starts_);
  std::ranges::sort(backward_ops_);
  std::ranges::sort(tokens_);
  for (const auto& [start, end] : optimizers) {
    const auto after = std::ranges::lower_bound(backward_ops_, end, {}, &Interval::first);
    if (after != backward_ops_.begin() && after[-1].first > start)
      closures_.emplace_back(start, after[-1].second);
  }
  std::ranges::sort(closures_);
}

const Link* Landmarks::cause_of(const Event& backward) const {
  const auto link = std::ranges::lower_bound(
      by_backward_op_, OnTrack{backward.track, backward.start_ns}, {}, end_of);
  return link != by_backward_op_.end() && end_of(*link) < OnTrack{backward.track, backward.end_ns}
             ? *link
             : nullptr;
}

bool Landmarks::has_backward(const Event& forward) const {
  const auto op = std::ranges::lower_bound(forward_ops_, OnTrack{forward.track, forward.start_ns});
  return op != forward_ops_.end() && *op < OnTrack{forward.track, forward.end_ns};
}

bool Landmarks::after_last_layer(Ns time) const {
  const auto layer = std::ranges::upper_bound(layer_starts_, time);
  const auto backward = std::ranges::upper_bound(backward_ops_, time, {}, &Interval::first);
  if (layer == layer_starts_.begin() || backward == backward_ops_.end()) return false;
  return (layer == layer_starts_.end() || backward->first < *layer) &&
         (backward == backward_ops_.begin() || backward[-1].first < layer[-1]);
}

bool Landmarks::in_closure(Ns time) const {
  const auto next = std::ranges::upper_bound(closures_, time, {}, &Interval::first);
  return next != closures_.begin() && time < next[-1].second;
}

std::optional<StepPhase> Landmarks::token_phase(const Step& step, Ns time) const {
  const auto next = std::ranges::upper_bound(tokens_, OnTrack{step.track, time});
  if (next == tokens_.end() || *next > OnTrack{step.track, step.end_ns}) return std::nullopt;
  const bool first = next == tokens_.begin() || next[-1] < OnTrack{step.track, step.start_ns};
  return first ? StepPhase::prefill : StepPhase::decode;
}

std::vector<Ns> Landmarks::tokens_on(TrackId track) const {
  std::vector<Ns> times;
  for (const auto& [on, time] : std::ranges::equal_range(tokens_, track, {}, &OnTrack::first))
    times.push_back(time);
  return times;
}

}  // namespace stepbench::attribution
