#include <fmt/format.h>

#include <algorithm>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

std::vector<std::string> describe(const GpuDevice& device) {
  std::vector<std::string> phrases{device.name};
  if (const auto& lowest = device.lowest_sm_mhz) {
    std::string clock = std::to_string(*lowest);
    if (device.highest_sm_mhz > lowest) clock += fmt::format(" to {}", *device.highest_sm_mhz);
    if (device.rated_sm_mhz) clock += fmt::format(" of {}", *device.rated_sm_mhz);
    phrases.push_back(clock + " MHz");
  } else {
    phrases.emplace_back("clocks not measured");
  }
  if (const auto& heat = device.highest_temperature_c)
    phrases.push_back(fmt::format("{} °C", *heat));
  if (device.throttled_readings) {
    phrases.push_back(device.throttled_by.empty()
                          ? "not throttled"
                          : "throttled by " + join(device.throttled_by, ", "));
  }
  return phrases;
}

}  // namespace

void gpu_section(Page& page, const Result& result) {
  constexpr std::size_t most_spans = 5;
  if (!result.gpu) return;
  const GpuReport& gpu = *result.gpu;
  if (!gpu.spans.empty()) {
    std::vector<std::vector<Cell>> rows{{{"launched by"}, {"device/step"}, {"work/step"}}};
    for (const LaunchingSpan& span :
         std::span{gpu.spans}.first(std::min(most_spans, gpu.spans.size()))) {
      rows.push_back({{span.name},
                      {format_duration(per_step(result, static_cast<double>(span.device_ns)))},
                      {format_number(per_step(result, static_cast<double>(span.count)))}});
    }
    page.gap();
    page.table({Column::name, Column::figure, Column::figure}, std::move(rows));
  }
  page.gap();
  for (const GpuDevice& device : gpu.devices)
    page.field(fmt::format("GPU {}", device.ordinal), describe(device));
  if (!gpu.not_traced.empty())
    page.paragraph("GPU time not measured: " + gpu.not_traced, Tone::warning);
  if (!gpu.waited)
    page.paragraph("The harness did not wait for the GPU at the end of a step.", Tone::warning);
}

}  // namespace stepbench::terminal
