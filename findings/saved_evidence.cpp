#include "stepbench/findings/saved_evidence.hpp"

#include <fmt/format.h>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::rules {

void for_each_saved_pair(const Result& result,
                         const std::function<void(const Result&, const Result&)>& visit) {
  if (!has_design(result, "saved")) return;
  for (const Comparison& pair : result.comparisons) {
    visit(result.arms.at(pair.first), result.arms.at(pair.second));
  }
}

std::string own_name(const Result& arm) {
  static_assert(old_side_suffix.size() == new_side_suffix.size());
  return arm.name.substr(0, arm.name.size() - old_side_suffix.size());
}

void add_differences(const Settings& before, const Settings& after,
                     std::set<std::string>& differences) {
  for (const auto& [name, value] : before) {
    const std::string then = to_text(value);
    const std::string now = text_of(after, name);
    const bool unknown = then.empty() || now.empty();
    if (then != now && (!unknown || name == "data")) {
      differences.insert(fmt::format("{} was '{}' and is '{}'", name, then, now));
    }
  }
}

std::optional<Finding> caveat(const Result& result, const char* code, std::string_view what,
                              const std::set<std::string>& items, const char* remedy) {
  if (items.empty()) return std::nullopt;
  constexpr std::size_t most = 12;
  std::vector<std::string> shown{items.begin(), items.end()};
  if (shown.size() > most) {
    shown.resize(most);
    shown.push_back(fmt::format("and {} more", items.size() - most));
  }
  return Finding{code, fmt::format("{}: {}.", what, join(shown, "; ")), remedy,
                 result.arms.front().stats.median_ns};
}

}  // namespace stepbench::rules
