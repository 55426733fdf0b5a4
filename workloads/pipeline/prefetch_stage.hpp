#pragma once

#include <deque>
#include <optional>
#include <thread>
#include <utility>

#include "stepbench/workloads/pipeline/stage.hpp"

namespace stepbench::data {

/// Runs the stages before it on a thread of its own, up to `depth` elements ahead.
///
/// With no depth given, it starts at 8 and doubles, up to 64, whenever a queue that had been full
/// runs empty: a deeper queue would have avoided that stall. A queue that never fills stays
/// shallow, since depth cannot help a producer that is too slow on average.
template <class T>
class PrefetchStream final : public Stream<T> {
 public:
  PrefetchStream(const Opener<T>& open, const Context& context, std::optional<std::size_t> depth)
      : upstream_{open, context},
        tuned_{!depth},
        depth_{depth.value_or(8)},
        producer_{[this] { produce(); }} {}

  ~PrefetchStream() override {
    {
      const std::scoped_lock lock{mutex_};
      abandoned_ = true;
    }
    has_room_.notify_one();
    producer_.join();
  }

  void pull(std::vector<T>& out, std::size_t count) override {
    const Span span{"prefetch", Category::input};
    for (; count > 0; --count) {
      std::unique_lock lock{mutex_};
      if (queue_.empty() && std::exchange(was_full_, false) && tuned_ && depth_ < deepest)
        depth_ *= 2;
      has_element_.wait(lock, [&] { return !queue_.empty() || ended_; });
      if (queue_.empty()) {
        if (error_) std::rethrow_exception(error_);
        return;
      }
      end_flow(queue_.front().flow);
      out.push_back(std::move(queue_.front().element));
      queue_.pop_front();
      trace_counter("prefetch queue", std::ssize(queue_));
      // Waking a thread costs the consumer microseconds, so it wakes the producer only once for
      // each half queue.
      const bool wake = queue_.size() <= depth_ / 2;
      lock.unlock();
      if (wake) has_room_.notify_one();
    }
  }

 private:
  static constexpr std::size_t deepest = 64;

  struct Queued {
    T element;
    std::int64_t flow;
  };

  void produce() {
    name_thread("prefetch", ThreadRole::background);
    std::exception_ptr error;
    try {
      std::vector<T> next;
      while (wait_for_room() && upstream_.pull(next, 1)) {
        enqueue(std::move(next.front()));
        next.clear();
      }
      upstream_.check();
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock{mutex_};
    error_ = std::move(error);
    ended_ = true;
    has_element_.notify_one();
  }

  bool wait_for_room() {
    std::unique_lock lock{mutex_};
    was_full_ = was_full_ || queue_.size() >= depth_;
    has_room_.wait(lock, [&] { return queue_.size() < depth_ || abandoned_; });
    return !abandoned_;
  }

  void enqueue(T element) {
    const Span span{"enqueue", Category::input};  // the timeline's arrow starts here
    {
      const std::scoped_lock lock{mutex_};
      queue_.push_back({std::move(element), begin_flow("batch")});
      trace_counter("prefetch queue", std::ssize(queue_));
    }
    has_element_.notify_one();
  }

  Upstream<T> upstream_;  // only the producer uses it
  const bool tuned_;
  std::mutex mutex_;
  std::condition_variable has_element_;
  std::condition_variable has_room_;
  std::deque<Queued> queue_;
  std::size_t depth_;
  std::exception_ptr error_;
  bool was_full_ = false;
  bool ended_ = false;
  bool abandoned_ = false;
  std::thread producer_;  // last, so that it starts when the rest is ready
};

}  // namespace stepbench::data
