#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "stepbench/cli/arguments.hpp"

namespace stepbench::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_gate_failed = 3;

enum class FlagKind : std::uint8_t {
  single,
  repeated,
  parameter,     ///< short for --set NAME=VALUE
  positional,    ///< any number of bare words
  rest,          ///< the words after "--", untouched
  after_dashes,  ///< the same, but the "--" must be there
};

/// A flag, and the key of the same name in config files.
struct Flag {
  std::string name{};
  std::string value{};  ///< what it takes, for the help; empty for a switch
  std::string help{};
  FlagKind kind = FlagKind::single;
  const char* schema = nullptr;  ///< of its value in a config file; null where `kind` tells
};

using Flags = std::vector<Flag>;

inline Flags joined(std::initializer_list<Flags> groups) {
  Flags flags;
  for (const Flags& group : groups) flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

/// A subcommand, as data: one table serves the parser, the help and config files.
struct Command {
  std::string name{};
  std::string summary{};  ///< empty hides it from the help
  Flags flags{};
  std::function<int(const Arguments&)> run{};  ///< returns the exit status
};

}  // namespace stepbench::cli
