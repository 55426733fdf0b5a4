#include "stepbench/cli/gate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "stepbench/cli/standard_streams.hpp"
#include "stepbench/report/junit.hpp"
#include "stepbench/result/checks.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {

Flags gate_flags() {
  return {{"junit", "FILE", "Also write JUnit XML, with a test for each benchmark"}};
}

void check_gate_flags(const Arguments& arguments) {
  arguments.parsed("junit", [](const std::string& name) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::absolute(name, error).parent_path();
    std::filesystem::create_directories(folder, error);
    if (std::filesystem::is_directory(name, error)) throw InputError("'" + name + "' is a folder");
    if (access(folder.c_str(), W_OK) != 0)
      throw InputError("cannot write '" + name + "': " + errno_message());
    return true;
  });
}

int deliver_checked(Result result, const Arguments& arguments, Output& output) {
  using enum BenchmarkCheck::Status;
  make_public(result);
  const int status = output.deliver(result);
  if (const auto file = arguments.text("junit"))
    write_atomically(*file, [&](std::ostream& out) { write_junit(result, out); });
  if (status != exit_done || (!result.gate && !result.suite)) return status;

  const std::vector<BenchmarkCheck> checks = checks_of(result);
  const std::string limit = result.gate ? format_percent(result.gate->limit) : "";
  for (const BenchmarkCheck& check : checks) {
    if (check.status == failed) tell("bench: " + check.failure);
    if (check.status == slower)
      tell(fmt::format("bench: slower by more than {}: {}", limit, check.name));
  }
  if (result.gate && result.gate->passed)
    tell("bench: not shown to be slower by more than " + limit);
  if (!result.unpaired.empty())
    tell(fmt::format("bench: on one side only, and so not compared: {}", result.unpaired.size()));
  if (std::ranges::none_of(checks, &BenchmarkCheck::fails_gate)) return exit_done;
  // A script, such as one for git bisect, can tell a broken benchmark from a slow one.
  const bool is_slower = std::ranges::count(checks, slower, &BenchmarkCheck::status) > 0;
  return result.suite && !is_slower ? exit_failed : exit_gate_failed;
}

}  // namespace stepbench::cli
