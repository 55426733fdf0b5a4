#pragma once

#include <cstddef>

#include "stepbench/tracers/os/page_faults.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// What a calibration measures with. Tests give it fakes.
struct Meters {
  Ns (*clock)() = now_ns;
  std::int64_t (*page_faults)() = thread_page_faults;
  double (*page_fault_ns)() = measure_page_fault_ns;
};

/// Times the programs with and without the tracer, and divides the difference among their events.
/// It takes 50 ms for each program, and the tracer's start and stop. It starts again, at most
/// twice, if the machine's speed changed meanwhile. All is 0 if it records no events.
/// Page faults are left out: whether a tracer's records need new pages depends on the heap.
TracerCosts calibrate(const Calibration& calibration, const Meters& meters = {});

/// The same for a tracer of a device, and programs that launch tiny kernels. What the costs
/// `on_host` do not explain is divided among this thread's launches.
EventCost calibrate_launches(const Calibration& calibration, const TracerCosts& on_host,
                             const Meters& meters = {});

/// Adds to `trace.costs` that the events from position `first` on are this tracer's.
void add_costs(Trace& trace, std::size_t first, std::string_view tracer, const TracerCosts& costs);

/// Once all costs are in: shares the page faults that the traced steps had beyond the measured ones
/// among the calibrated events, as far as their records can explain them.
void add_fault_costs(Trace& trace, const Meters& meters = {});

}  // namespace stepbench
