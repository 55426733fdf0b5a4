// The MNIST input pipeline alone, in batches a second: speed_batches FOLDER PIPELINE
#include <fmt/format.h>

#include <stepbench/workloads/mnist/batches.hpp>

int main(int argc, char** argv) {
  using namespace stepbench;
  if (argc != 3) return 2;
  const std::string_view name = argv[2];
  const mnist::Dataset dataset = mnist::open_dataset(argv[1]);
  const auto pipeline = mnist::training_batches(
      dataset, {.cache = name.starts_with("cache"), .prefetch = name.ends_with("prefetch")});
  pipeline.fill_cache();
  auto reader = pipeline.read();
  for (int i = 0; i < 20; ++i) reader.next();
  int batches = 0;
  const Ns start = now_ns();
  for (; now_ns() - start < 500'000'000; ++batches) reader.next();
  fmt::print("{}\n", batches * 1e9 / static_cast<double>(now_ns() - start));
}
