#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/trace/category.hpp"
#include "stepbench/trace/stack_table.hpp"

namespace stepbench {

/// The name of an extra, innermost frame on the stack of a thread that waits for Python's GIL.
inline constexpr std::string_view gil_wait_frame = "(waiting for the GIL)";

/// Compiled code that samples hit.
struct CodeSite {
  std::string library{};
  /// For a library that only serves others, such as libc: the one that called it, where known.
  std::string called_from{};
  Category row = Category::other_code;
};

/// What the sampler saw of one thread. `code` and `stacks` are in order of time.
struct Samples {
  struct Code {
    Ns time_ns = 0;
    std::uint32_t site = 0;
  };
  struct Stack {
    Ns time_ns = 0;
    StackId stack = empty_stack;  ///< in `Trace::stacks`
    /// A stack of one frame: the innermost in the user's own code, with the line that was running.
    StackId line = empty_stack;
  };

  std::int64_t thread_id = 0;
  /// The CPU time that one of `code` stands for.
  Ns period_ns = 0;
  /// What sampling takes from the thread in each such period.
  Ns cost_ns = 0;
  /// Why there are no samples of compiled code; empty if the kernel allowed them.
  std::string refused{};
  /// Whether the process has a Python interpreter, and so could have had time in it.
  bool interpreter = false;

  std::vector<CodeSite> sites{};
  std::vector<Code> code{};
  std::vector<Stack> stacks{};  ///< taken by the wall clock, so also while the thread is blocked
};

}  // namespace stepbench
