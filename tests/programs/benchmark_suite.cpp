// An existing Google Benchmark suite, with workloads added to it.
#include <stepbench/google_benchmark.hpp>
#include <stepbench/stepbench.hpp>
#include <thread>

namespace {

void plain(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(stepbench::now_ns());
}
BENCHMARK(plain);

STEPBENCH_BENCHMARK("matmul", {{"rows", "100"}});
STEPBENCH_BENCHMARK("matmul", {{"rowz", "100"}});
STEPBENCH_BENCHMARK("loader", [] {
  const stepbench::Span span{"load", stepbench::Category::input};
  std::this_thread::sleep_for(std::chrono::milliseconds{1});
});

}  // namespace

BENCHMARK_MAIN();
