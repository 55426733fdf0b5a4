#pragma once

#include "binding.hpp"
#include "stepbench/harness/options/option.hpp"

namespace stepbench::python {

/// Sets `options` from Python's keyword arguments. None leaves the default. A keyword is the flag's
/// name with _ for -, and a switch `no_x=True` may also be written `x=False`.
///
/// Raises TypeError for an unknown keyword, and throws InputError for a bad value.
void set_options(const nb::dict& keywords, const Options& options);

template <class Struct>
Struct read_keywords(const nb::dict& keywords) {
  Struct options;
  set_options(keywords, options_of(options));
  return options;
}

/// (keyword, default, help) for each option.
nb::list describe_keywords(const Options& options);

}  // namespace stepbench::python
