#include "stepbench/support/interrupt.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "stepbench/support/clock.hpp"

namespace stepbench {
namespace {

// `timeout` and process groups deliver one request twice within microseconds.
constexpr Ns repeat_after_ns = 500'000'000;
constexpr std::array requests{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2};
constexpr std::array crashes{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

struct SignalState {
  std::atomic<int> guards{0};
  std::atomic<int> guards_of_any{0};
  std::atomic<int> unguarded{0};
  std::atomic<int> first_signal{0};
  std::atomic<Ns> first_signal_ns{0};
  std::atomic<int> reminder{-1};  // a timer that sends the first signal again
  std::atomic<LastWords*> last_words{nullptr};
  std::atomic<pid_t> speaker{0};
  std::atomic<pid_t> process{0};
  std::mutex mutex;
} signal_state;

// What the crash signals did before we took them. A handler that the program has put on top of ours
// may still call ours, so these outlast it.
std::array<struct sigaction, NSIG> earlier_actions{};

bool stops_work(int number) {
  if (signal_state.unguarded > 0) return false;
  if (number == SIGINT) return signal_state.guards > 0;
  return (number == SIGTERM || number == SIGHUP) && signal_state.guards_of_any > 0;
}

LastWords* own_last_words() {
  return signal_state.process == getpid() ? signal_state.last_words.load() : nullptr;
}

// By system calls, since the library's functions are not safe in a signal handler.
void set_reminder(int number) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = number;
  int timer = -1;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0) return;
  const itimerspec once{.it_value = {3, 0}};
  syscall(SYS_timer_settime, timer, 0, &once, nullptr);
  signal_state.reminder = timer;
}

void cancel_reminder() {
  if (const int timer = signal_state.reminder.exchange(-1); timer >= 0)
    syscall(SYS_timer_delete, timer);
}

void end_by(int number) {
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  _exit(128 + number);  // a container's first process cannot be ended by its own signal
}

void on_request(int number, siginfo_t* /*details*/, void* /*context*/) {
  const int saved_errno = errno;
  if (LastWords* words = own_last_words()) words->note(number);
  if (signal_state.process == getpid() && stops_work(number)) {
    const Ns now = now_ns();
    Ns first = 0;
    if (signal_state.first_signal_ns.compare_exchange_strong(first, now)) {
      if (number != SIGINT) set_reminder(number);
      signal_state.first_signal = number;
    }
    errno = saved_errno;
    if (first == 0 || now - first < repeat_after_ns) return;
  }
  say_last_words();
  end_by(number);
}

// An earlier handler that asks for the details may resume the program, as a Java machine does. So
// it goes first. One that does not, such as Python's faulthandler, can only report the crash.
void on_crash(int number, siginfo_t* details, void* context) {
  LastWords* words = own_last_words();
  if (words != nullptr && number == SIGBUS && words->repair(details->si_addr)) return;
  if (words != nullptr) words->note(number);
  const struct sigaction& earlier = earlier_actions[number];
  const bool detailed = (earlier.sa_flags & SA_SIGINFO) != 0;
  if (!detailed || number == SIGABRT) say_last_words();
  if (!detailed && earlier.sa_handler == SIG_DFL) end_by(number);
  detailed ? earlier.sa_sigaction(number, details, context) : earlier.sa_handler(number);
  if (words != nullptr) words->note(0);
}

void set_action(int number, bool wanted, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction now{};
  sigaction(number, nullptr, &now);
  const bool ours = now.sa_sigaction == handler;
  if (ours && !wanted) sigaction(number, &earlier_actions[number], nullptr);
  const bool may_take = handler == on_crash ? now.sa_handler != SIG_IGN : now.sa_handler == SIG_DFL;
  if (ours || !wanted || !may_take) return;
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  for (const int request : requests) sigaddset(&action.sa_mask, request);
  earlier_actions[number] = now;
  sigaction(number, &action, nullptr);
}

// The program may have put a handler of its own on top of ours, which calls ours in turn. Taking
// the signal again would close a circle.
std::array<bool, NSIG> buried{};

void update_actions() {
  const bool has_words = signal_state.last_words != nullptr;
  // A container's first process ignores a request for which it has no handler.
  for (const int number : requests)
    set_action(number, stops_work(number) || (has_words && getpid() != 1), on_request);
  for (const int number : crashes) {
    struct sigaction now{};
    sigaction(number, nullptr, &now);
    const bool foreign = now.sa_sigaction != on_crash && now.sa_handler != SIG_DFL;
    if (buried[number] && foreign) continue;
    set_action(number, has_words, on_crash);
    buried[number] = has_words;
  }
}

void reset_in_child() {
  new (&signal_state) SignalState;
  update_actions();
}

template <class Change>
void change_state(Change change) {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, reset_in_child);
  const std::scoped_lock lock{signal_state.mutex};
  signal_state.process = getpid();
  change();
  update_actions();
}

// In a forked child, the counts began again from 0.
void count_down(std::atomic<int>& count) { count = std::max(count - 1, 0); }

}  // namespace

InterruptGuard::InterruptGuard(Stops stops) : stops_{stops} {
  change_state([&] {
    ++signal_state.guards;
    if (stops == Stops::any_request) ++signal_state.guards_of_any;
  });
}

InterruptGuard::~InterruptGuard() {
  change_state([&] {
    count_down(signal_state.guards);
    if (stops_ == Stops::any_request) count_down(signal_state.guards_of_any);
    if (signal_state.guards > 0) return;
    cancel_reminder();
    signal_state.first_signal_ns = signal_state.first_signal = 0;
  });
}

Unguarded::Unguarded() {
  change_state([] { ++signal_state.unguarded; });
}

Unguarded::~Unguarded() {
  change_state([] { count_down(signal_state.unguarded); });
}

int interrupt_signal() noexcept {
  const int number = signal_state.first_signal.load(std::memory_order_relaxed);
  if (number != 0) cancel_reminder();
  return number;
}

void set_last_words(LastWords* words) {
  change_state([&] { signal_state.last_words = words; });
  // The words that are being said must stay alive, and nothing may be saved a second time.
  while (signal_state.speaker != 0 && signal_state.speaker != gettid()) pause();
}

void say_last_words() noexcept {
  if (own_last_words() == nullptr) return;
  pid_t first = 0;
  if (signal_state.speaker.compare_exchange_strong(first, gettid())) {
    if (LastWords* words = own_last_words()) words->say();
    return;
  }
  while (signal_state.speaker != gettid()) pause();
}

SignalsHeld::SignalsHeld() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsHeld::~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace stepbench
