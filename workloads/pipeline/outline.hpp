#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench::data {

/// A pipeline's stages, without their types.
struct Outline {
  struct Stage {
    std::string name;  ///< of its span
    bool cacheable;
  };

  std::vector<Stage> stages{};
  /// Whether there is a shuffle, batch or repeat. A cache would go before it, so later stages are
  /// not cacheable.
  bool ordered = false;
  bool prefetched = false;
  std::function<CacheFill()> fill_cache{};  ///< of the last cache; empty if there is none

  /// Adds a stage. Stages of one name share their spans, and so one entry.
  void add(const std::string& name);
  void add_cache(std::function<CacheFill()> fill);
};

/// Sets `result.input` and the predictions, from the stages' spans in the result. Stages that did
/// not run because the cache was full are measured by calling `pull_bare`, which takes one element
/// with no cache.
void diagnose(const Outline& outline, const std::function<void()>& pull_bare,
              std::optional<CacheFill> fill, std::int64_t model_threads, Result& result);

}  // namespace stepbench::data
