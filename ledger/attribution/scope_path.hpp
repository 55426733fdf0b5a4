#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "stepbench/ledger/attribution/rules.hpp"

namespace stepbench::attribution {

struct ScopePath {
  std::string layer{};  ///< with dots, as in `named_modules`; empty if it names none
  StepPhase phase = StepPhase::rest;
};

/// Reads the name of a node in TensorFlow ("gradient_tape/net/dense/MatMul"), JAX
/// ("jit(f)/transpose(jvp(net))/dense/dot_general") or ONNX ("/layer1/layer1.0/conv1/Conv").
ScopePath read_scope_path(std::string_view name);

/// The phase that a span's name stands for, such as "## forward ##".
std::optional<StepPhase> phase_named(std::string_view name);

std::string_view name_of(StepPhase phase);

}  // namespace stepbench::attribution
