// speed_allocations STEPS [--count]: runs a step that allocates in many ways, bare or counted by
// us.
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <stepbench/stepbench.hpp>

namespace {

std::size_t step() {
  const stepbench::Span span{"allocate"};
  std::map<std::string, std::vector<int>> table;
  for (int i = 0; i < 40; ++i) table[std::string(20 + i % 7, 'k')].push_back(i);
  void* aligned = nullptr;
  for (void* block :
       {std::calloc(3, 100), std::realloc(strdup("text"), 5000), std::aligned_alloc(64, 640),
        posix_memalign(&aligned, 64, 100) == 0 ? aligned : nullptr}) {
    asm volatile("" : "+r"(block));
    std::free(block);
  }
  return table.size();
}

}  // namespace

int main(int argc, char** argv) {
  const std::int64_t steps = argc > 1 ? std::stoll(argv[1]) : 1;
  if (argc < 3) {
    for (std::int64_t i = 0; i < steps; ++i) step();
    return 0;
  }
  const stepbench::Result result = stepbench::run(
      {.warmup = 1, .iters = 1, .traced_iters = steps, .collect = {stepbench::Analysis::memory}},
      step);
  std::int64_t allocations = 0;
  for (const auto& op : result.collected->ops) allocations += op.memory->allocations;
  std::cout << allocations << '\n';
}
