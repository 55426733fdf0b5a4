// The Google Benchmark suite that the docs of release 0.1 show.

#include <stepbench/google_benchmark.hpp>

STEPBENCH_BENCHMARK("mnist_mlp", {{"batch", "32"}})->Iterations(2);
STEPBENCH_BENCHMARK("my_step", [] {})->Iterations(2)->Repetitions(5);

BENCHMARK_MAIN();
