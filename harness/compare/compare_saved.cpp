#include "stepbench/harness/compare/compare_saved.hpp"

#include <utility>

#include "stepbench/harness/finish.hpp"

namespace stepbench {

Result compare_saved(std::vector<Result> before, std::vector<Result> after) {
  Measurement whole = new_measurement("compare", "old against new");
  whole.parts = SavedSides{std::move(before), std::move(after)};
  return finish(std::move(whole));
}

}  // namespace stepbench
