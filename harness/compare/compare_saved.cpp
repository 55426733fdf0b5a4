#include "stepbench/harness/compare/compare_saved.hpp"

#include <utility>

#include "stepbench/harness/finish.hpp"

namespace stepbench {

Result compare_saved(SavedSides sides) {
  Measurement whole = new_measurement("compare", "old against new");
  whole.parts = std::move(sides);
  return finish(std::move(whole));
}

}  // namespace stepbench
