#include "stepbench/cli/gpu_flags.hpp"

#include <unistd.h>

#include "stepbench/harness/run/cold_start.hpp"

namespace stepbench::cli {
namespace {

std::filesystem::path existing_file(const std::string& text) {
  if (std::error_code error; !std::filesystem::is_regular_file(text, error)) {
    throw InputError("'" + text + "' is not a file");
  }
  return text;
}

std::filesystem::path new_file(const std::string& text) {
  if (text.empty()) throw InputError("expected a file name");
  const std::filesystem::path path = std::filesystem::absolute(text);
  if (access(path.c_str(), F_OK) == 0) throw InputError("'" + text + "' exists already");
  if (access(path.parent_path().c_str(), W_OK) != 0) {
    throw InputError("cannot write '" + text + "': " + errno_message());
  }
  return path;
}

}  // namespace

Flags gpu_flags() {
  return {{"no-gpu-wait", "", "End a step when it returns, even if the GPU is still busy"},
          {"no-gpu-trace", "", "Leave CUPTI alone: the GPU's time is not measured"},
          {"cupti", "FILE", "The libcupti to load (default: the one that bench doctor finds)"}};
}

Flags gpu_capture_flags() {
  return {
      {"cold-start", "", "Trace only the first call on the GPU, with its loading and compiling"},
      {"save-cupti", "FILE", "Also save CUPTI's raw records, for a bug report or a test"}};
}

GpuOptions gpu_options(const Arguments& arguments) {
  GpuOptions options{.wait = !arguments.flag("no-gpu-wait"),
                     .trace = !arguments.flag("no-gpu-trace")};
  arguments.read("cupti", options.cupti, existing_file);
  arguments.read("save-cupti", options.save_cupti, new_file);
  return options;
}

Result cold_start(const Arguments& arguments, const ChosenWorkload& chosen,
                  const RunOptions& options) {
  if (arguments.has("processes"))
    throw InputError("--cold-start traces one process; leave out --processes");
  return trace_cold_start(options, *chosen.spec.make(chosen.parameters));
}

}  // namespace stepbench::cli
