#pragma once

#include <string>

namespace stepbench {

/// Something in a result that deserves action. docs/results.md lists the codes.
struct Finding {
  std::string code{};
  std::string message{};  ///< the evidence
  std::string remedy{};
  double stake_ns = 0;  ///< time per step that could be won, or by which the figures may be off
};

}  // namespace stepbench
