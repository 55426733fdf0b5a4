#include "stepbench/cli/suite_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "stepbench/cli/config_file.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

constexpr std::size_t most_cases = 1000;

json::Json take_key(json::Json& object, const char* key) {
  json::Json value = object.value(key, json::Json{});
  object.erase(key);
  return value;
}

std::vector<ConfiguredCase> expanded(ConfiguredCase first, const json::Json& grid,
                                     const std::string& origin) {
  if (!grid.is_null() && !grid.is_object())
    throw InputError(origin + R"(: expected an object, such as {"batch": [1, 32]})");
  std::vector<ConfiguredCase> cases{std::move(first)};
  for (const auto& item : grid.items()) {
    const std::string place = origin + '.' + item.key();
    if (!item.value().is_array() || item.value().empty())
      throw InputError(place + ": expected a list of values, such as [1, 32]");
    if (cases.size() * item.value().size() > most_cases)
      throw InputError(fmt::format("{}: a suite has at most {} cases", place, most_cases));
    for (const ConfiguredCase& earlier : std::exchange(cases, {})) {
      for (const json::Json& value : item.value()) {
        const std::string text = config_text(value, place);
        const std::string shown = privacy::public_value(item.key(), text);
        ConfiguredCase& next = cases.emplace_back(earlier);
        if (next.about.point.empty()) next.about.grid = next.about.name;
        next.about.name += fmt::format(" {}={}", item.key(), shown);
        next.about.point.push_back({item.key(), shown});
        next.arguments.add("set", item.key() + '=' + text, place);
      }
    }
  }
  return cases;
}

std::vector<ConfiguredCase> cases_of(json::Json entry, const std::string& origin,
                                     const Arguments& common) {
  if (entry.is_string()) entry = {{"workload", entry}};
  if (!entry.is_object())
    throw InputError(origin + R"(: expected an object, such as {"workload": "train.py:step"})");
  const json::Json name = take_key(entry, "name");
  const json::Json grid = take_key(entry, "grid");
  const json::Json words = take_key(entry, "arguments");
  const Flags flags = workload_flags();
  for (const auto& item : entry.items()) {
    if (std::ranges::count(flags, item.key(), &Flag::name) == 0 && item.key() != "description")
      throw InputError(fmt::format(
          R"({}: {}. A workload's other parameters go under "set", and options beside "cases")",
          origin,
          unknown_name("key", item.key(), {"workload", "name", "grid", "set", "arguments"})));
  }
  const Arguments own = config_arguments(entry, origin, flags, {Command{}});
  ConfiguredCase first{.arguments = common};
  first.arguments.override_with(own);
  for (const json::Json& word : words)
    first.arguments.add("arguments", config_text(word, origin + ".arguments"), origin);
  if (!first.arguments.has("workload")) throw InputError(origin + R"(: "workload" is missing)");
  first.about.name = first.arguments.text("workload").value_or("");
  for (const std::string& assignment : own.all("set")) {
    const auto [key, value] = split_assignment(assignment, origin);
    first.about.name += ' ' + privacy::public_assignment(key, {value});
  }
  if (!name.is_null()) first.about.name = config_text(name, origin + ".name");
  return expanded(std::move(first), grid, origin + ".grid");
}

}  // namespace

SuiteFile read_suite(const std::string& name, const Flags& flags,
                     const std::vector<Command>& commands) {
  json::Json config = config_object(name);
  const json::Json entries = take_key(config, "cases");
  if (!entries.is_array() || entries.empty())
    throw InputError(name + R"(: expected "cases", as in {"cases": [{"workload": "matmul"}]})");
  SuiteFile file{config_arguments(config, name, flags, commands)};
  Arguments common;
  for (const char* key : {"workload", "set"}) {
    for (const std::string& value : file.arguments.all(key)) common.add(key, value, name);
    file.arguments.erase(key);
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string origin = fmt::format("{}: cases[{}]", name, i);
    for (ConfiguredCase& each : cases_of(entries[i], origin, common)) {
      if (!names.insert(each.about.name).second)
        throw InputError(
            fmt::format(R"({}: two cases are called {}. Give each a "name" of its own)", origin,
                        shell_quoted(each.about.name)));
      file.cases.push_back(std::move(each));
    }
    if (file.cases.size() > most_cases)
      throw InputError(fmt::format("{}: a suite has at most {} cases", name, most_cases));
  }
  return file;
}

}  // namespace stepbench::cli
