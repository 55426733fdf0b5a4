#include "stepbench/harness/timing/heap_pass.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>

#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/collect/allocation_hooks.hpp"

namespace stepbench {

// Queues and garbage collectors make the heap rise and fall, so look for a leak in its minima.
void judge_growth(std::span<const std::int64_t> sizes, HeapUse& heap) {
  const std::size_t quarter = sizes.size() / 4;
  if (quarter < 2) return;
  std::array<std::int64_t, 4> lows{};
  for (std::size_t i = 0; i < lows.size(); ++i) {
    lows[i] = std::ranges::min(sizes.last(4 * quarter).subspan(i * quarter, quarter));
  }
  const std::int64_t rise = lows.back() - lows.front();
  heap.growth_bytes_per_step = static_cast<double>(rise) / static_cast<double>(3 * quarter);
  constexpr double smallest_block_bytes = 16;
  heap.growing = *heap.growth_bytes_per_step >= smallest_block_bytes &&
                 std::ranges::adjacent_find(lows, [&](std::int64_t low, std::int64_t next) {
                   return 10 * (next - low) < rise;
                 }) == lows.end();
}

namespace {

// The heap's size as glibc reports it; 0 under another allocator.
std::int64_t glibc_heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

}  // namespace

HeapUse watch_heap(StepTimer& timer, Workload& workload, const RunOptions& options) {
  constexpr std::int64_t most_automatic = 200;
  const std::int64_t wanted =
      options.traced_iters.value_or(std::min(most_automatic, longest_further_pass(options)));
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> glibc_sizes;
  const std::int64_t unreserved = glibc_heap_bytes();
  constexpr std::int64_t uncached = 1024;  // glibc's cache would hide a smaller block
  sizes.reserve(std::max(wanted, uncached));
  glibc_sizes.reserve(wanted);
  const bool on_glibc = glibc_heap_bytes() != unreserved;
  const AllocationHooks hooks;
  const HeapTotals before = AllocationHooks::totals();
  HeapTotals after = before;
  const Ns give_up = timer.now() + options.max_time.count() / 2;
  try {
    while (std::ssize(sizes) < wanted && !interrupted()) {
      timer.skip(workload, 1);
      after = AllocationHooks::totals();
      sizes.push_back(after.net_bytes);
      glibc_sizes.push_back(glibc_heap_bytes());
      if (!options.traced_iters && timer.now() >= give_up) break;
    }
  } catch (const OutOfData&) {  // NOLINT(bugprone-empty-catch): the traced pass will say so
  }
  const auto steps = static_cast<double>(std::max<std::size_t>(sizes.size(), 1));
  HeapUse heap{
      .steps = std::ssize(sizes),
      .allocations_per_step = static_cast<double>(after.allocations - before.allocations) / steps,
      .bytes_per_step = static_cast<double>(after.bytes - before.bytes) / steps};
  judge_growth(sizes, heap);
  // The hooks miss a release through a pointer to `free` that was taken before they were set.
  HeapUse by_glibc = heap;
  judge_growth(glibc_sizes, by_glibc);
  if (on_glibc && !by_glibc.growing) return by_glibc;
  return heap;
}

}  // namespace stepbench
