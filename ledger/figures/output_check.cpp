#include "stepbench/ledger/figures/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace stepbench {
namespace {

using OutputParts = std::vector<OutputPart>;
using Difference = std::optional<std::string>;

std::string place_of(const OutputPart& part) { return "the output" + part.name; }

bool is_nothing(const OutputPart& part) { return part.shape == "nothing"; }

double root_mean_square(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::abs(value) < largest_output ? value * value : 0;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

Difference difference_of(const OutputPart& first, const OutputPart& second) {
  const auto shape = [](const OutputPart& part) { return part.shape.empty() ? "1" : part.shape; };
  if (is_nothing(first) != is_nothing(second))
    return is_nothing(first) ? "it returns a value instead of nothing" : "it returns nothing";
  if (first.shape != second.shape || first.values.size() != second.values.size())
    return fmt::format("{} has the shape {} instead of {}", place_of(second), shape(second),
                       shape(first));
  if (first.nans != second.nans)
    return fmt::format("{} has {} NaN values instead of {}", place_of(second), second.nans,
                       first.nans);

  const double tolerance = std::max(first.tolerance, second.tolerance);
  const double scale = root_mean_square(first.values);
  std::optional<std::size_t> worst;
  const auto gap = [&](std::size_t i) { return std::abs(first.values[i] - second.values[i]); };
  for (std::size_t i = 0; i < first.values.size(); ++i) {
    if (gap(i) <= tolerance * (scale + std::abs(first.values[i]))) continue;
    if (!worst || gap(i) > gap(*worst)) worst = i;
  }
  if (!worst) return std::nullopt;
  if (first.shape == "text") return place_of(second) + " is another text";
  if (gap(*worst) >= largest_output / 1e9) return place_of(second) + " is infinite in one arm only";
  if (first.shape.empty())
    return fmt::format("{} is {:.9g} instead of {:.9g}", place_of(second), second.values[0],
                       first.values[0]);
  return fmt::format("{} differs by {:.3g}, where its values are about {:.3g}", place_of(second),
                     gap(*worst), scale);
}

// Parts are matched by name where all names match, and else in order: a tuple may stand for a dict.
Difference difference_of(const OutputParts& first, const OutputParts& second) {
  if (first.size() != second.size())
    return fmt::format("the output holds {} values or arrays instead of {}", second.size(),
                       first.size());
  std::map<std::string, const OutputPart*> by_name;
  for (const OutputPart& part : second) by_name[part.name] = &part;
  const bool named =
      by_name.size() == second.size() && std::ranges::all_of(first, [&](const OutputPart& part) {
        return by_name.contains(part.name);
      });
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (Difference found = difference_of(first[i], named ? *by_name[first[i].name] : second[i]))
      return found;
  }
  return std::nullopt;
}

std::vector<const Output*> outputs_of(const Rounds& all, std::int64_t arm) {
  std::vector<const Output*> outputs;
  for (const Round& round : all.rounds) {
    for (const Output& output : round.records[arm].outputs) outputs.push_back(&output);
  }
  return outputs;
}

const OutputPart* first_with_nan(const std::vector<const Output*>& outputs) {
  for (const Output* output : outputs) {
    const auto found =
        std::ranges::find_if(output->parts, [](const OutputPart& part) { return part.nans > 0; });
    if (found != output->parts.end()) return &*found;
  }
  return nullptr;
}

std::string nan_in(const OutputPart& part) {
  return place_of(part) + (part.shape.empty() ? " is NaN" : " holds NaN");
}

// From one call to another, or from one process to another.
bool differs_from_itself(const std::vector<const Output*>& outputs) {
  return std::ranges::any_of(outputs, [&](const Output* output) {
    return difference_of(outputs.front()->parts, output->parts).has_value();
  });
}

}  // namespace

void check_outputs(const Rounds& all, Comparison& comparison) {
  const auto first = outputs_of(all, comparison.first);
  const auto second = outputs_of(all, comparison.second);
  const auto set = [&](const char* outputs, std::string detail = "") {
    comparison.outputs = outputs;
    comparison.outputs_detail = std::move(detail);
  };
  const OutputPart* first_nan = first_with_nan(first);
  const OutputPart* second_nan = first_with_nan(second);
  if ((first_nan == nullptr) != (second_nan == nullptr)) {
    const bool in_second = second_nan != nullptr;
    return set("nan", fmt::format("{} in {} only", nan_in(in_second ? *second_nan : *first_nan),
                                  all.names[in_second ? comparison.second : comparison.first]));
  }
  // Two calls must show that a step agrees with itself, and in fresh processes two rounds must.
  const std::size_t needed = all.fresh_processes ? 4 : 2;
  const auto comparable = [&](const auto& outputs) {
    return outputs.size() >= needed && !outputs.front()->parts.empty();
  };
  if (comparable(first) && comparable(second)) {
    if (differs_from_itself(first) || differs_from_itself(second)) {
      set("vary");
    } else if (!difference_of(first.front()->input, second.front()->input)) {
      const Difference found = difference_of(first.front()->parts, second.front()->parts);
      if (found) set("differ", *found);
      if (!found && !is_nothing(first.front()->parts.front())) set("equal");
    }
  }
  if (second_nan != nullptr && comparison.outputs != "differ") set("both_nan", nan_in(*second_nan));
}

}  // namespace stepbench
