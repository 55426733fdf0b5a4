#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace stepbench {

/// Pointers into `words`, ended by a null one.
inline std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return argv;
}

}  // namespace stepbench
