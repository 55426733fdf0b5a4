#include "stepbench/tracers/collect/counter_events.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <initializer_list>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::collect {
namespace {

// The periods are primes, so that no loop falls in step with them. Each gives up to a few thousand
// ticks a second.
constexpr std::uint64_t often = 2'000'003;
constexpr std::uint64_t sometimes = 400'009;
constexpr std::uint64_t rarely = 20'011;

std::string cpuinfo_value(std::string_view cpuinfo, std::string_view key) {
  for (const std::string& line : split(cpuinfo, '\n')) {
    const auto sides = split(line, ':');
    if (sides.size() == 2 && sides[0] == key) return sides[1];
  }
  return "";
}

// Micro-operations that an Intel core issues in a cycle; 0 for a CPU whose events we do not know.
int intel_issue_width(std::string_view cpuinfo) {
  if (cpuinfo_value(cpuinfo, "vendor_id") != "GenuineIntel" ||
      cpuinfo_value(cpuinfo, "cpu family") != "6") {
    return 0;
  }
  const double model = to_number(cpuinfo_value(cpuinfo, "model")).value_or(0);
  const auto among = [&](std::initializer_list<double> models) {
    return std::ranges::count(models, model) > 0;
  };
  if (among({0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6})) return 4;  // Skylake and its kin
  if (among({0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7})) return 5;  // Ice Lake to Rocket Lake
  return among({0x8f, 0xad, 0xcf}) ? 6 : 0;                         // Sapphire to Granite Rapids
}

void add_pipeline_events(std::vector<CounterEvent>& events, int width) {
  using enum Counter;
  if (width == 0) {
    events.insert(
        events.end(),
        {{front_end_stalls, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, often},
         {back_end_stalls, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, often},
         {scalar_arithmetic},
         {vector_arithmetic}});
    return;
  }
  // Linux has no generic stall events for Intel. These are Intel's own, as umask and event.
  constexpr std::uint64_t idq_uops_not_delivered = 0x019c;
  constexpr std::uint64_t topdown_backend_bound_slots = 0x02a4;
  constexpr std::uint64_t resource_stalls_any = 0x01a2;
  constexpr std::uint64_t fp_arith_scalar = 0x03c7;
  constexpr std::uint64_t fp_arith_packed = 0xfcc7;
  const double slot = 1.0 / width;
  events.insert(
      events.end(),
      {{front_end_stalls, PERF_TYPE_RAW, idq_uops_not_delivered, often, slot},
       width == 4
           ? CounterEvent{back_end_stalls, PERF_TYPE_RAW, resource_stalls_any, often}
           : CounterEvent{back_end_stalls, PERF_TYPE_RAW, topdown_backend_bound_slots, often, slot},
       {scalar_arithmetic, PERF_TYPE_RAW, fp_arith_scalar, often},
       {vector_arithmetic, PERF_TYPE_RAW, fp_arith_packed, often}});
}

}  // namespace

std::vector<CounterEvent> counter_events(const Analyses& analyses, std::string_view cpuinfo) {
  using enum Counter;
  std::vector<CounterEvent> events;
  const bool uarch = analyses.contains(Analysis::uarch);
  const bool memory = analyses.contains(Analysis::memory_access);
  if (uarch) {
    events = {{cycles, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, often},
              {instructions, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, often},
              {branches, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, sometimes},
              {branch_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, rarely}};
    add_pipeline_events(events, intel_issue_width(cpuinfo));
  }
  if (uarch || memory) {
    events.push_back(
        {cache_references, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, rarely});
    events.push_back({cache_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, rarely});
  }
  if (memory) {
    constexpr std::uint64_t node_load_misses = PERF_COUNT_HW_CACHE_NODE |
                                               PERF_COUNT_HW_CACHE_OP_READ << 8 |
                                               PERF_COUNT_HW_CACHE_RESULT_MISS << 16;
    events.push_back({remote_loads, PERF_TYPE_HW_CACHE, node_load_misses, rarely});
    events.push_back({page_faults, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1});
  }
  return events;
}

double tick_weight(double count, double ticks, double counter_ns, double threads_ns) {
  if (ticks == 0 || counter_ns == 0) return 0;
  // The two times are read one after the other, so they never agree exactly.
  const bool multiplexed = counter_ns < 0.98 * threads_ns;
  return count / ticks * (multiplexed ? threads_ns / counter_ns : 1);
}

}  // namespace stepbench::collect
