#include "stepbench/ledger/attribution/line_finder.hpp"

#include "stepbench/trace/samples.hpp"

namespace stepbench::attribution {
namespace {

double hits_in(const LineFinder::Weights& lines) {
  double hits = 0;
  for (const auto& [line, count] : lines) hits += count;
  return hits;
}

template <class Map>
void turn_into_shares(Map& strata) {
  for (auto& [key, lines] : strata) {
    const double hits = hits_in(lines);
    for (auto& [line, count] : lines) count /= hits;
  }
}

}  // namespace

LineFinder::LineFinder(Places& places) : places_{places} {
  const Trace& trace = places.trace();
  if (!trace.samples) return;
  std::unordered_map<std::uint32_t, StepPhase> phases;
  for (const Samples::Stack& sample : trace.samples->stacks) {
    const Step* step = step_at(places.steps(), sample.time_ns);
    if (step == nullptr || trace.tracks[step->track].id != trace.samples->thread_id) continue;
    const Timeline::Stretch& stretch = places.timeline(step->track).at(sample.time_ns);
    const Place& place = places[places.place_of(stretch.event)];
    const LineId line =
        sample.line == empty_stack
            ? no_line
            : places.line_of(trace.stacks.frame(trace.stacks.frames_of(sample.line).front()));
    ++by_spot_[stretch.spot][line];
    ++by_layer_[{place.layer, place.phase}][line];
    ++by_phase_[place.phase][line];
    phases[stretch.spot] = place.phase;
  }
  // The spots that no sample hit resemble those that just one did (Good, 1953).
  for (const auto& [spot, lines] : by_spot_) {
    if (hits_in(lines) == 1) ++rare_by_phase_[phases[spot]][lines.begin()->first];
  }
  turn_into_shares(by_spot_);
  turn_into_shares(by_layer_);
  turn_into_shares(by_phase_);
  turn_into_shares(rare_by_phase_);
}

const LineFinder::Weights& LineFinder::lines_of(const ShareKey& share) const {
  const Place& place = places_[share.place];
  const auto only = [&](LineId line) -> const Weights& { return single_ = {{line, 1}}; };
  if (place.line != no_line) return only(place.line);
  if (const auto hit = by_spot_.find(share.spot); hit != by_spot_.end()) return hit->second;
  // The gaps of a backward pass have that phase in their share, but not in their place.
  const StepPhase phase = share.phase == StepPhase::backward ? share.phase : place.phase;
  const auto layer = by_layer_.find({place.layer, phase});
  const bool has_layer = place.layer > root_layer && layer != by_layer_.end();
  if (has_layer && layer->second.size() == 1) return layer->second;
  const auto whole = by_phase_.find(phase);
  if (phase == StepPhase::backward && whole != by_phase_.end()) return whole->second;
  // A long kernel may come from a launch that was too short to be hit, so a guess could be far off.
  const auto rare = rare_by_phase_.find(phase);
  return share.on_device || rare == rare_by_phase_.end() ? only(no_line) : rare->second;
}

}  // namespace stepbench::attribution
