// The stand-in GPU's streams: when each piece of work runs, and what waits for it.
#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "tests/programs/stand_in/device.hpp"

namespace stepbench::stand_in {

struct Mark {
  std::uint32_t stream = 0;
  std::optional<Ns> time_ns{};  // known once all work before it has its times
  bool passed = false;          // that work has been computed and reported
};

namespace {

struct Queued {
  Work work;
  std::shared_ptr<Mark> end;
};

struct Stream {
  std::uint32_t device = 0;
  std::deque<Queued> queue{};
  std::size_t placed = 0;  // the first of the queue, which have their times
  Ns free_ns = 0;
  std::shared_ptr<Mark> last{};
};

struct Streams {
  std::map<std::uint32_t, Stream> all{{default_stream, {0}}, {default_stream + 1, {1}}};
  std::uint32_t newest = 100;
  std::deque<std::shared_ptr<Mark>> launches;
  std::set<std::string> loaded_kernels;
  std::optional<std::uint32_t> capturing;
  std::vector<Work> graph;
  std::int64_t kernels = 0;
  std::int64_t waits = 0;
  std::optional<Ns> crash_ns;
  bool cold = false;
};

std::recursive_mutex& mutex() {
  static std::recursive_mutex& only = *new std::recursive_mutex;
  return only;
}

Streams& streams() {
  static Streams& only = *new Streams;
  return only;
}

std::optional<Ns> planned_time(const Event& event) {
  Ns latest = 0;
  for (const auto& mark : event) {
    if (!mark->time_ns) return std::nullopt;
    latest = std::max(latest, *mark->time_ns);
  }
  return latest;
}

Ns length_of(const Work& work, Ns start_ns) {
  Streams& state = streams();
  if (work.record.kind == abi::Kind::memset && std::cmp_greater_equal(work.record.bytes, l2_bytes))
    state.cold = true;
  if (work.record.kind != abi::Kind::concurrent_kernel) return work.duration_ns;
  if (++state.kernels == fault("crash_at")) state.crash_ns = start_ns;
  return work.duration_ns * (throttled_at(start_ns) ? 2 : 1) +
         (std::exchange(state.cold, false) ? fault("cold_us") * 1000 : 0);
}

bool place_next(Stream& stream) {
  if (stream.placed == stream.queue.size()) return false;
  auto& [work, end] = stream.queue[stream.placed];
  const std::optional<Ns> after_ns = planned_time(work.after);
  if (!after_ns || (work.ready && !work.ready())) return false;
  Record& record = work.record;
  record.start_ns =
      std::max({record.start_ns, stream.free_ns, *after_ns, work.ready ? clock() : 0});
  end->time_ns = stream.free_ns = record.end_ns =
      record.start_ns + length_of(work, record.start_ns);
  ++stream.placed;
  return true;
}

void place_all() {
  for (bool more = true; std::exchange(more, false);) {
    for (auto& [number, stream] : streams().all) {
      while (place_next(stream)) more = true;
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain of streams that wait for each other
void pass(const Event& event) {
  for (const auto& mark : event) {
    Stream& stream = streams().all[mark->stream];
    while (!mark->passed && !stream.queue.empty()) {
      pass(stream.queue.front().work.after);
      const auto [work, end] = std::move(stream.queue.front());
      stream.queue.pop_front();
      --stream.placed;
      if (work.run) work.run();
      if (work.record.kind != abi::Kind{}) report(work.record);
      end->passed = true;
    }
  }
}

// A held stream is let go by another thread, in real time.
void block_until(const Event& event) {
  std::unique_lock lock{mutex()};
  for (place_all(); !planned_time(event); place_all()) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds{100});
    lock.lock();
  }
  const Ns end_ns = *planned_time(event);
  lock.unlock();
  if (end_ns > clock()) pass_until(end_ns + fault("wake_us") * 1000);
}

std::shared_ptr<Mark> push(Work work) {
  const std::lock_guard lock{mutex()};
  const std::uint32_t number = work.record.stream;
  Stream& stream = streams().all.try_emplace(number, Stream{work.record.device}).first->second;
  work.record.device = stream.device;
  work.record.start_ns = clock() + fault("latency_us") * 1000;
  stream.last = std::make_shared<Mark>(Mark{number});
  stream.queue.push_back({std::move(work), stream.last});
  place_all();
  return stream.last;
}

void make_room() {
  const std::size_t most = fault("queue") != 0 ? fault("queue") : 1024;
  std::unique_lock lock{mutex()};
  auto& launches = streams().launches;
  if (launches.size() < most) return;
  const Event oldest{launches.front()};
  launches.pop_front();
  lock.unlock();
  block_until(oldest);
}

}  // namespace

std::uint32_t new_stream(std::uint32_t device) {
  const std::lock_guard lock{mutex()};
  streams().all[++streams().newest].device = device;
  return streams().newest;
}

std::uint32_t device_of(std::uint32_t stream) {
  const std::lock_guard lock{mutex()};
  return streams().all[stream].device;
}

void* handle_of(std::uint32_t stream) { return std::bit_cast<void*>(std::uintptr_t{stream} * 16); }

std::uint32_t stream_of(const void* handle) {
  const auto number = static_cast<std::uint32_t>(std::bit_cast<std::uintptr_t>(handle) / 16);
  if (number != 0) return number;
  if (!context_stack().empty()) return default_stream + context_stack().back();
  complain("a default stream was used without a context");
  return default_stream;
}

void enqueue(const Call& call, Work work) {
  work.record.correlation = call.correlation();
  std::unique_lock lock{mutex()};
  if (streams().capturing == work.record.stream) return streams().graph.push_back(std::move(work));
  if (work.record.kind == abi::Kind{}) return static_cast<void>(push(std::move(work)));
  lock.unlock();
  announce(work.record);
  make_room();
  lock.lock();
  streams().launches.push_back(push(std::move(work)));
}

void launch(const std::string& kernel, std::uint32_t stream, Ns duration_ns,
            std::function<void()> run, std::uint32_t device) {
  const Call call{fault("cuda13_launch") != 0 ? "__cudaLaunchKernel" : "cudaLaunchKernel"};
  std::unique_lock lock{mutex()};
  const bool first = streams().loaded_kernels.insert(kernel).second;
  lock.unlock();
  if (first) {
    const Ns start = clock();
    spend(fault("load_us") * 1000);
    report({.kind = abi::Kind::overhead,
            .start_ns = start,
            .end_ns = clock(),
            .type = static_cast<std::uint32_t>(abi::Overhead::lazy_function_loading)});
  }
  spend(fault("launch_us") * 1000);
  enqueue(
      call,
      {{.kind = abi::Kind::concurrent_kernel, .name = kernel, .device = device, .stream = stream},
       std::move(run),
       duration_ns});
}

void launch_lasting(const std::string& kernel, Ns duration_ns, std::uint32_t stream,
                    std::uint32_t device) {
  launch(kernel, stream, duration_ns, {}, device);
}

Event record_event(std::uint32_t stream, bool timed) {
  return {push({.record = {.stream = stream}, .duration_ns = timed ? fault("event_ns") : 0})};
}

Event record_device(std::uint32_t device) {
  const std::lock_guard lock{mutex()};
  Event event;
  for (const auto& [number, stream] : streams().all) {
    if (stream.device == device && stream.last) event.push_back(stream.last);
  }
  return event;
}

std::optional<Ns> time_of(const Event& event) {
  const std::lock_guard lock{mutex()};
  place_all();
  const std::optional<Ns> time_ns = planned_time(event);
  return time_ns <= clock() ? time_ns : std::nullopt;
}

void wait_for(const Event& event) {
  block_until(event);
  const std::lock_guard lock{mutex()};
  ++streams().waits;
  pass(event);
}

void drain_stream(std::uint32_t stream) {
  std::unique_lock lock{mutex()};
  if (streams().capturing == stream) complain("a wait for a stream that is being captured");
  const std::shared_ptr<Mark> last = streams().all[stream].last;
  lock.unlock();
  wait_for(last ? Event{last} : Event{});
}

void drain_device(std::uint32_t device) { wait_for(record_device(device)); }

std::int64_t waits() {
  const std::lock_guard lock{mutex()};
  return streams().waits;
}

bool idle() {
  const std::lock_guard lock{mutex()};
  return std::ranges::all_of(streams().all, [](const auto& entry) {
    return std::ranges::all_of(entry.second.queue, [](const Queued& queued) {
      return queued.work.record.kind == abi::Kind{};
    });
  });
}

int device_error() {
  constexpr int illegal_address = 700;
  const std::lock_guard lock{mutex()};
  return streams().crash_ns && *streams().crash_ns <= clock() ? illegal_address : 0;
}

bool throttled_at(Ns time_ns) {
  const Ns period_ns = fault("throttle_every_us") * 1000;
  return fault("throttled") != 0 && (period_ns == 0 || 4 * (time_ns % period_ns) >= 3 * period_ns);
}

void begin_capture(std::uint32_t stream) { streams().capturing = stream; }

std::vector<Work> end_capture() {
  streams().capturing.reset();
  return std::exchange(streams().graph, {});
}

void reset_streams() { streams() = {}; }

}  // namespace stepbench::stand_in
