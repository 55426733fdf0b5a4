#pragma once

#include <algorithm>

#include "stepbench/workloads/math/kernel_table.hpp"
#include "stepbench/workloads/thread_pool.hpp"

namespace stepbench::nn {

using math::Index;

/// The kernels that a network computes with, and the threads that it may use.
class Compute {
 public:
  Compute(const math::Kernels& kernels, std::size_t threads)
      : kernels{kernels}, pool_{threads, "compute", ThreadRole::worker} {}

  /// Runs an op under its span, as `work(first, count)` over the range [0, rows). It is split
  /// between the threads if its `size` is large enough to be worth waking them.
  template <class Part>
  void op(SpanName name, Index rows, Work size, Part work) {
    constexpr Index worth_splitting = 1'000'000;
    const Span span{name};
    declare_work(size);
    const Index operations = std::max(size.flops, size.bytes / 4);
    const auto parts = static_cast<Index>(pool_.size());
    if (parts == 1 || operations < worth_splitting) return work(0, rows);
    const auto share = [&](std::size_t part) {
      const Index first = rows * static_cast<Index>(part) / parts;
      const Index end = rows * static_cast<Index>(part + 1) / parts;
      if (first == end) return;
      if (part == 0) return work(first, end - first);
      const Span helper{share_name_, Category::group};
      work(first, end - first);
    };
    pool_.run(std::cref(share));
  }

  const math::Kernels& kernels;

 private:
  // Use a different name from the op's, or its time would be counted once for each thread.
  SpanName share_name_{"(other threads' share of ops)"};
  ThreadPool pool_;
};

}  // namespace stepbench::nn
