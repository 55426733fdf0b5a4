#include "stepbench/cli/arguments.hpp"

#include <fmt/format.h>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {

void Arguments::add(const std::string& name, std::string value, std::string origin) {
  entries_[name].push_back({std::move(value), std::move(origin)});
}

void Arguments::override_with(const Arguments& other) {
  for (const auto& [name, entries] : other.entries_) {
    // Parameters add up, one by one. Any other list is replaced as a whole.
    if (name != "set") erase(name);
    for (const Entry& entry : entries) entries_[name].push_back(entry);
  }
}

bool Arguments::flag(const std::string& name) const {
  return parsed(name, parse_boolean).value_or(false);
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return parsed(name, [](const std::string& value) { return value; });
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  std::vector<std::string> values;
  if (!has(name)) return values;
  for (const Entry& entry : entries_.at(name)) values.push_back(entry.value);
  return values;
}

}  // namespace stepbench::cli
