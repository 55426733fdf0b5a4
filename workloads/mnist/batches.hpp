#pragma once

#include <memory>
#include <span>

#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/mnist/dataset.hpp"
#include "stepbench/workloads/pipeline/pipeline.hpp"

namespace stepbench::mnist {

struct Batch {
  math::Floats pixels{};  ///< from 0 to 1, an example after another
  std::vector<std::uint8_t> labels{};
};

using BatchPointer = std::shared_ptr<const Batch>;

struct InputOptions {
  std::size_t batch = 128;
  bool cache = true;
  bool prefetch = true;
  std::size_t cache_bytes = std::size_t{1} << 30;
  std::uint64_t seed = 1;
};

/// read → normalise → [cache] → repeat → shuffle → batch → [prefetch]. The options in brackets
/// change the cost and not the batches. It needs `dataset` for as long as it is read.
data::Pipeline<BatchPointer> training_batches(const Dataset& dataset, const InputOptions& options);

Batch make_batch(std::span<const Record> records);

}  // namespace stepbench::mnist
