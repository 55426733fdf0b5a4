#include "stepbench/findings/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

namespace stepbench::rules {

bool has_design(const Result& result, std::string_view design) {
  return !result.comparisons.empty() && result.comparisons.front().design == design;
}

bool is_loop_window(const Result& result) { return result.settings.contains("window"); }

bool from_other_profiler(const Result& result) {
  return result.source && result.source->format != "stepbench";
}

bool is_whole_program(const Result& result) {
  return result.kind == "record" && lacks_step_marks(result);
}

bool uses(const Result& result, std::string_view framework) {
  return std::ranges::count(result.frameworks, framework) > 0;
}

bool well_sampled(const Result& result) {
  constexpr std::int64_t fewest_samples = 10;
  return result.sampling && result.sampling->samples >= fewest_samples;
}

bool calls_keras_predict(const Result& result) {
  return result.sampling && !is_loop_window(result) &&
         std::ranges::any_of(result.sampling->functions, [&](const FunctionTime& function) {
           return (function.name == "predict" || function.name.ends_with(".predict")) &&
                  function.file.find("keras/") != std::string::npos &&
                  function.total_ns >= total_ns(result.ledger_ns) / 4;
         });
}

std::string largest_op_in(const Result& result, Category row) {
  // Kernels' names carry their template arguments, and run to thousands of characters.
  constexpr std::size_t longest = 60;
  const std::vector<const Op*> ops = ops_by_step_time(result);
  const auto found = std::ranges::find_if(
      ops, [&](const Op* other) { return other->category == row && !other->background; });
  if (found == ops.end()) return "";
  const Op* op = *found;
  const std::size_t end = op->name.size() <= longest ? longest : op->name.find_first_of("(<");
  return fmt::format(" The largest is '{}'.", op->name.substr(0, end));
}

double op_time_ns(const Result& result, std::string_view prefix) {
  Ns total = 0;
  for (const Op& op : result.ops) total += op.name.starts_with(prefix) ? op.total_ns : 0;
  return per_step(result, static_cast<double>(total));
}

bool gpu_switch_is(const Result& result, const std::string& name, bool value) {
  return result.gpu && result.device && !is_cold_start(result) &&
         text_of(result.parameters, name) == to_text(value);
}

}  // namespace stepbench::rules
