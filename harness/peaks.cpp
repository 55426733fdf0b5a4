// Always built with optimisation; see harness/CMakeLists.txt.
#include "stepbench/harness/peaks.hpp"

#include <algorithm>
#include <array>
#include <barrier>
#include <functional>
#include <thread>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench::collect {
namespace {

struct alignas(512) Floats {
  std::array<float, 128> values;
};

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

enum class Probe : std::uint8_t { multiply_add, read, update };

// Returns the number of floating-point operations or bytes that it processed. It is inlined into
// one function for each instruction set, so that the linker cannot pick the wrong copy.
template <class Vector>
[[gnu::always_inline]] inline double probe(Probe kind, Floats* data, std::size_t count) {
  constexpr int chains = 12;  // enough to fill two units with a latency of up to six cycles
  constexpr int rounds = 4096;
  auto* const vectors = reinterpret_cast<Vector*>(data);
  const std::size_t length = count * sizeof(Floats) / sizeof(Vector);
  const Vector one = vectors[0];
  Vector sums[chains];
#pragma GCC unroll 12
  for (int chain = 0; chain < chains; ++chain) sums[chain] = one * static_cast<float>(chain);
  for (int round = 0; kind == Probe::multiply_add && round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * one + one;
  }
  for (std::size_t i = 0; kind == Probe::read && i < length; i += 8) {
#pragma GCC unroll 8
    for (int chain = 0; chain < 8; ++chain) sums[chain] += vectors[i + chain];
  }
  for (std::size_t i = 0; kind == Probe::update && i < length; i += 8) {
#pragma GCC unroll 8
    for (int chain = 0; chain < 8; ++chain) vectors[i + chain] *= one;
  }
  Vector total{};
#pragma GCC unroll 12
  for (const Vector& sum : sums) total += sum;
  asm volatile("" : : "m"(total) : "memory");
  if (kind == Probe::multiply_add) return 2.0 * chains * rounds * sizeof(Vector) / sizeof(float);
  return static_cast<double>(count * sizeof(Floats)) * (kind == Probe::update ? 2 : 1);
}

#if defined(__x86_64__)
[[gnu::target("avx512f")]] double probe_avx512(Probe kind, Floats* data, std::size_t count) {
  return probe<Floats16>(kind, data, count);
}

[[gnu::target("avx2,fma")]] double probe_avx2(Probe kind, Floats* data, std::size_t count) {
  return probe<Floats8>(kind, data, count);
}
#endif

double probe_widest(Probe kind, Floats* data, std::size_t count) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return probe_avx512(kind, data, count);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return probe_avx2(kind, data, count);
  }
#endif
  return probe<Floats4>(kind, data, count);
}

// The highest combined rate of the threads, per second, over a few short periods.
double best_rate(std::vector<Probe> kinds, int threads, std::int64_t bytes) {
  constexpr std::size_t spells = 12;
  constexpr Ns spell_ns = 4'000'000;
  const std::size_t count = std::max<std::size_t>(bytes / threads / sizeof(Floats), 1);
  const std::size_t repeats =
      std::max<std::size_t>(512 / count, 1);  // between readings of the clock
  std::vector<std::array<double, spells>> amounts(threads);
  std::vector<Ns> starts;
  starts.reserve(spells + 1);
  std::barrier together{threads, [&]() noexcept { starts.push_back(now_ns()); }};
  const auto work = [&](int thread) {
    Floats ones{};
    ones.values.fill(1);
    std::vector<Floats> data(count, ones);
    for (std::size_t spell = 0; spell < spells; ++spell) {
      together.arrive_and_wait();
      double amount = 0;
      for (const Ns end = now_ns() + spell_ns; now_ns() < end;) {
        for (std::size_t i = 0; i < (kinds.size() == 1 ? 1 : repeats); ++i) {
          amount += probe_widest(kinds[spell % kinds.size()], data.data(), count);
        }
      }
      amounts[thread][spell] = amount;
    }
    together.arrive_and_wait();
  };
  {
    std::vector<std::jthread> others;
    for (int thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
    work(0);
  }
  double best = 0;
  for (std::size_t spell = 0; spell < spells; ++spell) {
    double amount = 0;
    for (const auto& of_thread : amounts) amount += of_thread[spell];
    best = std::max(best, amount / static_cast<double>(starts[spell + 1] - starts[spell]) * 1e9);
  }
  return best;
}

}  // namespace

double measure_peak_gflops(int threads) {
  return best_rate({Probe::multiply_add}, threads, 0) / 1e9;
}

double measure_peak_bytes_per_second(int threads, std::int64_t bytes) {
  return best_rate({Probe::read, Probe::update}, threads, bytes);
}

}  // namespace stepbench::collect
