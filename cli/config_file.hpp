#pragma once

#include "stepbench/cli/command.hpp"

namespace stepbench::cli {

/// Adds one value of `flag`. That of a parameter's own flag becomes one of --set.
void add_argument(Arguments& arguments, const Flag& flag, const std::string& value,
                  std::string origin);

/// Reads a JSON config of at most 1 MiB: a file, or a preset by its name. Its keys are `flags`,
/// with
/// `_` or `-`. The keys of `bench run` are allowed in any config, and skipped where they do not
/// apply.
Arguments read_config(const std::string& name, const Flags& flags);

}  // namespace stepbench::cli
