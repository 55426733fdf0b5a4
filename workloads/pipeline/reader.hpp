#pragma once

#include <optional>

#include "stepbench/workloads/pipeline/stage.hpp"

namespace stepbench::data {

/// One pass over a pipeline, for one consumer. Destroying it ends the pipeline's threads, once any
/// running calls of your functions have returned.
template <class T>
class Reader {
 public:
  Reader(const Opener<T>& open, const Context& context)
      : gate_{context.gate}, upstream_{open, context} {}
  Reader(Reader&&) noexcept = default;
  Reader& operator=(Reader&&) = delete;
  ~Reader() {
    if (gate_) gate_->set(Gate::State::cancelled);
  }

  /// The next element, or nothing at the end. The time counts as `input`. Throws PipelineError when
  /// it reaches the element that failed, and again on every later call.
  std::optional<T> next() {
    const Span span{"next batch", Category::input};
    if (paused_) resume();
    taken_.clear();
    upstream_.pull(taken_, 1);
    if (!taken_.empty()) return std::move(taken_.front());
    upstream_.check();
    return std::nullopt;
  }

  /// Holds the pipeline's threads at their next stage boundary, until `resume` or `next`.
  void pause() {
    paused_ = true;
    gate_->set(Gate::State::paused);
  }

  void resume() {
    paused_ = false;
    gate_->set(Gate::State::open);
  }

 private:
  std::shared_ptr<Gate> gate_;
  Upstream<T> upstream_;
  std::vector<T> taken_;
  bool paused_ = false;
};

}  // namespace stepbench::data
