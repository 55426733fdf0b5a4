#include "stepbench/stats/statistic.hpp"

#include "stepbench/support/units.hpp"

namespace stepbench::stats {

std::optional<Statistic> statistic_named(std::string_view name) {
  if (name == "mean") return Statistic{};
  if (name == "median") return Statistic{0.5};
  if (!name.starts_with('p')) return std::nullopt;
  const double percent = to_number(name.substr(1)).value_or(0);
  return percent > 0 && percent < 100 ? std::optional{Statistic{percent / 100}} : std::nullopt;
}

}  // namespace stepbench::stats
