#include "stepbench/cli/bench_main.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/parse_command_line.hpp"
#include "stepbench/cli/restart.hpp"
#include "stepbench/cli/standard_streams.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/workloads/builtin.hpp"

namespace stepbench {
namespace {

// A write beyond `ulimit -f` then fails like one to a full disk. Unlike ignoring the signal, a
// handler is not passed on to other programs.
void survive_file_size_limit() {
  const auto earlier = std::signal(SIGXFSZ, [](int) {});
  if (earlier != SIG_DFL) std::signal(SIGXFSZ, earlier);
}

int dispatch(const std::vector<std::string>& words) {
  using namespace cli;
  fill_closed_streams();
  survive_file_size_limit();
  release_standard_output();
  register_builtin_workloads();
  const std::vector<Command> commands{
      run_command(),    compare_command(), suite_command(),  latency_command(), analyze_command(),
      whatif_command(), record_command(),  stats_command(),  report_command(),  doctor_command(),
      list_command(),   rules_command(),   schema_command(), worker_command(),  rescue_command(),
  };
  const auto invocation = parse_command_line(commands, words);
  if (invocation) suit_onnxruntime(invocation->arguments, words);
  const bool reserved = invocation && format_of(invocation->arguments) != "terminal" &&
                        std::ranges::count(invocation->command->flags, "markdown", &Flag::name) > 0;
  if (reserved) reserve_standard_output();
  const int status = invocation ? invocation->command->run(invocation->arguments) : exit_done;
  if (!reserved && !std::cout.flush()) throw Error("cannot write to standard output");
  return status;
}

int fail(int status) {
  cli::tell("bench: " + message_of(std::current_exception()));
  return status;
}

}  // namespace

int bench_main(int argc, const char* const* argv) {
  try {
    return dispatch({argv + (argc > 0 ? 1 : 0), argv + argc});
  } catch (const InputError&) {
    return fail(cli::exit_bad_input);
  } catch (...) {
    return fail(cli::exit_failed);
  }
}

}  // namespace stepbench
