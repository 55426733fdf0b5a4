#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench::html {

/// One bar of the step-time graph: a step or, in a long run, several in a row.
struct GraphColumn {
  Phase phase = Phase::measured;
  std::int64_t first = 0;  ///< the numbers of its first and last step
  std::int64_t last = 0;
  double mean_ns = 0;
  double slowest_ns = 0;
  std::optional<PerRow<double>> rows_ns{};  ///< means, if each of its steps has a ledger
  const Step* opens = nullptr;              ///< the slowest of its steps that the trace has
};

struct StepGraph {
  std::vector<GraphColumn> columns{};
  std::optional<double> steady_at{};  ///< where the steady state begins, in columns from the left
};

/// The warm-up, the measured steps in at most `most_columns`, and any further steps that were
/// traced.
StepGraph step_graph(const Result& result, std::size_t most_columns = 500);

}  // namespace stepbench::html
