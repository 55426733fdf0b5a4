#include "stepbench/trace/category.hpp"

#include <algorithm>

namespace stepbench {
namespace {

constexpr std::array<std::string_view, row_count + 1> names{
    "input",  "host_ops",  "device_ops", "transfer", "collective", "launch",       "compile",
    "python", "framework", "other_code", "wait",     "preempted",  "unattributed", "group"};

}  // namespace

std::string_view name_of(Category category) { return names[static_cast<std::size_t>(category)]; }

std::optional<Category> category_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Category>(found - names.begin());
}

}  // namespace stepbench
