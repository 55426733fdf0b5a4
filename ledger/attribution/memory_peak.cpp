#include <cmath>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

struct Peak {
  double bytes = 0;
  double start_bytes = 0;
  Ns time_ns = 0;
};

// A counter holds its value until its next sample, so a step may have no sample of its own.
std::optional<Peak> peak_of(const Places& places, std::string_view counter) {
  const Trace& trace = places.trace();
  std::optional<Peak> peak;
  std::optional<double> level;
  const Step* current = nullptr;
  double start_bytes = 0;
  for (const CounterSample& sample : trace.counters) {
    if (sample.time_ns > places.steps().back().end_ns || trace.names[sample.name] != counter)
      continue;
    const Step* step = step_at(places.steps(), sample.time_ns);
    if (std::exchange(current, step) != step) start_bytes = level.value_or(sample.value);
    level = sample.value;
    if (step != nullptr && (!peak || sample.value > peak->bytes))
      peak = {sample.value, start_bytes, sample.time_ns};
  }
  return peak || !level ? peak : Peak{*level, *level, 0};
}

// On a GPU, the backward pass has a thread of its own.
PlaceId place_at(const Places& places, Ns time) {
  PlaceId found = 0;
  for (TrackId id = 0; id < places.trace().tracks.size(); ++id) {
    if (places.trace().tracks[id].role == TrackRole::device) continue;
    const PlaceId place = places.place_of(places.timeline(id).at(time).event);
    const auto detail = [&](PlaceId one) {
      return std::pair{places[one].layer != no_layer, places[one].phase != StepPhase::rest};
    };
    if (detail(place) > detail(found)) found = place;
  }
  return found;
}

}  // namespace

void add_memory(const Split& split, Result& result) {
  using namespace conventions;
  const Places& places = split.places;
  for (const std::string_view counter :
       {device_tensor_bytes, new_device_tensor_bytes, new_device_bytes, host_tensor_bytes,
        new_host_tensor_bytes, resident_bytes}) {
    const std::optional<Peak> peak = peak_of(places, counter);
    if (!peak || !(peak->bytes > 0 && peak->bytes < 1e18)) continue;
    const bool resident = counter == resident_bytes;
    MemoryPeak& memory = result.memory.emplace(MemoryPeak{
        std::llround(peak->bytes), std::llround(std::max(peak->start_bytes, 0.0)),
        resident ? "resident memory" : std::string{counter.substr(counter.find(" in ") + 4)}});
    // The allocator keeps pages that it got, so a small rise in them says nothing about the step.
    if (peak->bytes <= peak->start_bytes * (resident ? 1.05 : 1)) return;
    const PlaceId place = place_at(places, peak->time_ns);
    memory.phase = name_of(places.phase_at(place, peak->time_ns));
    if (places[place].layer != no_layer && !result.layers.empty())
      memory.layer = places.layers()[places[place].layer].path;
    return;
  }
}

}  // namespace stepbench::attribution
