#include "stepbench/workloads/pipeline/stage.hpp"

#include <fmt/format.h>

namespace stepbench::data {

PipelineError::PipelineError(std::string stage, std::int64_t record, std::exception_ptr cause)
    : Error{fmt::format("input stage '{}' failed on record {}: {}", stage, record,
                        message_of(cause))},
      stage{std::move(stage)},
      record{record},
      cause{std::move(cause)} {}  // NOLINT(bugprone-throw-keyword-missing): kept, not thrown

void Gate::set(State state) {
  {
    const std::scoped_lock lock{mutex_};
    state_ = state;
  }
  changed_.notify_all();
}

void Gate::wait() {
  std::unique_lock lock{mutex_};
  // The pause gets its own span, so that it does not count as time of the enclosing stage.
  const Span span{"paused", Category::group};
  changed_.wait(lock, [&] { return state_ != State::paused; });
  if (state_ == State::cancelled) throw Cancelled{};
}

}  // namespace stepbench::data
