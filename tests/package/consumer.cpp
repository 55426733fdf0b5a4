#include <iostream>
#include <stepbench/stepbench.hpp>
#include <stepbench/workloads/pipeline/pipeline.hpp>

int main() {
  auto batches = stepbench::data::range(100).repeat().batch(8).prefetch().read();
  const auto result = stepbench::run({.warmup = 5, .iters = 100}, [&] {
    const auto batch = batches.next();
    const stepbench::Span span{"sum"};
    std::int64_t sum = 0;
    for (const std::int64_t value : *batch) sum += value;
    return sum;
  });
  std::cout << result;
  stepbench::save(result, "runs/mine");
}
