#pragma once

#include <linux/perf_event.h>

#include <bit>
#include <vector>

#include "stepbench/tracers/collect/code_file.hpp"

// The registers and the stack in a perf sample.
namespace stepbench::collect {

/// As <asm/perf_regs.h> numbers them. They arrive in that order.
#if defined(__aarch64__)
inline constexpr std::uint64_t sampled_registers = 0xfULL << 29;  // frame, link, stack, code
#else
inline constexpr std::uint64_t sampled_registers = 0x7ULL << 6;  // frame, stack, code
#endif

/// The words are: ABI, the registers, the stack's size, the stack, and how much of that is real.
/// Changes nothing for a sample that has none.
inline void read_user_state(std::span<const std::uint64_t> words, Registers& registers,
                            std::vector<std::uint64_t>& stack) {
  constexpr std::size_t count = std::popcount(sampled_registers);
  if (words.size() < count + 3 || words[0] == PERF_SAMPLE_REGS_ABI_NONE) return;
  const auto values = words.subspan(1, count);
  registers = {values[0], count == 4 ? values[1] : 0, values[count - 2], values[count - 1]};
  const auto copy = words.subspan(count + 2, words.back() / 8);
  stack.assign(copy.begin(), copy.end());
}

}  // namespace stepbench::collect
