#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// The confidence for each of several intervals, so that all hold together at 99% (Bonferroni).
double confidence_for(std::size_t comparisons);

/// Completes a comparison that has its arms' positions, ratio and interval, and adds it to
/// `result`. It is slower or faster if the whole interval lies beyond `negligible`, and the same if
/// it lies within 1% of equal.
void add_comparison(Comparison comparison, double negligible, Result& result);

/// Adds a note to a comparison, unless another of its arms has added the same one.
void note_once(const std::string& note, Result& result);

}  // namespace stepbench
