#pragma once

// An input pipeline that works ahead of the step: producers, a queue, and a consumer.

#include <cstdint>
#include <optional>
#include <vector>

namespace stepbench::prediction {

/// Times are for the input of one step.
struct Supply {
  double parallel_ns = 0;  ///< the work that the workers share
  double serial_ns = 0;    ///< the work that one thread does, however many workers there are
  double cpu_ns = 0;
  std::int64_t workers = 1;
  std::int64_t depth = 2;  ///< of the queue, for each worker
  /// How long one batch after another takes, with a mean of 1. Empty if all take the same time.
  std::vector<double> pattern{};
};

struct Demand {
  double step_ns = 0;  ///< if a batch is always ready
  double cpu_ns = 0;
};

struct Fed {
  enum class Limit : std::uint8_t { step, producers, cpus };

  double step_ns = 0;
  Limit limit = Limit::step;
};

/// The steady period of the step. Without `cpus`, there are enough.
Fed feed_step(const Supply& supply, const Demand& demand, std::optional<double> cpus);

}  // namespace stepbench::prediction
