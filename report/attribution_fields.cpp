#include <fmt/format.h>

#include <algorithm>

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

using Phrases = std::vector<std::string>;

Phrases token_phrases(const TokenTimes& times) {
  Phrases phrases{"median " + format_duration(times.median_ns),
                  "mean " + format_duration(times.mean_ns)};
  if (times.p90_ns) phrases.push_back("p90 " + format_duration(*times.p90_ns));
  if (times.p99_ns) phrases.push_back("p99 " + format_duration(*times.p99_ns));
  return phrases;
}

Phrases phase_phrases(const Result& result) {
  Phrases phrases;
  for (const NamedTime& phase : result.phases) {
    phrases.push_back(fmt::format("{} {} ({:.0f}%)", phase.name, format_duration(phase.ns),
                                  100 * phase.ns / total_ns(result.breakdown_ns)));
  }
  return phrases;
}

Phrases sync_phrases(const Result& result) {
  std::vector<SourceLine> lines = result.lines;
  std::erase_if(lines, [](const SourceLine& line) { return line.sync.empty(); });
  std::ranges::stable_sort(lines, std::greater{}, &SourceLine::sync_ns);
  lines.resize(std::min<std::size_t>(lines.size(), 4));
  Phrases phrases;
  for (const SourceLine& line : lines)
    phrases.push_back(fmt::format("{} at {}, {}", line.sync, ending_of(place_of(line), '/'),
                                  format_duration(line.sync_ns)));
  return phrases;
}

Phrases family_phrases(const Result& result) {
  Phrases phrases;
  for (const NamedTime& family :
       result.kernels ? result.kernels->families : std::vector<NamedTime>{})
    phrases.push_back(family.name + " " + format_duration(family.ns));
  return phrases;
}

std::string rate_text(double flops_per_second) {
  return flops_per_second >= 1e12 ? format_number(flops_per_second / 1e12) + " TFLOP/s"
                                  : format_number(flops_per_second / 1e9) + " GFLOP/s";
}

Phrases compute_phrases(const Result& result) {
  if (!result.compute) return {};
  const Compute& compute = *result.compute;
  Phrases missing;
  for (const UncountedOp& op : compute.uncounted) {
    if (op.may_multiply && !compute.complete && missing.size() < 3)
      missing.push_back(
          fmt::format("not counted: {}, {}", ending_of(op.name, '/'), format_duration(op.ns)));
  }
  if (!compute.flops) return missing;
  const bool compiled = std::ranges::any_of(
      result.layers, [](const Layer& layer) { return layer.type.starts_with("compiled"); });
  const char* at_least = compute.complete && !compiled ? "" : "at least ";
  Phrases phrases{fmt::format("{}{} GFLOP a step", at_least, format_number(*compute.flops / 1e9))};
  if (compute.flops_per_second) phrases.push_back(rate_text(*compute.flops_per_second));
  if (compute.mfu)
    phrases.push_back(fmt::format("MFU {}{}", at_least, format_percent(*compute.mfu)));
  if (!compute.bound.empty()) phrases.push_back(fmt::format("mostly {}-bound", compute.bound));
  for (const PeakRate& peak : compute.peaks) {
    phrases.push_back(peak.flops_per_second
                          ? fmt::format("{} peak {} ({})", peak.type,
                                        rate_text(*peak.flops_per_second), compute.peaks_from)
                          : fmt::format("no {} peak is known: give --peak-tflops", peak.type));
  }
  phrases.insert(phrases.end(), missing.begin(), missing.end());
  return phrases;
}

Phrases memory_phrases(const Result& result) {
  if (!result.memory) return {};
  const MemoryPeak& memory = *result.memory;
  Phrases phrases{fmt::format("peak {} of {}", format_bytes(static_cast<double>(memory.peak_bytes)),
                              memory.of)};
  if (memory.phase.empty()) return phrases;
  phrases.push_back(format_bytes(static_cast<double>(memory.start_bytes)) + " at the step's start");
  const std::string phase = memory.phase == "rest" ? "outside the phases" : "in " + memory.phase;
  phrases.push_back(
      memory.layer.value_or("").empty() ? phase : fmt::format("{}, in {}", phase, *memory.layer));
  return phrases;
}

}  // namespace

std::vector<TextField> timing_fields(const Result& result) {
  std::vector<TextField> fields = device_fields(result);
  if (const auto& tokens = result.tokens) {
    fields.push_back({"tokens",
                      {format_number(tokens->per_second) + " a second",
                       format_number(tokens->per_step) + " a step"}});
    if (tokens->goodput)
      fields.back().phrases.push_back("goodput " + format_number(*tokens->goodput) + " queries/s");
    fields.push_back({"first token", token_phrases(tokens->ttft)});
    if (tokens->itl) fields.push_back({"token gaps", token_phrases(*tokens->itl)});
  }
  if (const auto& update = result.update)
    fields.push_back({"update",
                      {fmt::format("{} for the {} steps of one optimizer step",
                                   format_duration(update->ns), update->steps)}});
  if (!result.asides.empty()) fields.push_back({"apart"});
  for (const Aside& aside : result.asides) {
    fields.back().phrases.push_back(
        fmt::format("{} {} × {}", aside.name, aside.count,
                    format_duration(aside.total_ns / static_cast<double>(aside.count))));
  }
  return fields;
}

std::vector<TextField> attribution_fields(const Result& result) {
  std::vector<TextField> fields{
      {"phases", phase_phrases(result)},   {"syncs", sync_phrases(result)},
      {"kernels", family_phrases(result)}, {"compute", compute_phrases(result)},
      {"memory", memory_phrases(result)},  {"for more", result.hints}};
  std::erase_if(fields, [](const TextField& field) { return field.phrases.empty(); });
  return fields;
}

}  // namespace stepbench
