#include "stepbench/cli/restart.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "stepbench/harness/processes/own_command.hpp"
#include "stepbench/support/argv.hpp"
#include "stepbench/support/environment.hpp"
#include "stepbench/workloads/onnx/session.hpp"

namespace stepbench {
void cli::suit_onnxruntime(const Arguments& arguments, const std::vector<std::string>& words) {
  const bool wanted = arguments.has("model") || arguments.text("workload") == "onnx" ||
                      std::ranges::count(arguments.all("arm"), "onnx") > 0;
  const auto library = wanted ? onnx::library_to_preload() : std::nullopt;
  const std::string preloaded = environment("LD_PRELOAD");
  if (!library || preloaded.find(library->string()) != std::string::npos) return;
  setenv("LD_PRELOAD", (preloaded + " " + library->string()).c_str(), 1);
  std::vector<std::string> again = own_command();
  again.insert(again.end(), words.begin(), words.end());
  execvp(again.front().c_str(), argv_of(again).data());
}

}  // namespace stepbench
