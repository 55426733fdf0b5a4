#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/support/parse_json.hpp"

namespace stepbench::cli {

/// Adds one value of `flag`. A flag that stands for a parameter, such as --batch, is stored as
/// --set.
void add_argument(Arguments& arguments, const Flag& flag, const std::string& value,
                  std::string origin);

/// Reads a JSON config of at most 1 MiB: a file, or a preset by its name. Its keys are `flags`,
/// spelled with _ or -. The keys of the first of `commands`, `bench run`, are allowed in any
/// config, and skipped where they do not apply. A key of another command is refused with that
/// command's name.
Arguments read_config(const std::string& name, const Flags& flags,
                      const std::vector<Command>& commands);

/// The two halves of `read_config`. `name` is for messages.
[[gnu::visibility("hidden")]] json::Json config_object(const std::string& name);
[[gnu::visibility("hidden")]] Arguments config_arguments(const json::Json& config,
                                                         const std::string& name,
                                                         const Flags& flags,
                                                         const std::vector<Command>& commands);

/// A value as it is typed after a flag: [500, 520] is 500,520.
[[gnu::visibility("hidden")]] std::string config_text(const json::Json& value,
                                                      const std::string& origin);

}  // namespace stepbench::cli
