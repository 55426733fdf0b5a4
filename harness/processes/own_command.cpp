#include "stepbench/harness/processes/own_command.hpp"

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

}  // namespace stepbench
