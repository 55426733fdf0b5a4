#pragma once

#include <string>
#include <vector>

#include "stepbench/ledger/prediction/model.hpp"

namespace stepbench::prediction {

/// The work that a name in a change stands for.
struct Target {
  std::string subject{};         ///< such as "layer encoder.0"
  std::vector<double> shares{};  ///< by kind: how much of its time, from 0 to 1
  /// The stages of an input pipeline that are meant, where no task shows them. "*" is all.
  std::string stages{};
  bool sampled = false;      ///< the shares come from samples
  bool keeps_calls = false;  ///< removing it takes time away, but no call that waits
  std::vector<std::string> assumptions{};
};

/// Finds what `name` stands for; docs/what-if.md has the order of the search. With `removing`, it
/// includes all that would not run without it. Throws InputError, with the nearest names, if it
/// stands for nothing.
Target find_target(const Model& model, const std::string& name, bool removing);

/// Whether `name` is `pattern`, in which `*` stands for any text.
bool name_matches(const std::string& pattern, const std::string& name);

}  // namespace stepbench::prediction
