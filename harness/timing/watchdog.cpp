#include "stepbench/harness/timing/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>

#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/timing/step_place.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/os/own_thread.hpp"

namespace stepbench {
namespace {

GetInterpreterAccess get_interpreter_access;
std::function<void(const std::string&)> timeout_listener;

int break_signal() { return SIGRTMAX - 5; }

}  // namespace

void set_interpreter_access(GetInterpreterAccess get) { get_interpreter_access = std::move(get); }

void set_timeout_listener(std::function<void(const std::string&)> listener) {
  timeout_listener = std::move(listener);
}

Watchdog::Watchdog(std::chrono::nanoseconds timeout) : timeout_{timeout} {
  if (get_interpreter_access) {
    interpreter_ = get_interpreter_access(
        break_signal(), [this] { return beat_ != 0 && beat_ == overdue_ ? verdict() : ""; });
  }
  watcher_ = start_own_thread([this](const std::stop_token& stop) { watch(stop); });
}

std::string Watchdog::verdict() const {
  return "a step took longer than the timeout of " +
         format_duration(static_cast<double>(timeout_.count()));
}

void Watchdog::check() {
  if (overdue_.load(std::memory_order_relaxed) == 0) return;
  const std::scoped_lock lock{place_mutex_};
  throw Timeout(verdict() + place_);
}

// It counts its own naps instead of reading the clock, so that the time for which the process is
// stopped, as by Ctrl-Z, does not count.
void Watchdog::watch(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto nap = std::clamp<std::chrono::nanoseconds>(timeout_ / 10, 1ms, 500ms);
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any woken;
  std::uint64_t seen = 0;
  for (std::chrono::nanoseconds age{}; !stop.stop_requested();) {
    const std::uint64_t step = beat_;
    age = step == std::exchange(seen, step) ? age + nap : 0ns;
    const std::int64_t steps = step == allowed_beat_ ? allowance_.load() : 1;
    if (step != 0 && age / steps >= timeout_ && step != overdue_) end_overdue_step(step);
    woken.wait_for(lock, stop, nap, [] { return false; });
  }
}

void Watchdog::end_overdue_step(std::uint64_t step) {
  using namespace std::chrono_literals;
  const auto ends_within = [&](std::chrono::milliseconds time) {
    for (; time > 0ms && beat_ == step; time -= 5ms) std::this_thread::sleep_for(5ms);
    return beat_ != step;
  };
  {
    const std::scoped_lock lock{place_mutex_};
    overdue_ = step;
    place_ = interpreter_.stacks ? interpreted_place(*interpreter_.stacks) : "";
    if (place_.empty()) place_ = native_place(thread_, break_signal() - 1);
  }
  if (interpreter_.breaks_steps) pthread_kill(thread_, break_signal());
  if (ends_within(interpreter_.breaks_steps ? 2s : 50ms)) return;
  if (timeout_listener) {
    timeout_listener(verdict() + place_);
    _exit(EXIT_FAILURE);
  }
  Journal::end_process_for_timeout(verdict() + place_);
}

}  // namespace stepbench
