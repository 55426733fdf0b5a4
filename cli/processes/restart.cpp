#include "stepbench/cli/processes/restart.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "stepbench/cli/bench_main.hpp"
#include "stepbench/workloads/onnx/session.hpp"

namespace stepbench {
namespace {

std::vector<std::string>& command() {
  static std::vector<std::string> words{"/proc/self/exe"};
  return words;
}

}  // namespace

void set_own_command(std::vector<std::string> words) { command() = std::move(words); }

const std::vector<std::string>& cli::own_command() { return command(); }

std::vector<char*> cli::argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return argv;
}

void cli::suit_onnxruntime(const Arguments& arguments, const std::vector<std::string>& words) {
  const bool wanted = arguments.has("model") || arguments.text("workload") == "onnx" ||
                      std::ranges::count(arguments.all("arm"), "onnx") > 0;
  const auto library = wanted ? onnx::library_to_preload() : std::nullopt;
  const char* before = std::getenv("LD_PRELOAD");
  const std::string preloaded = before == nullptr ? "" : before;
  if (!library || preloaded.find(library->string()) != std::string::npos) return;
  setenv("LD_PRELOAD", (preloaded + " " + library->string()).c_str(), 1);
  std::vector<std::string> again = command();
  again.insert(again.end(), words.begin(), words.end());
  execvp(again.front().c_str(), argv_of(again).data());
}

}  // namespace stepbench
