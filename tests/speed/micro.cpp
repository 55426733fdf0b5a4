// The smallest costs, on Google Benchmark. overhead.py and training.py run it.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <stepbench/stepbench.hpp>
#include <stepbench/tracers/host/span_recorder.hpp>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace {

constexpr int spans_per_round = 20'000;

// Rounds are timed by hand, so that each can start with an empty buffer.
template <class Body>
void in_rounds(benchmark::State& state, bool recording, Body body) {
  stepbench::SpanRecorder recorder{std::size_t{4} * spans_per_round};
  for ([[maybe_unused]] auto round : state) {
    stepbench::Trace drained;
    recorder.collect(drained);
    recorder.set_recording(recording);
    const stepbench::Ns start = stepbench::now_ns();
    for (int i = 0; i < spans_per_round; ++i) body();
    state.SetIterationTime(static_cast<double>(stepbench::now_ns() - start) / 1e9);
  }
}

void two_counter_reads(benchmark::State& state) {
  in_rounds(state, false, [] {
    benchmark::DoNotOptimize(stepbench::host::cycle_counter());
    benchmark::DoNotOptimize(stepbench::host::cycle_counter());
  });
}

void span_on(benchmark::State& state) {
  in_rounds(state, true, [] { const stepbench::Span span{"span"}; });
}

void span_off(benchmark::State& state) {
  in_rounds(state, false, [] { const stepbench::Span span{"span"}; });
}

void clock_gap(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto start = std::chrono::steady_clock::now();
    const auto end = std::chrono::steady_clock::now();
    state.SetIterationTime(std::chrono::duration<double>{end - start}.count());
  }
}

#if defined(__x86_64__)
// Twelve independent chains keep two FMA units with a latency of four cycles full.
#define FMA_CHAINS(R)                                                                     \
  asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\nvfmadd231ps %%" R "14, %%" R "15, %%" R \
               "\\n\n.endr" ::                                                            \
                   : "memory")

__attribute__((noinline)) void fma_loop(bool wide, int rounds) {
  asm volatile("vzeroall");
  for (int i = 0; wide && i < rounds; ++i) FMA_CHAINS("zmm");
  for (int i = 0; !wide && i < rounds; ++i) FMA_CHAINS("ymm");
  asm volatile("vzeroupper");
}

void fma_peak(benchmark::State& state) {
  constexpr int rounds = 100'000;
  if (!__builtin_cpu_supports("fma")) return state.SkipWithError("this CPU has no FMA");
  const bool wide = __builtin_cpu_supports("avx512f");
  for ([[maybe_unused]] auto iteration : state) fma_loop(wide, rounds);
  state.counters["flop"] = 2.0 * 12 * (wide ? 16 : 8) * rounds;
}
BENCHMARK(fma_peak);
#endif

BENCHMARK(two_counter_reads)->UseManualTime();
BENCHMARK(span_on)->UseManualTime();
BENCHMARK(span_off)->UseManualTime();
BENCHMARK(clock_gap)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
