// gpu_known_work CAPTURE: times kernels and copies with CUDA events and with our tracer at once,
// saves the raw records as CAPTURE, and prints both times of each as JSON.
#include <algorithm>
#include <functional>
#include <iostream>

#include "stepbench/support/json_writer.hpp"
#include "stepbench/tracers/cupti/capture.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/workloads/mnist/cuda/module/handles.hpp"
#include "tests/programs/gpu_check/churn.hpp"

namespace {

using namespace stepbench;

constexpr int repeats = 5;
constexpr int rounds = 2'000'000;  // some milliseconds, against an event's error of microseconds
constexpr std::size_t bytes = 128 << 20;

struct Case {
  std::string what;
  std::string traced_name;
  std::function<void()> queue;
  std::vector<double> events_ns{};
};

// A kernel runs first, so that the work and both events are queued by the time it ends, and the
// events see no launch latency.
double time_with_events(cudaStream_t stream, const std::function<void()>& lead, const Case& work) {
  const cuda::StreamEvent start = cuda::make_event(cudaEventDefault);
  const cuda::StreamEvent end = cuda::make_event(cudaEventDefault);
  lead();
  cuda::check(cudaEventRecord(start.get(), stream), "recording an event");
  work.queue();
  cuda::check(cudaEventRecord(end.get(), stream), "recording an event");
  cuda::finish(stream);
  float ms = 0;
  cuda::check(cudaEventElapsedTime(&ms, start.get(), end.get()), "reading the events");
  return ms * 1e6;
}

std::vector<Event> device_work(const Trace& trace) {
  std::vector<Event> work = trace.events;
  std::erase_if(work, [](const Event& event) { return event.kind == EventKind::span; });
  std::ranges::sort(work, {}, &Event::start_ns);
  return work;
}

void print(const std::vector<Case>& cases, const Trace& trace) {
  const std::vector<Event> work = device_work(trace);
  if (work.size() != cases.size() * repeats * 2) {
    throw Error("the tracer saw " + std::to_string(work.size()) + " pieces of device work, not " +
                std::to_string(cases.size() * repeats * 2));
  }
  JsonWriter json{std::cout};
  json.begin_object().key("quality").begin_object();
  for (const auto& [name, count] : trace.quality) json.key(name).integer(count);
  json.end().key("timings").begin_array();
  std::size_t next = 1;
  for (const Case& each : cases) {
    for (const double events_ns : each.events_ns) {
      const Event& event = work[next];
      next += 2;
      json.begin_object().key("what").string(each.what).key("events_ns").number(events_ns);
      json.key("traced_ns")
          .integer(event.end_ns - event.start_ns)
          .key("bytes")
          .integer(event.bytes);
      json.key("name")
          .string(trace.names[event.name])
          .key("expected_name")
          .string(each.traced_name)
          .end();
    }
  }
  json.end().end();
}

void check_known_work(const std::filesystem::path& capture) {
  const cuda::Stream owner = cuda::make_stream();
  CUstream_st* const stream = owner.get();
  const auto value = cuda::device_array<float>(1, stream);
  const auto on_device = cuda::device_array<char>(bytes, stream);
  const auto on_host = cuda::pinned_array<char>(bytes);
  const auto churn = [&](int times) {
    cuda::check(gpu_check::launch({value.get(), rounds * times}, stream), "launching a kernel");
  };
  churn(1);
  cuda::finish(stream);

  cuda::CuptiTracer tracer{{.save_capture = capture}};
  tracer.start();
  const cuda::Graph graph = cuda::capture(stream, [&] { churn(4); });
  std::vector<Case> cases{
      {"short kernel", "churn", [&] { churn(1); }},
      {"long kernel", "churn", [&] { churn(8); }},
      {"kernel in a graph", "churn",
       [&] { cuda::check(cudaGraphLaunch(graph.get(), stream), "replaying a graph"); }},
      {"copy to the device", "Memcpy HtoD (Pinned -> Device)",
       [&] { cuda::copy(on_device.get(), on_host.get(), bytes, cudaMemcpyHostToDevice, stream); }},
      {"copy from the device", "Memcpy DtoH (Device -> Pinned)",
       [&] { cuda::copy(on_host.get(), on_device.get(), bytes, cudaMemcpyDeviceToHost, stream); }}};
  for (Case& work : cases) {
    for (int i = 0; i < repeats; ++i)
      work.events_ns.push_back(time_with_events(stream, [&] { churn(1); }, work));
  }
  Trace live;
  tracer.stop(live);
  if (tracer.obstacle()) throw cuda::Unavailable(*tracer.obstacle());

  Trace replayed;
  add_to_trace(cuda::load_capture(capture), replayed);
  if (replayed.events.size() != live.events.size())
    throw Error("the saved records differ from the live ones");
  print(cases, replayed);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw InputError("usage: gpu_known_work CAPTURE");
    check_known_work(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
