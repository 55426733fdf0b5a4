// A bench with the synthetic workload that M/D/1 theory assumes: every query takes 300 µs.
#include <stepbench/stepbench.hpp>
#include <stepbench/support/clock.hpp>

int main(int argc, char** argv) {
  stepbench::register_workload("fixed", "Spins for 300 µs", [] {
    const stepbench::Ns until = stepbench::now_ns() + 300'000;
    while (stepbench::now_ns() < until) {
    }
  });
  return stepbench::bench_main(argc, argv);
}
