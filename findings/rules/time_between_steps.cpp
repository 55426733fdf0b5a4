#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

std::string seen_between(const BetweenSteps& between) {
  constexpr std::size_t longest_name = 80;
  const auto share = [&](Ns time) {
    return format_percent(static_cast<double>(time) / static_cast<double>(between.total_ns));
  };
  const auto time_in = [&](Category row) { return between.ledger_ns[row].value_or(0); };
  const Category row = std::ranges::max(ledger_rows, {}, time_in);
  std::string text;
  if (row != Category::unattributed && time_in(row) > 0)
    text = fmt::format(" {} of that time is {}.", share(time_in(row)), name_of(row));
  if (!between.ops.empty()) {
    const Op& op = between.ops.front();
    const std::size_t end =
        op.name.size() <= longest_name ? longest_name : op.name.find_first_of("(<");
    text +=
        fmt::format(" The largest part is '{}' ({}).", op.name.substr(0, end), share(op.self_ns));
  }
  return text.empty() ? " The trace does not show what ran then." : text;
}

}  // namespace

std::optional<Finding> time_between_steps(const Result& result) {
  const auto& between = result.between_steps;
  if (!between || between->share < 0.1) return std::nullopt;
  const double each_ns = between->per_step_ns();
  // Marking the steps takes some microseconds by itself.
  if (each_ns < 20e3) return std::nullopt;
  std::string message = fmt::format(
      "{} of the loop's time lies between its steps ({} a step), and is in neither the step time "
      "nor the ledger.",
      format_percent(between->share), format_duration(each_ns));
  if (between->mostly_one_stretch()) {
    message += fmt::format(" Most of it is one stretch of {}.",
                           format_duration(static_cast<double>(between->longest_ns)));
  } else if (result.stats.n > 0) {
    message += fmt::format(" With it, the loop makes {} steps/s.",
                           format_number(1e9 / (result.stats.mean_ns + each_ns)));
  }
  return Finding{"time_between_steps", message + seen_between(*between),
                 is_loop_window(result)
                     ? "That is the time for which the profiler was paused. If every step needs "
                       "this work, such as loading its batch, do not pause for it."
                     : "If every step needs this work, such as loading its batch, mark the whole "
                       "body of the loop as the step.",
                 each_ns};
}

}  // namespace stepbench::rules
