#pragma once

#include <string>
#include <vector>

#include "stepbench/report/attribution_text.hpp"

// The wording of a suite and of a gate, shared by the terminal, HTML and Markdown reports.
namespace stepbench {

/// "The gate failed: 1 of 20 benchmarks is slower by more than 2%: …". Empty without a gate.
std::string gate_text(const Result& result);

/// "1a2b3c4d5e", or "1a2b3c4d5e with uncommitted changes".
std::string git_text(const GitState& git);

struct SuiteTable {
  std::string caption{};
  TextTable table{};
};

/// A row for each run of a suite that compares nothing, and then a table for each grid.
std::vector<SuiteTable> suite_tables(const Result& result);

}  // namespace stepbench
