#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> memory_leak(const Result& result) {
  if (!result.collected || !result.collected->heap || !result.collected->heap->growing) return {};
  const Collected& collected = *result.collected;
  const double growth = *collected.heap->growth_bytes_per_step;
  std::string message = fmt::format("The heap grows by {} a step, throughout {} steps.",
                                    format_bytes(growth), collected.heap->steps);
  const auto retained = [&](const OpAnalysis& op) {
    return op.memory ? part_of(op.memory->retained_bytes, collected.steps) : 0;
  };
  const auto worst = std::ranges::max_element(collected.ops, {}, retained);
  // Name an op only if what it keeps is near the heap's growth. One that keeps far more is holding
  // a profiler's events, or its latest result.
  if (worst != collected.ops.end() && retained(*worst) > growth / 3 &&
      retained(*worst) < growth * 3) {
    message += fmt::format(" {} allocates {} a step that nothing frees.", worst->name,
                           format_bytes(retained(*worst)));
  }
  return Finding{"memory_leak", message,
                 "Look for a list or a cache that keeps each step's results. If it is bounded, a "
                 "longer --warmup lets it fill first."};
}

}  // namespace stepbench::rules
