#include "stepbench/harness/timing/step_streams.hpp"

#include <unistd.h>

#include <algorithm>
#include <span>
#include <thread>
#include <utility>

#include "stepbench/support/blocking.hpp"

namespace stepbench {
namespace {

// A wait for an idle device takes a few microseconds.
constexpr Ns idle_wait_ns = 50'000;

}  // namespace

void StepStreams::take_names() {
  const NamedStreams given = take_named_streams();
  named_.clear();
  bool whole = !given.too_many;
  for (const auto list :
       {std::span<const GpuStream>{work_.streams}, std::span{given.streams}.first(given.count)}) {
    for (const auto& [handle, device] : list) {
      const std::optional<cuda::StreamId> stream = contexts_.find_stream(handle, device);
      whole &= stream.has_value();
      if (stream) cuda::add_once(*stream, named_);
    }
  }
  if (!whole) named_.clear();
}

cuda::Launches StepStreams::take_launches() const {
  return cuda::LaunchListener::take(
      [&](pid_t thread) { return std::ranges::count(other_threads_, thread) == 0; });
}

void StepStreams::take_seen() {
  cuda::Launches launches = take_launches();
  if (workers_ != nullptr) {
    const auto is_helper = [own = gettid()](pid_t thread) { return thread != own; };
    if (std::ranges::any_of(launches.threads, is_helper)) workers_->have_helpers = true;
    launches.incomplete |= workers_->have_helpers;
  }
  if (launches.incomplete) launches.streams.clear();
  if (launches.streams.empty() && !launches.incomplete) return;
  seen_varies_ |= launches.incomplete || (!seen_.empty() && launches.streams != seen_);
  seen_ = std::move(launches.streams);
}

const cuda::StreamIds& StepStreams::take() {
  take_names();
  if (listener_) take_seen();
  return latest_ = names_hold_ && !named_.empty() ? named_ : seen_;
}

bool StepStreams::finds_device_busy() const {
  const Ns start = options_.clock();
  contexts_.synchronize();
  return options_.clock() - start > idle_wait_ns;
}

// The names hold once the device has been found idle after a wait for the named streams. That
// misses a few microseconds on another stream, which matter to a short step.
void StepStreams::wait() {
  take();
  if (names_hold_ || named_.empty() || !learning())
    return waits_for_all() ? contexts_.synchronize() : contexts_.synchronize(latest_);
  contexts_.synchronize(named_);
  names_hold_ = !finds_device_busy();
  if (names_hold_) latest_ = named_;
}

bool StepStreams::others_use_device() const {
  constexpr int looks = 20;
  constexpr int enough = 3;  // one slow wait may be the scheduler's doing
  int busy = 0;
  while_blocked([&] {
    contexts_.synchronize();
    for (int look = 0; look < looks && busy < enough; ++look) {
      std::this_thread::sleep_for(std::chrono::microseconds{500});
      busy += finds_device_busy() ? 1 : 0;
    }
  });
  return busy == enough;
}

// CUPTI slows every launch a little from its first use on, so it is loaded only if there is a need.
void StepStreams::look_for_other_threads() {
  if (!others_use_device()) return;
  if (options_.gpu.trace) listener_ = cuda::LaunchListener::get(options_.gpu.cupti);
  if (listener_) take_launches();
  shared_ = others_use_device();
  if (listener_) other_threads_ = take_launches().threads;
  if (!shared_) listener_.reset();
}

void StepStreams::learn(QueuedWork work, Ns step_ns) {
  ++lessons_;
  short_steps_ |= step_ns < 50 * idle_wait_ns;
  work_ = std::move(work);
  if (contexts_.devices().empty() || !options_.gpu.wait) return;
  if (!std::exchange(looked_, true) && !options_.cold_start) look_for_other_threads();
  if (!shared_ || (named_.empty() && work_.streams.empty())) return;
  names_hold_ = true;  // the device is never idle, so they cannot be checked
  listener_.reset();
  seen_.clear();
}

void StepStreams::believe(QueuedWork work) {
  lessons_ = calls_to_learn_from;
  work_ = std::move(work);
  names_hold_ = true;
}

void StepStreams::join(Workers& workers, QueuedWork work, const GpuReport& alone) {
  believe(std::move(work));
  names_hold_ = alone.names_hold;
  short_steps_ = alone.waited_for == "device";
  shared_ = alone.shared || workers.threads.size() > 1;
  if (names_hold_ || !shared_ || !options_.gpu.trace) return;
  listener_ = cuda::LaunchListener::get(options_.gpu.cupti);
  if (workers.threads.size() == 1) return look_for_other_threads();
  workers_ = &workers;
  other_threads_ = workers.threads;
  std::erase(other_threads_, gettid());
}

// A stream that the steps do not keep using may be destroyed unheard.
void StepStreams::stop_listening() {
  listener_.reset();
  if (seen_varies_) seen_.clear();
}

void StepStreams::describe(GpuReport& report) const {
  report.names_hold = names_hold_ && !named_.empty();
  report.waited_for = !known() || waits_for_all() ? "device" : report.names_hold ? "named" : "seen";
  report.shared |= shared_;
}

}  // namespace stepbench
