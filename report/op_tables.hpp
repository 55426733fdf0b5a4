#pragma once

#include <string>
#include <vector>

#include "stepbench/result/collected.hpp"

namespace stepbench {

/// One analysis of the ops as text, the same for the terminal and the page.
struct OpTable {
  std::string analysis{};
  std::string title{};
  std::vector<std::string> columns{};  ///< the first holds names, the others figures
  /// The longest ops first. A name that starts with spaces is a part of the op above it.
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};
};

struct OpTableRoom {
  std::size_t ops = 0;
  std::size_t parts = 0;  ///< functions or threads under each op
};

std::vector<OpTable> op_tables(const Collected& collected, OpTableRoom room);

}  // namespace stepbench
