#pragma once

#include <fmt/format.h>

#include <string>

namespace stepbench::terminal {

/// The name, with an ellipsis in place of what is beyond `columns`.
inline std::string shortened(const std::string& name, int columns) {
  if (fmt::format("{:.{}}", name, columns) == name) return name;
  return fmt::format("{:.{}}…", name, columns - 1);
}

}  // namespace stepbench::terminal
