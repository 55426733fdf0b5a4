#include "tests/programs/stand_in/device.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::stand_in {
namespace {

std::map<std::string, std::int64_t> parse_faults(const char* words) {
  std::map<std::string, std::int64_t> faults;
  for (const std::string& word : split(words == nullptr ? "" : words, ',')) {
    const auto sides = split(word, '=');
    faults[sides.front()] = sides.size() == 2 ? parse_integer(sides.back()) : 1;
  }
  return faults;
}

struct State {
  std::recursive_mutex mutex;
  std::map<std::string, std::int64_t> faults = parse_faults(std::getenv("STAND_IN_FAULTS"));
  std::vector<std::string> complaints;
  std::atomic<void (*)(const Record&)> listener{nullptr};
  std::atomic<std::uint32_t> correlations{0};
  std::atomic<void (*)(const Record&)> launch_listener{nullptr};
  std::atomic<Ns> simulated_ns{0};  // 0 while the clock is real
  DriverState driver;
};

State& state() {
  static State& only = *new State;
  return only;
}

}  // namespace

void set_faults(const std::string& words) { state().faults = parse_faults(words.c_str()); }

std::int64_t fault(const std::string& name) {
  const auto found = state().faults.find(name);
  return found == state().faults.end() ? 0 : found->second;
}

void complain(const std::string& what) {
  const std::lock_guard lock{state().mutex};
  std::cerr << "stand-in: " << what << '\n';
  state().complaints.push_back(what);
}

std::vector<std::string> take_complaints() {
  const std::lock_guard lock{state().mutex};
  return std::exchange(state().complaints, {});
}

Ns clock() { return state().simulated_ns != 0 ? state().simulated_ns.load() : now_ns(); }

void simulate_clock() { state().simulated_ns = now_ns(); }

void pass_until(Ns time_ns) {
  constexpr Ns oversleep_ns = 300'000;
  if (state().simulated_ns != 0) {
    state().simulated_ns = std::max(time_ns, clock());
    return;
  }
  std::this_thread::sleep_for(std::chrono::nanoseconds{time_ns - now_ns() - oversleep_ns});
  while (now_ns() < time_ns) {
  }
}

void spend(Ns duration_ns) {
  const Ns until = clock() + duration_ns;
  if (state().simulated_ns != 0) return pass_until(until);
  while (now_ns() < until) {
  }
}

void set_launch_listener(void (*listener)(const Record&)) { state().launch_listener = listener; }

void announce(const Record& record) {
  if (const auto listener = state().launch_listener.load()) listener(record);
}

std::uint32_t last_correlation() { return state().correlations; }

void set_listener(void (*listener)(const Record&)) { state().listener = listener; }

void report(const Record& record) {
  if (const auto listener = state().listener.load()) listener(record);
}

Call::Call(std::string function)
    : record_{.kind = function.find("cuda") != std::string::npos ? abi::Kind::runtime
                                                                 : abi::Kind::driver,
              .name = std::move(function),
              .start_ns = clock(),
              .correlation = ++state().correlations} {
  spend(fault("call_ns"));
}

Call::~Call() {
  record_.end_ns = clock();
  report(record_);
}

DriverState& driver() { return state().driver; }

std::vector<int>& context_stack() {
  thread_local std::vector<int> stack;
  return stack;
}

void use_device(int ordinal) {
  driver().initialised = driver().active[ordinal] = true;
  context_stack() = {ordinal};
}

void note_memory(const void* address, std::int64_t bytes) {
  driver().used_bytes += bytes;
  report({.kind = abi::Kind::memory,
          .start_ns = clock(),
          .bytes = static_cast<std::uint64_t>(std::abs(bytes)),
          .type = bytes > 0 ? abi::allocation : abi::allocation + 1,
          .address = reinterpret_cast<std::uintptr_t>(address)});
}

void reset() {
  set_faults("");
  reset_streams();
  state().simulated_ns = 0;
  driver().initialised = false;
  driver().used_bytes = 0;
  for (int i = 0; i < DriverState::devices; ++i) {
    driver().active[i] = false;
    driver().references[i] = 0;
  }
  context_stack().clear();
}

}  // namespace stepbench::stand_in

/// For tests in Python: what a library's call does that launches a kernel.
extern "C" void stand_in_launch(const char* kernel, std::int64_t duration_ns, void* stream) {
  using namespace stepbench::stand_in;
  use_device(0);
  launch_lasting(kernel, duration_ns, stream_of(stream));
}
