#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/options/option.hpp"

namespace stepbench::cli {

Flags flags_for(const Options& options);

/// Sets each of `options` that was given. Throws InputError, naming the flag or the config key.
void set_options(const Arguments& arguments, const Options& options);

/// The flags of an options struct.
template <class Struct>
Flags flags_for() {
  Struct options;
  return flags_for(options_of(options));
}

/// An options struct with its defaults, and whatever was given in their place.
template <class Struct>
Struct read_options(const Arguments& arguments) {
  Struct options;
  set_options(arguments, options_of(options));
  return options;
}

}  // namespace stepbench::cli
