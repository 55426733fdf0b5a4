#pragma once

#include <cstddef>

#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// What a tracer adds for each of its events. Their `tracer` and `names` are not set.
struct TracerCosts {
  EventCost op{};
  EventCost other{};  ///< a framework's own call, a wait or an annotation
};

/// Times the programs with and without the tracer, and divides the difference among their events.
/// It takes 50 ms for each program, and the tracer's start and stop. It starts again, at most
/// twice, if the machine's speed changed meanwhile. All is 0 if it records no events.
TracerCosts calibrate(const Calibration& calibration, Ns (*clock)() = now_ns);

/// Adds to `trace.costs` that the events from position `first` on are this tracer's.
void add_costs(Trace& trace, std::size_t first, std::string_view tracer, const TracerCosts& costs);

}  // namespace stepbench
