#include "tests/programs/stand_in/device.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <set>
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
  std::map<std::uint32_t, std::deque<Work>> streams;
  std::set<std::string> loaded_kernels;
  std::optional<std::uint32_t> capturing;
  std::vector<Work> graph;
  Ns time_ns = 0;
  DriverState driver;
};

State& state() {
  static State& only = *new State;
  return only;
}

void spin(Ns duration_ns) {
  for (const Ns until = now_ns() + duration_ns; now_ns() < until;) {
  }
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

void set_listener(void (*listener)(const Record&)) { state().listener = listener; }

void report(const Record& record) {
  if (const auto listener = state().listener.load()) listener(record);
}

Call::Call(std::string function)
    : record_{.kind = function.starts_with("cuda") ? abi::Kind::runtime : abi::Kind::driver,
              .name = std::move(function),
              .start_ns = now_ns(),
              .correlation = ++state().correlations} {}

Call::~Call() {
  record_.end_ns = now_ns();
  report(record_);
}

void enqueue(const Call& call, Work work) {
  const std::lock_guard lock{state().mutex};
  work.record.correlation = call.correlation();
  if (state().capturing == work.record.stream) {
    state().graph.push_back(std::move(work));
  } else {
    state().streams[work.record.stream].push_back(std::move(work));
  }
}

void launch(const std::string& kernel, std::uint32_t stream, std::function<void()> run,
            std::uint32_t device) {
  const Call call{"cudaLaunchKernel"};
  const std::lock_guard lock{state().mutex};
  if (state().loaded_kernels.insert(kernel).second) {
    const Ns start = now_ns();
    spin(fault("load_us") * 1000);
    report({.kind = abi::Kind::overhead,
            .start_ns = start,
            .end_ns = now_ns(),
            .type = static_cast<std::uint32_t>(abi::Overhead::lazy_function_loading)});
  }
  spin(fault("launch_us") * 1000);
  enqueue(
      call,
      {{.kind = abi::Kind::concurrent_kernel, .name = kernel, .device = device, .stream = stream},
       std::move(run)});
}

void launch_lasting(const std::string& kernel, Ns duration_ns, std::uint32_t stream,
                    std::uint32_t device) {
  launch(kernel, stream, [=] { spin(duration_ns); }, device);
}

void drain_stream(std::uint32_t stream, const std::function<bool()>& done) {
  const std::lock_guard lock{state().mutex};
  if (state().capturing == stream) complain("a wait for a stream that is being captured");
  state().time_ns = now_ns();
  for (std::deque<Work>& queue = state().streams[stream]; !queue.empty() && !(done && done());) {
    Work work = std::move(queue.front());
    queue.pop_front();
    work.record.start_ns = state().time_ns;
    work.run();
    if (work.record.kind == abi::Kind{}) continue;
    work.record.end_ns = state().time_ns = now_ns();
    report(work.record);
  }
}

void drain_device(std::uint32_t device) {
  const std::lock_guard lock{state().mutex};
  for (const auto& [stream, queue] : state().streams) {
    if (!queue.empty() && queue.front().record.device == device) drain_stream(stream);
  }
}

bool idle() {
  const std::lock_guard lock{state().mutex};
  return std::ranges::all_of(state().streams,
                             [](const auto& entry) { return entry.second.empty(); });
}

Ns device_time_ns() { return state().time_ns; }

void begin_capture(std::uint32_t stream) { state().capturing = stream; }

std::vector<Work> end_capture() {
  state().capturing.reset();
  return std::exchange(state().graph, {});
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

void reset() {
  set_faults("");
  state().streams.clear();
  state().loaded_kernels.clear();
  driver() = {};
  context_stack().clear();
}

}  // namespace stepbench::stand_in
