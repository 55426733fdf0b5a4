#include "stepbench/cli/bench_main.hpp"

#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/parse_command_line.hpp"
#include "stepbench/cli/restart.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/workloads/builtin.hpp"

namespace stepbench {
namespace {

int dispatch(const std::vector<std::string>& words) {
  using namespace cli;
  register_builtin_workloads();
  const std::vector<Command> commands{
      run_command(),    compare_command(), latency_command(), analyze_command(),
      record_command(), stats_command(),   report_command(),  doctor_command(),
      list_command(),   schema_command(),  worker_command(),
  };
  const auto invocation = parse_command_line(commands, words);
  if (invocation) suit_onnxruntime(invocation->arguments, words);
  const int status = invocation ? invocation->command->run(invocation->arguments) : exit_done;
  if (!std::cout.flush()) throw Error("cannot write to standard output");
  return status;
}

int fail(int status) {
  std::cerr << "bench: " << printable(message_of(std::current_exception())) << '\n';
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
