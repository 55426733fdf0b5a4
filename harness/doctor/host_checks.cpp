#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "stepbench/harness/doctor/doctor.hpp"
#include "stepbench/support/clock.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/os/perf_ring.hpp"

namespace stepbench {
namespace {

Check check_clock(const std::filesystem::path& root) {
  constexpr Ns slowest_good_ns = 500;
  const auto folder = root / "sys/devices/system/clocksource/clocksource0";
  const std::string source = read_system_file(folder / "current_clocksource");
  Check check{"clock", Health::ok,
              fmt::format("monotonic{}, {} a reading", source.empty() ? "" : ", from " + source,
                          format_duration(static_cast<double>(clock_cost_ns())))};
  if (clock_cost_ns() > slowest_good_ns || source == "hpet" || source == "acpi_pm" ||
      source == "jiffies") {
    check.health = Health::limited;
    check.summary += ": too slow for short spans";
    check.fix = "Boot with clocksource=tsc if the CPU allows, or time longer steps.";
  }
  return check;
}

Check check_perf_events(const std::filesystem::path& root) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  const PerfRing ring{attributes, 1};
  if (ring.error().empty())
    return {"perf events", Health::ok, "allowed: wait and preempted are exact"};
  const auto paranoia = to_number(read_system_file(root / "proc/sys/kernel/perf_event_paranoid"));
  return {"perf events", Health::limited,
          fmt::format("refused ({}): wait and preempted are estimates", ring.error()),
          paranoia.value_or(0) > 2 ? "Run sysctl kernel.perf_event_paranoid=2 as root."
                                   : "Allow perf_event_open; for Docker, add --cap-add PERFMON."};
}

}  // namespace

std::string_view name_of(Health health) {
  return std::array{"ok", "absent", "limited", "problem"}.at(static_cast<std::size_t>(health));
}

std::vector<Check> check_host(const std::filesystem::path& root) {
  return {check_clock(root), check_perf_events(root)};
}

bool healthy(const std::vector<Check>& checks) {
  return std::ranges::count(checks, Health::problem, &Check::health) == 0;
}

}  // namespace stepbench
