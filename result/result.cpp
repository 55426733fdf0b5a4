#include "stepbench/result/result.hpp"

#include <algorithm>

namespace stepbench {

Result::Result() = default;
Result::Result(Facts facts) : Facts{std::move(facts)} {}
Result::Result(const Result& other) = default;
Result::Result(Result&& other) noexcept = default;
Result& Result::operator=(const Result& other) = default;
Result& Result::operator=(Result&& other) noexcept = default;

Result::~Result() {
  // The program may have its own copy of the destructor of Facts.
  samples_ns = std::vector<double>{};
  warmup.samples_ns = std::vector<double>{};
}

double per_step(const Result& result, double total) {
  const std::int64_t calls = std::ssize(result.steps) * result.calls_per_sample;
  return calls == 0 ? 0 : total / static_cast<double>(calls);
}

bool drifts(const Result& result) { return result.warmup.drift_ns && result.warmup.swing >= 0.05; }

bool lacks_step_marks(const Result& result) {
  return result.source && result.source->steps_from == "whole_trace";
}

std::string gpu_name(const Result& result) {
  if (result.gpu && !result.gpu->devices.empty()) return result.gpu->devices.front().name;
  return result.source ? result.source->device : "";
}

std::int64_t quality_count(const Result& result, const std::string& name) {
  const auto found = result.quality.find(name);
  return found == result.quality.end() ? 0 : found->second;
}

const Finding* find_finding(const Result& result, std::string_view code) {
  const auto found = std::ranges::find(result.findings, code, &Finding::code);
  return found == result.findings.end() ? nullptr : &*found;
}

}  // namespace stepbench
