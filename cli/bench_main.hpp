#pragma once

namespace stepbench {

/// The whole `bench` command line, for the built-in workloads and any that the program registered.
/// Returns the exit status: 0 done, 1 the run failed, 2 bad usage or input, 3 a gate failed.
int bench_main(int argc, const char* const* argv);

}  // namespace stepbench
