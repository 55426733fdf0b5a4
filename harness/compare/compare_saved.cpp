#include "stepbench/harness/compare/compare_saved.hpp"

#include <utility>

#include "stepbench/harness/finish.hpp"

namespace stepbench {

Result compare_saved(SavedSides sides, std::optional<double> limit) {
  Measurement whole = new_measurement("compare", "old against new");
  for (const auto* side : {&sides.before, &sides.after}) {
    for (const Result& result : *side) add_inputs(result, whole);
  }
  whole.limit = limit;
  whole.parts = std::move(sides);
  return finish(std::move(whole));
}

}  // namespace stepbench
