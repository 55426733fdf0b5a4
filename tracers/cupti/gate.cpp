#include "stepbench/tracers/cupti/gate.hpp"

#include <atomic>
#include <span>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"
#include "stepbench/tracers/os/own_thread.hpp"

namespace stepbench::cuda {

Gate::Gate(const Contexts& contexts, StreamIds streams)
    : api_{contexts.api()},
      streams_{std::move(streams)},
      order_{api_},
      start_{new_event(api_, streams_.at(0).context, timed_event)},
      end_{new_event(api_, streams_[0].context, timed_event)} {
  if (api_.wait_for_value == nullptr) throw Error("this driver cannot hold a stream back");
  const InContext current{api_, streams_[0].context};
  void* word = nullptr;
  api_.check(api_.allocate_on_host(&word, sizeof closings_, mapped_host_memory), "pinning memory");
  word_ = {word, api_.free_on_host};
  write_word();
  api_.check(api_.device_address(&word_on_device_, word, 0), "mapping host memory");
  watcher_ = start_own_thread([this](const std::stop_token& stop) { watch(stop); });
}

Gate::~Gate() {
  open();
  api_.synchronize_event(start_.get());  // the stream must be past the word before that is freed
}

void Gate::write_word() {
  std::atomic_ref{*static_cast<std::uint32_t*>(word_.get())}.store(closings_);
  deadline_.reset();
}

void Gate::open() {
  const std::scoped_lock lock{mutex_};
  write_word();
}

void Gate::watch(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (changed_.wait(lock, stop, [this] { return deadline_.has_value(); })) {
    const std::uint32_t closing = closings_;
    const auto deadline = *deadline_;
    if (!changed_.wait_until(lock, stop, deadline, [&] { return closings_ != closing; }))
      write_word();
  }
}

void Gate::close(std::chrono::nanoseconds patience) {
  {
    const std::scoped_lock lock{mutex_};
    ++closings_;
    deadline_ = std::chrono::steady_clock::now() + patience;
  }
  changed_.notify_one();
  const StreamId first = streams_.front();
  const InContext current{api_, first.context};
  api_.check(api_.wait_for_value(first.handle, word_on_device_, closings_, wait_until_at_least),
             "holding a CUDA stream back");
  record(api_, start_, first);
  for (const StreamId other : std::span{streams_}.subspan(1)) order_.add(first, other);
}

std::optional<double> Gate::open_and_time() {
  const StreamId first = streams_.front();
  for (const StreamId other : std::span{streams_}.subspan(1)) order_.add(other, first);
  record(api_, end_, first);
  std::this_thread::sleep_for(std::chrono::microseconds{20});  // the last launch is on its way
  bool held = false;
  {
    const std::scoped_lock lock{mutex_};
    held = deadline_.has_value();
    write_word();
  }
  wait_for(api_, end_);
  return held ? std::optional{elapsed_ns(api_, start_, end_)} : std::nullopt;
}

}  // namespace stepbench::cuda
