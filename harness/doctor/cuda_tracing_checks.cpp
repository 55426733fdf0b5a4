#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "stepbench/harness/doctor/doctor.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/cupti/nvml.hpp"

namespace stepbench {
namespace {

constexpr const char* subscriber = "other profilers";
constexpr const char* tracing = "GPU tracing";

// The driver loads this library into every CUDA process; it is how Nsight attaches.
std::optional<Check> injected_profiler(Health health) {
  const char* library = std::getenv("CUDA_INJECTION64_PATH");
  if (library == nullptr || *library == '\0') return std::nullopt;
  return Check{subscriber, health,
               fmt::format("CUDA_INJECTION64_PATH loads {}, which may hold CUPTI", library),
               "Unset CUDA_INJECTION64_PATH, or run outside the profiler that set it."};
}

Check trace_real_work(cuda::CuptiTracer& tracer) {
  constexpr Ns slack_ns = 1'000'000;
  const Ns before = now_ns();
  cuda::exercise_device();
  const Ns after = now_ns();
  Trace trace;
  tracer.stop(trace);
  if (const auto& obstacle = tracer.obstacle())
    return {tracing, Health::problem, obstacle->cause, obstacle->fix};
  const auto fill = std::ranges::find_if(
      trace.events, [](const Event& event) { return event.kind != EventKind::span; });
  if (fill == trace.events.end()) {
    return {tracing, Health::problem, "CUPTI saw our calls, but not the work on the GPU",
            "It may be older than the GPU. Name a newer one with --cupti FILE."};
  }
  if (const Ns off_ns = std::max(before - fill->start_ns, fill->end_ns - after);
      off_ns > slack_ns) {
    return {tracing, Health::problem,
            fmt::format("the GPU's times are {} off the host's",
                        format_duration(static_cast<double>(off_ns))),
            "Upgrade the driver and CUPTI, and check that the host's clock source is stable."};
  }
  return {tracing, Health::ok,
          fmt::format("traced a memset of {} on GPU 0, on our clock",
                      format_duration(static_cast<double>(fill->end_ns - fill->start_ns)))};
}

Check check_clocks(const cuda::Device& device) {
  const cuda::Nvml nvml;
  if (const auto mhz = nvml.read(device.bus_id).sm_mhz) {
    return {"GPU clocks", Health::ok, fmt::format("readable through NVML: {} MHz", *mhz)};
  }
  return {"GPU clocks", Health::limited,
          "not readable, so throttling goes unseen" +
              (nvml.error().empty() ? "" : " (" + nvml.error() + ")"),
          "Install the driver's libnvidia-ml; a container needs the driver capability utility."};
}

}  // namespace

std::vector<Check> check_cuda_tracing(const cuda::Driver& driver,
                                      const std::filesystem::path& cupti) {
  if (driver.obstacle) {
    return {injected_profiler(Health::limited)
                .value_or(Check{subscriber, Health::absent,
                                "no subscriber to CUPTI is possible without a GPU"}),
            {tracing, Health::absent, "not possible: device time will read \"not measured\""}};
  }
  Check others = injected_profiler(Health::limited)
                     .value_or(Check{subscriber, Health::ok, "no other subscriber holds CUPTI"});
  Check traced{tracing, Health::problem};
  cuda::CuptiTracer tracer{{.cap_bytes = 1 << 20, .library = cupti}};
  try {
    tracer.start();
    traced = trace_real_work(tracer);
  } catch (const cuda::Unavailable& error) {
    const auto& [cause, fix, kind] = error.obstacle();
    if (kind == cuda::Obstacle::Kind::cupti_taken) {
      others = {subscriber, Health::problem, cause, others.fix.empty() ? fix : others.fix};
      traced = {tracing, Health::absent, "not tried while CUPTI is taken"};
    } else {
      if (others.health == Health::ok)
        others = {subscriber, Health::absent, "not checked, as CUPTI did not start"};
      traced = {tracing, Health::problem, cause, fix};
    }
  } catch (const Error& error) {
    traced = {tracing, Health::problem, error.what(),
              "See with nvidia-smi whether the GPU is full, or exclusive to another process."};
  }
  return {others, traced, check_clocks(driver.devices.front())};
}

}  // namespace stepbench
