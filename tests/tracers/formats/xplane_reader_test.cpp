#include <protozero/pbf_writer.hpp>
#include <random>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using protozero::pbf_writer;

namespace {

struct XEvent {
  std::string name;
  std::int64_t offset_ps, duration_ps;
  std::string stat{};
  std::int64_t value = 0;
  std::string second_stat{};
  std::int64_t second_value = 0;
};

using XLines = std::vector<std::pair<std::string, std::vector<XEvent>>>;

void add_name(pbf_writer& plane, int field, std::int64_t id, const std::string& name) {
  pbf_writer entry{plane, static_cast<protozero::pbf_tag_type>(field)};
  entry.add_int64(1, id);
  pbf_writer{entry, 2}.add_string(2, name);
}

std::string plane_of(const std::string& name, const XLines& lines) {
  std::string bytes;
  pbf_writer space{bytes};
  pbf_writer plane{space, 1};
  plane.add_string(2, name);
  std::vector<XEvent> all;
  for (const auto& [line_name, events] : lines) {
    pbf_writer line{plane, 3};
    line.add_string(2, line_name);
    line.add_int64(3, 1000);
    for (const XEvent& event : events) {
      all.push_back(event);
      pbf_writer message{line, 4};
      message.add_int64(1, std::ssize(all));
      message.add_int64(2, event.offset_ps);
      message.add_int64(3, event.duration_ps);
      for (const int second : {0, 1}) {
        pbf_writer stat{message, 4};
        stat.add_int64(1, 2 * std::ssize(all) + second);
        stat.add_int64(4, second == 1 ? event.second_value : event.value);
      }
    }
  }
  for (std::int64_t id = 1; id <= std::ssize(all); ++id) {
    add_name(plane, 4, id, all[id - 1].name);
    add_name(plane, 5, 2 * id, all[id - 1].stat);
    add_name(plane, 5, 2 * id + 1, all[id - 1].second_stat);
  }
  plane.commit();
  return bytes;
}

std::string host_plane() {
  return plane_of("/host:CPU",
                  {{"python",
                    {{"train", 0, 90'000, "step_num", 4},
                     {"dense/MatMul:MatMul", 1'499, 9'001},
                     {"gemm", 2'000, 1'000, "correlation_id", 3}}},
                   {"tf_data_private_threadpool", {{"DecodePng:DecodePng", 0, 80'000}}}});
}

std::string gpu_plane(int number, std::int64_t step_start_ps) {
  return plane_of("/device:GPU:" + std::to_string(number),
                  {{"Stream #7(Compute)", {{"gemm", 5'000, 20'000, "correlation_id", 3}}},
                   {"XLA Ops", {{"dot", 5'000, 20'000}}},
                   {"Steps", {{"0", step_start_ps, 30'000}}}});
}

}  // namespace

TEST_CASE("an XPlane gives its host's steps, its ops and its streams, but no derived line") {
  const TraceFile file = parse_trace(host_plane() + gpu_plane(2, 0));
  const Trace& trace = file.trace;
  CHECK(file.source.format == "xplane");
  REQUIRE(trace.steps.size() == 1);
  CHECK(trace.steps[0].index == 4);
  CHECK(trace.steps[0].wall_ns() == 90);
  REQUIRE(trace.events.size() == 4);
  CHECK(trace.names[trace.events[0].name] == "dense/MatMul");
  CHECK(trace.events[0].start_ns == 1001);
  CHECK(trace.events[0].end_ns == 1011);
  CHECK(trace.events[1].category == Category::launch);
  CHECK(trace.tracks[trace.events[2].track].role == TrackRole::background);
  CHECK(trace.events[3].correlation == trace.events[1].correlation);
  CHECK(trace.tracks[trace.events[3].track].device == 2);
}

TEST_CASE("a consumer is linked to the latest producer with its type and id") {
  const Trace trace =
      parse_trace(plane_of("/host:CPU", {{"pool",
                                          {{"task", 30'000, 1'000, "_ct", 2, "_c", 5},
                                           {"other type", 40'000, 1'000, "_ct", 3, "_c", 5}}},
                                         {"python",
                                          {{"earlier", 0, 1'000, "_pt", 2, "_p", 5},
                                           {"schedule", 10'000, 1'000, "_pt", 2, "_p", 5}}}}))
          .trace;
  REQUIRE(trace.links.size() == 1);
  const Link& link = trace.links[0];
  CHECK(trace.names[link.name] == "schedule");
  CHECK((trace.tracks[link.from_track].name == "python" && link.from_ns == 1010));
  CHECK((trace.tracks[link.to_track].name == "pool" && link.to_ns == 1030));
}

TEST_CASE("devices that mark one step at the same time give one step") {
  const Trace together = parse_trace(gpu_plane(0, 0) + gpu_plane(1, 10'000)).trace;
  REQUIRE(together.steps.size() == 1);
  CHECK(together.steps[0].wall_ns() == 40);
  CHECK(parse_trace(gpu_plane(0, 0) + gpu_plane(1, 50'000)).trace.steps.size() == 2);
}

TEST_CASE("a device of an unknown vendor is read from its ops") {
  const Trace trace = parse_trace(plane_of("/device:NPU:0", {{"XLA Modules", {{"jit_f", 0, 9'000}}},
                                                             {"XLA Ops", {{"dot", 0, 5'000}}}}))
                          .trace;
  REQUIRE(trace.events.size() == 1);
  CHECK(trace.events[0].category == Category::device_ops);
}

TEST_CASE("an XPlane cut at any byte gives its whole planes, or an error") {
  const std::string bytes = host_plane() + gpu_plane(0, 0);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const std::string_view cut{bytes.data(), size};
    INFO(size << " bytes");
    if (size < host_plane().size()) {
      CHECK_THROWS_AS(parse_trace(cut), InputError);
      continue;
    }
    const Trace trace = parse_trace(cut).trace;
    CHECK(trace.events.size() == 3);
    CHECK(trace.quality.contains("cut_short") == (size > host_plane().size()));
  }
}

TEST_CASE("a randomly damaged XPlane gives a sound trace or an InputError") {
  const std::string whole = host_plane() + gpu_plane(0, 0);
  std::mt19937 random{2};
  int read = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string bytes = whole;
    for (int edit = 0; edit < 2; ++edit)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const Trace trace = parse_trace(bytes).trace;
      REQUIRE(std::ranges::all_of(trace.events, [&](const Event& event) {
        return event.start_ns <= event.end_ns && event.track < trace.tracks.size();
      }));
      ++read;
    } catch (const InputError&) {
      continue;
    }
  }
  CHECK(read > 1000);
}

TEST_CASE("the kernel of an eager TensorFlow op is an op, but that of a tf.function is not") {
  const Trace trace =
      parse_trace(plane_of("/host:CPU", {{"python",
                                          {{"EagerLocalExecute: MatMul", 0, 50'000},
                                           {"KernelAndDeviceFunc::Run", 10'000, 30'000},
                                           {"EagerLocalExecute: __inference_f_1", 60'000, 50'000},
                                           {"KernelAndDeviceFunc::Run", 70'000, 20'000}}}}))
          .trace;
  std::vector<std::pair<std::string, Ns>> ops;
  for (const Event& event : trace.events) {
    if (event.category != Category::host_ops) continue;
    ops.emplace_back(trace.names[event.name], event.end_ns - event.start_ns);
  }
  CHECK(ops == decltype(ops){{"MatMul", 30}});
}

TEST_CASE("an op that a thread pool finishes lasts until its end mark") {
  constexpr std::int64_t us = 1'000'000;
  const Trace trace =
      parse_trace(
          plane_of("/host:CPU",
                   {{"pool", {{"end: conv", 900 * us, us}}},
                    {"executor",
                     {{"conv", 0, 50 * us, "hlo_op", 1},
                      {"add", 60 * us, 10 * us, "hlo_op", 1},
                      {"end: add", 69 * us, us / 2},
                      {"ThunkExecutor::Execute (wait for completion)", 80 * us, 830 * us}}}}))
          .trace;
  std::map<std::string, const Event*> named;
  for (const Event& event : trace.events) named[trace.names[event.name]] = &event;
  REQUIRE(named.size() == 3);
  CHECK(named["conv"]->end_ns - named["conv"]->start_ns == 900'000);
  CHECK(named["add"]->end_ns - named["add"]->start_ns == 10'000);
  CHECK(named["conv"]->track != named["add"]->track);
}

TEST_CASE("such an op ends where the thread that marks its end began to run its successors") {
  constexpr std::int64_t us = 1'000'000;
  const Trace trace =
      parse_trace(plane_of("/host:CPU", {{"pool",
                                          {{"ThunkExecutor::Execute", 300 * us, 599 * us},
                                           {"dot", 301 * us, 590 * us, "hlo_op", 1},
                                           {"end: tanh", 900 * us, us}}},
                                         {"executor", {{"tanh", 0, 50 * us, "hlo_op", 1}}}}))
          .trace;
  const auto op = std::ranges::find_if(
      trace.events, [&](const Event& event) { return trace.names[event.name] == "tanh"; });
  REQUIRE(op != trace.events.end());
  CHECK(op->end_ns - op->start_ns == 300'000);
}
