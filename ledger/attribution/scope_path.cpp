#include "stepbench/ledger/attribution/scope_path.hpp"

#include <array>
#include <vector>

#include "stepbench/support/text.hpp"

namespace stepbench::attribution {
namespace {

// JAX wraps a scope in each transformation: "transpose(jvp(net))". A jitted function is no layer.
std::string without_transformations(const std::string& part, StepPhase& phase) {
  if (!part.ends_with(')')) return part;
  if (part.find("transpose(") != part.npos) phase = StepPhase::backward;
  if (part.find("jvp(") != part.npos && phase == StepPhase::rest) phase = StepPhase::forward;
  if (part.find("jit(") != part.npos || part.find("map(") != part.npos) return "";
  const std::size_t start = part.rfind('(') + 1;
  return part.substr(start, part.find(')', start) - start);
}

}  // namespace

std::string_view name_of(StepPhase phase) {
  constexpr std::array<std::string_view, 8> names{"input", "prefill",  "decode",    "forward",
                                                  "loss",  "backward", "optimizer", "rest"};
  return names.at(static_cast<std::size_t>(phase));
}

std::optional<StepPhase> phase_named(std::string_view name) {
  std::string letters = lower_case(name.substr(0, 200));
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  return first_match(rules::named_phases, letters);
}

ScopePath read_scope_path(std::string_view name) {
  std::vector<std::string> parts = split(name, '/');
  // TensorFlow puts the read of a variable below the node that uses it.
  if (parts.size() > 1 && parts.back().starts_with("ReadVariableOp")) parts.pop_back();
  parts.pop_back();
  ScopePath path;
  std::vector<std::string> layers;
  for (const std::string& wrapped : parts) {
    const std::string part = without_transformations(wrapped, path.phase);
    if (any_match(rules::plumbing_scopes, part)) continue;
    if (any_match(rules::node_scopes, part)) break;
    const std::optional<StepPhase> named = layers.empty() ? phase_named(part) : std::nullopt;
    if (named && named > StepPhase::decode) {
      if (path.phase != StepPhase::backward) path.phase = *named;
      if (named == StepPhase::loss || named == StepPhase::optimizer) return path;
    } else if (!layers.empty() && part.starts_with(layers.back() + '.')) {
      layers.back() = part;
    } else {
      layers.push_back(part);
    }
  }
  path.layer = join(layers, ".");
  if (!layers.empty() && path.phase == StepPhase::rest) path.phase = StepPhase::forward;
  return path;
}

}  // namespace stepbench::attribution
