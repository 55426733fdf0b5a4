// The matmul workload under plain Google Benchmark, as A and B: speed_matmul_suite ROWS_A ROWS_B
#include <benchmark/benchmark.h>

#include <stepbench/workloads/matmul.hpp>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const stepbench::WorkloadSpec spec = stepbench::matmul_spec();
  for (int arm = 1; arm < argc; ++arm) {
    const std::shared_ptr<stepbench::Workload> workload =
        spec.make({spec.parameters, {{"rows", argv[arm]}}});
    workload->set_up();
    benchmark::RegisterBenchmark(arm == 1 ? "A" : "B", [workload](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) workload->step();
    });
  }
  benchmark::RunSpecifiedBenchmarks();
}
