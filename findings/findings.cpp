#include "stepbench/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/findings/remedies.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

namespace rules {
#define STEPBENCH_RULE(name) std::optional<Finding> name(const Result& result);
#include "stepbench/findings/rules.def"
#undef STEPBENCH_RULE
}  // namespace rules

namespace {

constexpr std::array all_rules{
#define STEPBENCH_RULE(name) &rules::name,
#include "stepbench/findings/rules.def"
#undef STEPBENCH_RULE
};

// A workload's finding, such as that its work is not waited for, puts the comparison in doubt too.
void add_findings_of_arms(Result& result) {
  for (const Result& arm : result.arms) {
    for (Finding finding : arm.findings) {
      if (finding.origin != "workload" || find_finding(result, finding.code) != nullptr) continue;
      std::vector<std::string> names;
      for (const Result& other : result.arms) {
        if (find_finding(other, finding.code) != nullptr) names.push_back(other.name);
      }
      finding.message = fmt::format("In {}: {}", join(names, " and "), finding.message);
      finding.origin = "rule";
      result.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

void draw_findings(Result& result) {
  const std::vector<Finding> earlier = result.findings;
  std::erase_if(result.findings, [](const Finding& finding) { return finding.origin == "rule"; });
  add_findings_of_arms(result);
  for (const auto rule : all_rules) {
    std::optional<Finding> finding = rule(result);
    if (!finding || find_finding(result, finding->code) != nullptr) continue;
    finding->origin = "rule";
    result.findings.push_back(std::move(*finding));
  }
  for (Finding& finding : result.findings) {
    if (finding.origin == "rule") finding.change = rules::change_for(finding, result);
    const auto before = std::ranges::find(earlier, finding.code, &Finding::code);
    if (before != earlier.end() && !finding.change.empty()) finding.prediction = before->prediction;
    if (!finding.prediction) continue;
    finding.change = finding.prediction->change;
    finding.stake_ns = std::max(finding.prediction->gain_ns, 0.0);
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::stake_ns);
  // This one has no time at stake, but the reader needs it to judge all the others.
  std::ranges::stable_partition(result.findings,
                                [](const Finding& each) { return each.code == "incomplete"; });
}

}  // namespace stepbench
