#include "stepbench/ledger/figures/figures.hpp"

#include <type_traits>
#include <utility>
#include <variant>

#include "stepbench/ledger/figures/paired_rounds.hpp"
#include "stepbench/ledger/figures/ranks.hpp"
#include "stepbench/ledger/figures/saved_sides.hpp"
#include "stepbench/ledger/figures/step_figures.hpp"
#include "stepbench/ledger/figures/suite_figures.hpp"
#include "stepbench/result/checks.hpp"
#include "stepbench/result/merge.hpp"

namespace stepbench {
namespace {

Result figures_of_parts(Repeats repeats) { return merge(std::move(repeats.runs)); }

// What the source knows about the whole goes on top of what its parts say.
void add_facts(const Measurement& whole, Result& result) {
  result.kind = whole.kind;
  result.created = whole.created;
  result.version = whole.version;
  result.name = whole.name;
  result.settings.insert(whole.settings.begin(), whole.settings.end());
  result.notes.insert(result.notes.end(), whole.notes.begin(), whole.notes.end());
  result.quality.insert(whole.quality.begin(), whole.quality.end());
  add_inputs(whole, result);
  if (whole.git) result.git = whole.git;
  inherit_incompleteness(whole, result);
  if (whole.limit) apply_gate(*whole.limit, result);
}

}  // namespace

Result figures_of(Measurement measurement) {
  return std::visit(
      [&]<class Parts>(Parts parts) {
        if constexpr (std::is_same_v<Parts, std::monostate>) {
          return figures_of_steps(std::move(measurement));
        } else {
          Result result = figures_of_parts(std::move(parts));
          add_facts(measurement, result);
          return result;
        }
      },
      std::exchange(measurement.parts, {}));
}

}  // namespace stepbench
