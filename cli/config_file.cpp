#include "stepbench/cli/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "stepbench/support/input_file.hpp"
#include "stepbench/support/install_paths.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

namespace fs = std::filesystem;
using json::Json;

fs::path locate(const std::string& name) {
  std::error_code ignored;
  if (fs::is_regular_file(name, ignored) || name.find_first_of("/.") != std::string::npos)
    return name;
  std::vector<std::string> presets;
  for (const auto& entry : fs::directory_iterator{presets_folder(), ignored}) {
    const std::string stem = entry.path().stem().string();
    if (stem == name) return entry.path();
    if (!stem.ends_with(".schema")) presets.push_back(stem);
  }
  std::ranges::sort(presets);
  throw InputError("--config: no such file, and " + unknown_name("preset", name, presets));
}

std::string respell(std::string name, char from, char to) {
  std::ranges::replace(name, from, to);
  return name;
}

std::string scalar(const Json& value, const std::string& origin) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number() || value.is_boolean()) return value.dump();
  throw InputError(
      fmt::format("{}: expected a number, text, true or false, got {}", origin, value.type_name()));
}

void add_value(Arguments& arguments, const Flag& flag, const Json& value,
               const std::string& origin) {
  if (flag.value.starts_with("KEY=") && value.is_object()) {
    for (const auto& item : value.items()) {
      arguments.add(flag.name, item.key() + "=" + config_text(item.value(), origin), origin);
    }
  } else if (flag.kind == FlagKind::repeated && value.is_array()) {
    for (const Json& element : value) arguments.add(flag.name, scalar(element, origin), origin);
  } else {
    add_argument(arguments, flag, config_text(value, origin), origin);
  }
}

const Flag* find_key(const Flags& flags, const std::string& name) {
  const auto found = std::ranges::find(flags, name, &Flag::name);
  const bool allowed =
      found != flags.end() && found->kind < FlagKind::positional && name != "config";
  return allowed ? &*found : nullptr;
}

}  // namespace

void add_argument(Arguments& arguments, const Flag& flag, const std::string& value,
                  std::string origin) {
  if (flag.kind == FlagKind::parameter) {
    arguments.add("set", flag.name + "=" + value, std::move(origin));
  } else {
    arguments.add(flag.name, value, std::move(origin));
  }
}

Json config_object(const std::string& name) {
  const fs::path path = locate(name);
  const std::string text = read_text_file(path, 1 << 20);
  try {
    Json config = json::parse(text, json::NotFinite::refused);
    if (!config.is_object()) throw InputError(R"(expected an object, such as {"iters": 100})");
    return config;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::string config_text(const Json& value, const std::string& origin) {
  if (!value.is_array()) return scalar(value, origin);
  std::vector<std::string> parts;
  for (const Json& element : value) parts.push_back(scalar(element, origin));
  return join(parts, ",");
}

Arguments read_config(const std::string& name, const Flags& flags,
                      const std::vector<Command>& commands) {
  const Json config = config_object(name);
  if (config.contains("cases"))
    throw InputError(fmt::format("{} lists cases, so run: bench suite {}", name, shell_word(name)));
  return config_arguments(config, name, flags, commands);
}

Arguments config_arguments(const Json& config, const std::string& name, const Flags& flags,
                           const std::vector<Command>& commands) {
  Arguments arguments;
  for (const auto& item : config.items()) {
    const std::string key = respell(item.key(), '_', '-');
    const std::string origin = name + ": " + item.key();
    if (key == "$schema" || key == "description") continue;
    if (const Flag* flag = find_key(flags, key)) {
      if (!item.value().is_null()) add_value(arguments, *flag, item.value(), origin);
    } else if (find_key(commands.front().flags, key) != nullptr) {
      std::cerr << "bench: " << printable(origin) << " does not apply here, and is skipped\n";
    } else {
      for (const Command& other : commands) {
        const bool takes_configs = std::ranges::count(other.flags, "config", &Flag::name) > 0;
        if (takes_configs && find_key(other.flags, key) != nullptr)
          throw InputError(fmt::format("{} is for bench {}", origin, other.name));
      }
      std::vector<std::string> keys;
      for (const Flag& known : flags) {
        if (find_key(flags, known.name) != nullptr) keys.push_back(respell(known.name, '-', '_'));
      }
      throw InputError(name + ": " + unknown_name("key", item.key(), keys) +
                       ". A workload's other parameters go under \"set\"");
    }
  }
  return arguments;
}

}  // namespace stepbench::cli
