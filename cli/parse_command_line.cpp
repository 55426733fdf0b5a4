#include "stepbench/cli/parse_command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "stepbench/cli/config_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/version.hpp"

namespace stepbench::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text = "Commands (bench COMMAND --help gives the options of each):\n";
  for (const Command& command : commands) {
    if (!command.summary.empty())
      text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text + "\nExit status: 0 done, 1 the run failed, 2 bad usage or input, 3 a gate failed.";
}

const Command& take_command(const std::vector<Command>& commands, std::vector<std::string>& words) {
  if (words.empty() || words.front().starts_with('-')) return commands.front();
  const auto named = std::ranges::find(commands, words.front(), &Command::name);
  if (named == commands.end()) {
    std::vector<std::string> names;
    for (const Command& command : commands) {
      if (!command.summary.empty()) names.push_back(command.name);
    }
    throw InputError(unknown_name("command", words.front(), names) +
                     ". A workload's name goes after --workload");
  }
  words.erase(words.begin());
  return *named;
}

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  const bool positional = flag.kind >= FlagKind::positional;
  CLI::Option* option = flag.value.empty()
                            ? app.add_flag("--" + flag.name)
                            : app.add_option(positional ? flag.name : "--" + flag.name);
  option->description(flag.help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!flag.value.empty()) option->type_name(flag.value);
  if (positional) option->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
  return option;
}

void refuse_leftovers(const Command& command, const std::vector<std::string>& leftovers) {
  for (const std::string& word : leftovers) {
    if (word == "--") continue;
    if (!word.starts_with('-')) throw InputError(fmt::format("unexpected argument '{}'", word));
    std::vector<std::string> names;
    for (const Flag& flag : command.flags) {
      if (flag.kind < FlagKind::positional) names.push_back("--" + flag.name);
    }
    throw InputError(unknown_name("option", word.substr(0, word.find('=')), names));
  }
}

}  // namespace

std::optional<Invocation> parse_command_line(const std::vector<Command>& commands,
                                             std::vector<std::string> words) {
  if (words.empty())
    throw InputError("nothing to do; try bench --workload mnist_mlp, or bench --help");
  if (words.front() == "help") words.front() = "--help";
  const Command& command = take_command(commands, words);
  const bool is_default = &command == commands.data();
  const auto rest = std::ranges::find_if(
      command.flags, [](const Flag& flag) { return flag.kind >= FlagKind::rest; });
  const auto dashes = rest == command.flags.end() ? words.end() : std::ranges::find(words, "--");
  const std::vector<std::string> untouched{dashes + (dashes == words.end() ? 0 : 1), words.end()};
  words.erase(dashes, words.end());

  CLI::App app{command.summary,
               is_default ? "bench [" + command.name + "]" : "bench " + command.name};
  app.allow_extras();
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", fmt::format("stepbench {}", version()));
  std::string footer = is_default ? overview(commands) : "";
  std::vector<CLI::Option*> options;
  options.reserve(command.flags.size());
  for (const Flag& flag : command.flags) {
    const bool parsed = flag.kind != FlagKind::after_dashes;
    options.push_back(parsed ? declare(app, flag) : nullptr);
    if (!parsed) footer = fmt::format("  {:<30}{}\n\n{}", flag.value, flag.help, footer);
  }
  app.footer(footer);
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  refuse_leftovers(command, app.remaining());

  Arguments given;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Flag& flag = command.flags[i];
    if (options[i] == nullptr) continue;
    for (const std::string& value : options[i]->results()) {
      add_argument(given, flag, value, "--" + flag.name);
    }
  }
  for (const std::string& word : untouched) given.add(rest->name, word, "--");
  Invocation invocation{&command, {}};
  if (const auto config = given.text("config")) {
    invocation.arguments = read_config(*config, command.flags, commands);
  }
  if (given.has("out")) invocation.arguments.erase("no-save");
  invocation.arguments.override_with(given);
  return invocation;
}

}  // namespace stepbench::cli
