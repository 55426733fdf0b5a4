#pragma once

#include <string>

#include "stepbench/result/comparison.hpp"

// The wording of a comparison, shared by the terminal, HTML and Markdown reports.
namespace stepbench {

/// "slower by 1.2%", "faster, 1.71× as fast", "same, within 1%", "inconclusive".
std::string verdict_text(const Comparison& comparison);
/// "95% interval 1.008 to 1.016".
std::string interval_text(const Comparison& comparison);
std::string design_text(const Comparison& comparison);
std::string signed_duration(double ns);

}  // namespace stepbench
