#include "stepbench/harness/processes/own_command.hpp"

#include <algorithm>
#include <utility>

namespace stepbench {
namespace {

std::vector<std::string>& command() {
  static std::vector<std::string> words{"/proc/self/exe"};
  return words;
}

}  // namespace

void set_own_command(std::vector<std::string> words) { command() = std::move(words); }

const std::vector<std::string>& own_command() { return command(); }

std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return argv;
}

}  // namespace stepbench
