#pragma once

#include <optional>

#include "stepbench/cli/command.hpp"

namespace stepbench::cli {

struct Invocation {
  const Command* command;
  Arguments arguments;  ///< from --config and the flags; the flags win
};

/// The first of `commands` is meant where none is named. Returns nothing after printing the help or
/// the version, and throws InputError for bad usage.
std::optional<Invocation> parse_command_line(const std::vector<Command>& commands,
                                             std::vector<std::string> words);

}  // namespace stepbench::cli
