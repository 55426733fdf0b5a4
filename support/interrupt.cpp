#include "stepbench/support/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <mutex>

#include "stepbench/support/clock.hpp"

namespace stepbench {
namespace {

// `timeout` and process groups deliver one request twice within microseconds.
constexpr Ns repeat_after_ns = 500'000'000;

std::atomic<Ns> first_signal_ns{0};
std::mutex guards_mutex;
int guards = 0;

void on_signal(int number) {
  const Ns now = now_ns();
  Ns first = 0;
  if (first_signal_ns.compare_exchange_strong(first, now)) return;
  if (now - first < repeat_after_ns) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void replace_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : {SIGINT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != from) continue;
    action.sa_handler = to;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  const std::scoped_lock lock{guards_mutex};
  if (guards++ == 0) replace_handlers(SIG_DFL, on_signal);
}

InterruptGuard::~InterruptGuard() {
  const std::scoped_lock lock{guards_mutex};
  if (--guards != 0) return;
  replace_handlers(on_signal, SIG_DFL);
  first_signal_ns = 0;
}

bool interrupted() noexcept { return first_signal_ns.load(std::memory_order_relaxed) != 0; }

}  // namespace stepbench
