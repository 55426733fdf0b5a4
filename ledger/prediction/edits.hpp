#pragma once

// What each edit of a change does to the program. Each throws Refused if the trace lacks what it
// needs.

#include "stepbench/ledger/prediction/change.hpp"
#include "stepbench/ledger/prediction/model.hpp"

namespace stepbench::prediction {

/// A variant that is being edited, with the words for what was done to it.
struct Draft : Variant {
  const Model& model;
  /// Which value of the assumed figures to use.
  double rules::Assumed::* level = &rules::Assumed::usual;
  bool assumes_figures = false;
  bool sampled = false;
  bool may_gain_nothing = false;
  std::vector<std::string> subjects{};
  std::vector<std::string> assumptions{};

  const Program& program() const { return model.program(); }

  double assume(const rules::Assumed& figure) {
    assumes_figures = true;
    return figure.*level;
  }
};

/// `remove`, `speed` and `save`.
void shorten(const Edit& edit, Draft& draft);
void even_out_ranks(Draft& draft);

void cache_input(Draft& draft);
void prefetch_input(Draft& draft);
void set_workers(std::int64_t workers, Draft& draft);

void drop_syncs(Draft& draft);
void capture_graphs(Draft& draft);
void pin_memory(Draft& draft);

}  // namespace stepbench::prediction
