#include "stepbench/trace/analyses.hpp"

#include <algorithm>
#include <vector>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

constexpr std::array<std::string_view, 6> analysis_names{"hotspots", "threading",     "uarch",
                                                         "hpc",      "memory-access", "memory"};

}  // namespace

std::string_view name_of(Analysis analysis) {
  return analysis_names[static_cast<std::size_t>(analysis)];
}

std::string names_of(const Analyses& analyses) {
  std::vector<std::string> names;
  for (const Analysis analysis : analyses) names.emplace_back(name_of(analysis));
  return join(names, ",");
}

Analyses parse_analyses(std::string_view names) {
  Analyses analyses;
  for (std::string name : split(lower_case(names), ',')) {
    std::ranges::replace(name, '_', '-');
    if (name != "all" && std::ranges::count(analysis_names, name) == 0) {
      throw InputError(
          unknown_name("analysis", name, {analysis_names.begin(), analysis_names.end()}));
    }
    for (std::size_t i = 0; i < analysis_names.size(); ++i) {
      if (name == "all" || name == analysis_names[i]) analyses.insert(static_cast<Analysis>(i));
    }
  }
  return analyses;
}

}  // namespace stepbench
