#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "stepbench/trace/work.hpp"

namespace stepbench::formats {

struct HloOp {
  std::string scope{};  ///< "jit(step)/transpose(jvp(encoder))/dense/dot_general"
  std::optional<CountedWork> work{};
};

/// By instruction name.
using HloOps = std::map<std::string, HloOp, std::less<>>;

/// Reads the HloProto that an XPlane holds for each compiled program. A damaged one gives nothing.
HloOps read_hlo_module(std::string_view bytes);

}  // namespace stepbench::formats
