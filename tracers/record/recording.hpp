#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench {

/// The suffix of a oneDNN primitive's range on a pool thread that only helps to run it.
inline constexpr std::string_view pool_share_suffix = " (pool's share)";

/// What `record_program` saw of a program.
struct Recording {
  TraceFile file{};
  int exit_code = 0;
  int signal = 0;  ///< that ended the program; 0 if it exited
  std::vector<std::string> notes{};
};

}  // namespace stepbench
