#pragma once

// The building blocks of a pipeline's stages. Users need to include only pipeline.hpp.

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/span.hpp"

namespace stepbench::data {

/// What a stage's function threw, with the stage and the record (counted from 0 in each epoch) in
/// the message. `cause` is the exception itself.
class PipelineError : public Error {
 public:
  PipelineError(std::string stage, std::int64_t record, std::exception_ptr cause);

  std::string stage;
  std::int64_t record;
  std::exception_ptr cause;
};

/// Unwinds a background thread whose reader has gone.
struct Cancelled {};

/// Lets a reader pause or end the pipeline's threads. They check it before each piece of work.
class Gate {
 public:
  enum class State : std::uint8_t { open, paused, cancelled };

  void set(State state);
  /// Waits while paused; throws Cancelled once cancelled.
  void pass() {
    if (state_.load(std::memory_order_relaxed) != State::open) wait();
  }

 private:
  void wait();

  std::atomic<State> state_{State::open};
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// How one pass over a pipeline is to run.
struct Context {
  std::shared_ptr<Gate> gate = std::make_shared<Gate>();
  std::int64_t epoch = 0;
  bool bare = false;  ///< leave out caches and prefetching, to measure what they save
};

/// One pass over a stage's output. Elements move several at a time, so that tracing costs a span
/// for each batch and stage, not for each element.
template <class T>
class Stream {
 public:
  virtual ~Stream() = default;

  /// Appends `count` elements to `out`, or fewer if it has ended; after that it is not called
  /// again. If it throws, the elements that it already appended are valid.
  virtual void pull(std::vector<T>& out, std::size_t count) = 0;
};

template <class T>
using Opener = std::function<std::unique_ptr<Stream<T>>(const Context&)>;

/// A stage's input: the stream of the stage before it. It delays an error until the valid elements
/// before it have been passed on, so that the consumer gets elements and errors in order.
template <class T>
class Upstream {
 public:
  Upstream(const Opener<T>& open, const Context& context)
      : gate_{context.gate}, stream_{open(context)} {}

  /// Appends up to `count` elements, and returns whether there were that many.
  bool pull(std::vector<T>& out, std::size_t count) {
    if (ended_) return false;
    gate_->pass();
    const std::size_t wanted = out.size() + count;
    try {
      stream_->pull(out, count);
    } catch (const Cancelled&) {
      throw;
    } catch (...) {
      error_ = std::current_exception();
    }
    gate_->pass();
    ended_ = error_ || out.size() < wanted;
    return !ended_;
  }

  /// Throws the error that ended the stream, if one did.
  void check() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::shared_ptr<Gate> gate_;
  std::unique_ptr<Stream<T>> stream_;
  std::exception_ptr error_;
  bool ended_ = false;
};

}  // namespace stepbench::data
