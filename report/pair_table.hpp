#pragma once

#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

// The table of a comparison of many benchmarks, shared by the terminal, HTML and Markdown.
namespace stepbench {

/// A pair, or a benchmark that one side lacks.
struct PairRow {
  std::string name{};
  std::string before{};
  std::string after{};
  std::string statistic{};
  std::string ratio{};
  std::string interval{};
  std::string verdict{};  ///< in a few words
  std::string reason{};   ///< why there is no verdict, where that takes more
  bool alarming = false;  ///< slower, or failed
};

/// Every pair in the order of `comparisons`, and then those missing on one side. Empty unless the
/// result compares the sides of a suite, or saved sides with more than one row.
std::vector<PairRow> pair_table(const Result& result);

/// Whether a row of that table is followed by the parts of its step that changed.
bool has_changes_to_show(const Result& result, const Comparison& comparison);

/// Says how to read the table's intervals.
std::string pair_table_caption(const Result& result);

/// An arm's time by the comparison's statistic, or "failed".
std::string time_text(const Result& arm, const Comparison& comparison);

}  // namespace stepbench
