#pragma once

#include <string>
#include <vector>

namespace stepbench {

/// The whole `bench` command line, for the built-in workloads and any that the program registered.
/// Returns the exit status: 0 done, 1 the run failed, 2 bad usage or input, 3 a gate failed.
int bench_main(int argc, const char* const* argv);

/// How `bench_main` starts this program afresh, where that takes more than its executable: an
/// interpreter and a module, for instance. The subcommand and its flags are appended.
void set_own_command(std::vector<std::string> command);

}  // namespace stepbench
