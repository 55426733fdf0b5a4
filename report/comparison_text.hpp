#pragma once

#include <string>

#include "stepbench/result/checks.hpp"

// The wording of a comparison, shared by the terminal, HTML and Markdown reports.
namespace stepbench {

/// "slower by 1.2%", "faster, 1.71× as fast", "same, within 1%", "inconclusive", "failed".
std::string verdict_text(const Comparison& comparison);
/// "95% interval 1.008 to 1.016", or why there is none.
std::string interval_text(const Comparison& comparison);
inline bool shows_change(const Comparison& comparison) {
  return comparison.verdict == "slower" || comparison.verdict == "faster";
}
/// A benchmark's verdict in a sentence or two, with what changed most in one that is slower.
std::string check_text(const Result& result, const BenchmarkCheck& check);
std::string design_text(const Comparison& comparison);
/// "1.012", or "-" where a side failed.
std::string ratio_text(double ratio);
std::string signed_duration(double ns);

}  // namespace stepbench
