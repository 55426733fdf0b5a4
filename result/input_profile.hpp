#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Shares of the step at which input counts as a bottleneck. They are XProf's.
inline constexpr double moderately_input_bound = 0.05;
inline constexpr double highly_input_bound = 0.2;

/// The ways to run one pipeline, the simplest first.
inline constexpr std::array<std::string_view, 4> pipeline_names{"naive", "cache", "prefetch",
                                                                "cache+prefetch"};

std::string_view pipeline_name(bool cached, bool prefetched);

struct InputStage {
  std::string name{};
  double step_ns = 0;      ///< its own work for one step's input, when it has to do it
  bool cacheable = false;  ///< a cache saves that work, or would
  /// It ran in a worker or on a pipeline's thread, so the step pays for it only by waiting.
  bool background = false;
  bool waits = false;  ///< it is the step's wait for such work
};
STEPBENCH_FIELDS(InputStage) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(step_ns, per_step);
  STEPBENCH_FIELD(cacheable, first);
  STEPBENCH_FIELD(background, key);
  STEPBENCH_FIELD(waits, first);
}

/// The first epoch of a cached pipeline, which is not part of the headline figures.
struct CacheFill {
  std::int64_t elements = 0;
  std::int64_t bytes = 0;
  Ns time_ns = 0;    ///< to fill it, with no steps in between
  bool fits = true;  ///< if not, it gave up at its cap, and every epoch is read afresh
  /// Steps that were run apart, on an empty cache, and their mean time.
  std::int64_t steps = 0;
  std::optional<double> step_ns{};
};
STEPBENCH_FIELDS(CacheFill) {
  STEPBENCH_FIELD(elements, first);
  STEPBENCH_FIELD(bytes, first);
  STEPBENCH_FIELD(time_ns, first);
  STEPBENCH_FIELD(fits, first);
  STEPBENCH_FIELD(steps, first);
  STEPBENCH_FIELD(step_ns, first);
}

std::string describe(const CacheFill& fill);

struct InputProfile {
  /// One of `pipeline_names` for a pipeline of ours; else "DataLoader", "tf.data" or "spans".
  std::string pipeline{};
  std::optional<std::int64_t> workers{};  ///< of a DataLoader, where that is known
  std::vector<InputStage> stages{};
  std::string limiting_stage{};  ///< the most expensive stage that ran
  /// The simplest way that is predicted within 5% of the fastest; `pipeline` if that is one.
  std::string best_pipeline{};
  std::optional<CacheFill> cache_fill{};
};
STEPBENCH_FIELDS(InputProfile) {
  STEPBENCH_FIELD(pipeline, first);
  STEPBENCH_FIELD(workers, first);
  STEPBENCH_FIELD(stages, each);
  STEPBENCH_FIELD(limiting_stage, first);
  STEPBENCH_FIELD(best_pipeline, first);
  STEPBENCH_FIELD(cache_fill, first);
}

}  // namespace stepbench
