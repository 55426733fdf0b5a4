// A user's own `bench`, with a planted case for each analysis of ops.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <stepbench/stepbench.hpp>
#include <thread>

namespace planted {

using stepbench::Span;

[[gnu::always_inline]] inline void churn(int rounds) {
  double value = 1;
  for (int i = 0; i < rounds; ++i) {
    value = value * 0.999 + 1;
    asm volatile("" : "+g"(value));
  }
}

// The two differ in their code, or the compiler would fold them into one.
[[gnu::noinline]] void hot() { churn(300'000); }
[[gnu::noinline]] void cool() { churn(100'000); }

[[gnu::noinline]] void caller() {
  hot();
  cool();
  asm volatile("");  // or the last call would be a jump, and leave no frame
}

void hot_function() {
  {
    const Span span{"compute"};
    caller();
  }
  const Span span{"other"};
  cool();
}

template <class Work>
void on_threads(const char* op, std::size_t count, Work work) {
  const Span span{op};
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
}

void threading() {
  on_threads("locked", 2, [](std::size_t) {
    static std::mutex mutex;
    const std::scoped_lock lock{mutex};
    churn(2'000'000);
  });
  on_threads("crowded", std::size_t{4} * std::thread::hardware_concurrency(),
             [](std::size_t) { churn(1'000'000); });
  on_threads("uneven", 2, [](std::size_t thread) { churn(thread == 0 ? 4'000'000 : 500'000); });
}

// Neither takes a lock. The first one's threads end before a sample is due.
void free_threads() {
  on_threads("brief", 2, [](std::size_t) { churn(30'000); });
  on_threads("sleepers", 2, [](std::size_t) {
    churn(500'000);
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  });
}

void streaming() {
  static std::vector<float> values(std::size_t{16} << 20, 1.0F);
  static std::vector<float> square(std::size_t{3} * 128 * 128, 1.0F);
  {
    const Span span{"stream"};
    stepbench::declare_work({.flops = std::ssize(values), .bytes = 8 * std::ssize(values)});
    for (float& value : values) value *= -1.0F;
  }
  const Span span{"dense"};
  constexpr std::int64_t n = 128;
  stepbench::declare_work({.flops = 2 * n * n * n, .bytes = 12 * n * n});
  for (std::int64_t i = 0; i < n * n; ++i) {
    const float left = square[i];
    for (std::int64_t j = 0; j < n; ++j)
      square[(2 * n + i / n) * n + j] += left * square[(n + i % n) * n + j];
  }
}

void faults() {
  {
    const Span span{"fresh pages"};
    const std::size_t page = sysconf(_SC_PAGESIZE);
    auto* memory = static_cast<volatile char*>(
        mmap(nullptr, 100 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (std::size_t i = 0; i < 100; ++i) memory[i * page] = 1;
    munmap(const_cast<char*>(memory), 100 * page);
  }
  const Span span{"no pages"};
  cool();
}

void* allocate(std::size_t bytes) {
  void* block = std::malloc(bytes);
  asm volatile("" : "+r"(block));
  return block;
}

// 52 allocations, of which one is freed by another op, and one leaks if asked to.
void allocations(bool leak) {
  void* handed_on = nullptr;
  {
    const Span span{"temporaries"};
    for (int i = 0; i < 50; ++i) std::free(allocate(1000));
    handed_on = allocate(30'000);
  }
  const Span span{"keeper"};
  std::free(handed_on);
  static void* kept = nullptr;
  if (!leak) std::free(kept);
  kept = allocate(4096);
}

}  // namespace planted

int main(int argc, char** argv) {
  using namespace planted;
  using stepbench::register_workload;
  register_workload("hot", "Three quarters of an op in one function", hot_function);
  register_workload("threading", "A contended lock, too many threads, uneven shares", threading);
  register_workload("free_threads", "Threads that are brief, and threads that sleep", free_threads);
  register_workload("streaming", "A streaming op beside a dense product", streaming);
  register_workload("faults", "100 page faults a step", faults);
  register_workload("leak", "Leaks 4 KiB a step", [] { allocations(true); });
  register_workload("no_leak", "The same without the leak", [] { allocations(false); });
  register_workload("many", "That, 200 times", [] {
    for (int i = 0; i < 200; ++i) allocations(false);
  });
  return stepbench::bench_main(argc, argv);
}
