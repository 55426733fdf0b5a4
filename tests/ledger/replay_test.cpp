#include <map>
#include <random>

#include "stepbench/ledger/replay/critical_path.hpp"
#include "stepbench/ledger/replay/tracer_cost.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;
using testing::MadeTrace;

namespace {

// The step's length in µs, with the events of each of these names made shorter by so many µs.
double replayed_us(const MadeTrace& made, const std::map<std::string, Ns>& saved_us) {
  const replay::Graph graph = replay::graph_of(TraceIndex{made.trace});
  replay::Edits edits{std::vector<Ns>(graph.nodes.size())};
  for (const replay::Node& node : graph.nodes) {
    if (node.event == TraceIndex::no_event) continue;
    const auto saved = saved_us.find(made.trace.names[made.trace.events[node.event].name]);
    if (saved != saved_us.end()) edits.saved_ns[graph.id_of(node)] = saved->second * 1000;
  }
  return replay::replay(graph, edits).step_ns() / 1000;
}

std::map<std::string, Ns> path_us(const MadeTrace& made) {
  const replay::Graph graph = replay::graph_of(TraceIndex{made.trace});
  std::map<std::string, Ns> path;
  for (const auto& stretch : critical_path(replay::replay(graph), made.trace.steps[0])) {
    const EventIndex event = graph.nodes[stretch.node].event;
    if (stretch.length_ns == 0) continue;
    path[event == TraceIndex::no_event ? "" : made.trace.names[made.trace.events[event].name]] +=
        stretch.length_ns / 1000;
  }
  return path;
}

// The host prepares, launches two kernels, does hidden work and then waits for the device.
MadeTrace device_bound(bool sync_recorded) {
  MadeTrace made;
  made.step(0, 1010);
  made.add("prepare", 0, 95);
  made.kernel("first", 95, 100, 600);
  made.kernel("second", 100, 600, 1000);
  made.add("hidden", 105, 400);
  made.add("sync", 400, 1010, Category::wait);
  if (sync_recorded)
    made.link(LinkKind::device_sync, MadeTrace::stream, 400, MadeTrace::main, 1010);
  return made;
}

}  // namespace

TEST_CASE("only work on the critical path shortens a step that waits for a device") {
  const MadeTrace made = device_bound(GENERATE(true, false));
  CHECK(path_us(made) ==
        std::map<std::string, Ns>{
            {"prepare", 95}, {"launch", 5}, {"first", 500}, {"second", 400}, {"sync", 10}});
  CHECK(replayed_us(made, {{"hidden", 200}}) == 1010);
  CHECK(replayed_us(made, {{"prepare", 50}}) == 960);
  CHECK(replayed_us(made, {{"first", 300}}) == 710);
  CHECK(replayed_us(made, {{"first", 500}, {"second", 400}}) == 410);  // the host is the limit now
}

TEST_CASE("a recorded wait that had slack binds once the host is faster") {
  MadeTrace made;
  made.step(0, 1000);
  made.kernel("kernel", 0, 5, 500);
  made.add("host", 5, 990);
  made.add("sync", 990, 1000, Category::wait);
  made.link(LinkKind::stream_sync, MadeTrace::stream, 990, MadeTrace::main, 1000);
  CHECK(replayed_us(made, {{"kernel", 400}}) == 1000);
  CHECK(replayed_us(made, {{"host", 900}}) == 510);
}

TEST_CASE("a stream that waits for another follows it") {
  MadeTrace made;
  made.step(0, 800);
  made.kernel("copy", 0, 5, 500);
  made.link(LinkKind::stream_wait, MadeTrace::stream, 10, MadeTrace::other_stream, 15);
  made.kernel("compute", 20, 500, 800, MadeTrace::other_stream);
  made.add("sync", 25, 800, Category::wait);
  made.link(LinkKind::stream_sync, MadeTrace::other_stream, 25, MadeTrace::main, 800);
  CHECK(replayed_us(made, {{"copy", 200}}) == 600);
  CHECK(path_us(made).at("copy") == 495);
}

TEST_CASE("a wait for a worker shrinks with its work, and a sleep beside that work does not") {
  MadeTrace made;
  made.add("dispatch", 0, 100, Category::framework);
  made.add("op", 120, 1000, Category::host_ops, MadeTrace::worker);
  const Ns woken = GENERATE(1020, 5000);
  made.off_cpu(100, woken);
  made.step(0, woken);
  CHECK(replayed_us(made, {{"op", 500}}) == (woken == 1020 ? 520 : 5000));
  CHECK(replayed_us(made, {{"dispatch", 60}}) == static_cast<double>(woken - 60));
}

TEST_CASE("an op whose range closes late is on the path if a worker that waited for it woke up") {
  MadeTrace made;
  made.step(0, 1010);
  made.add("dispatch", 0, 100, Category::framework);
  made.add("op", 110, 1400, Category::host_ops, MadeTrace::worker);
  made.off_cpu(100, 1000);
  const Ns woken = GENERATE(990, 500);
  made.add("completion", 120, woken, Category::wait,
           made.trace.add_track({.role = TrackRole::worker, .id = 3}));
  CHECK(path_us(made)["op"] == (woken == 990 ? 890 : 0));
}

TEST_CASE("a consumer cannot run ahead of the producer that hands it a batch") {
  MadeTrace made;
  made.trace.tracks[MadeTrace::worker].role = TrackRole::background;
  made.step(0, 1000);
  made.add("decode", 0, 900, Category::input, MadeTrace::worker);
  made.add("model", 0, 500);
  made.add("next", 500, 910, Category::input);
  made.link(LinkKind::flow, MadeTrace::worker, 900, MadeTrace::main, 908);
  CHECK(replayed_us(made, {{"model", 300}}) == 1000);
  CHECK(replayed_us(made, {{"decode", 300}}) == 700);
}

TEST_CASE("a tracer's cost comes out where it fell, and one put too high spares distant work") {
  MadeTrace made;
  made.step(0, 2000);
  for (Ns at = 0; at < 1000; at += 10) made.add("op", at + 2, at + 8);
  made.add("planted", 1000, 2000, Category::python);
  const bool too_high = GENERATE(false, true);
  made.cost("op", too_high ? 12 : 4, 2);
  const replay::Graph graph = replay::graph_of(TraceIndex{made.trace});
  const replay::CostEdits cost = replay::without_tracers(graph);
  const Trace moved = replay::replay(graph, cost.edits).trace();
  CHECK(cost.events == std::vector<std::int64_t>{100});
  CHECK(moved.events[50].end_ns - moved.events[50].start_ns == (too_high ? 0 : 2000));
  CHECK(moved.events[100].end_ns - moved.events[100].start_ns >= (too_high ? 940'000 : 1'000'000));
  if (!too_high) CHECK(moved.steps[0].wall_ns() == 1'400'000);
}

TEST_CASE("in any trace, no edits change nothing, and savings never lengthen a step") {
  std::mt19937 random{16};
  const auto below = [&](Ns limit) { return static_cast<Ns>(random() % limit); };
  for (int round = 0; round < 300; ++round) {
    MadeTrace made;
    made.step(0, 400);
    made.step(400 + below(50), 1000);
    for (int i = 0; i < 25; ++i) {
      const Ns start = below(100) * 10;
      const Ns end = start + below(20) * 10;
      const auto track = [&] { return static_cast<TrackId>(below(4)); };
      if (i % 5 == 0)
        made.kernel("kernel", below(995), start, end, 2 + static_cast<TrackId>(below(2)));
      if (i % 9 == 0 && round % 2 == 0) made.off_cpu(start, end);
      if (i % 3 == 0)
        made.link(static_cast<LinkKind>(1 + below(6)), track(), below(1000), track(), end);
      made.add("event", start, end, static_cast<Category>(below(14)),
               static_cast<TrackId>(below(2)));
    }
    const Trace trace = replay::cut_out(made.trace, made.trace.steps);
    const replay::Graph graph = replay::graph_of(TraceIndex{trace});
    const replay::Schedule same = replay::replay(graph);
    replay::Edits edits;
    for (const replay::Node& node : graph.nodes) {
      REQUIRE(same.end_ns(graph.id_of(node)) == node.end_ns);
      edits.saved_ns.push_back(below(2) * below(50'000));
    }
    const replay::Schedule faster = replay::replay(graph, edits);
    const Trace moved = faster.trace();
    REQUIRE(moved.steps[1].end_ns <= 1'000'000);
    for (std::size_t i = 0; i < 2; ++i) {
      Ns path_ns = 0;
      for (const auto& stretch : critical_path(faster, trace.steps[i])) {
        REQUIRE(stretch.length_ns >= 0);
        path_ns += stretch.length_ns;
      }
      REQUIRE(path_ns == moved.steps[i].wall_ns());
    }
  }
}

TEST_CASE("page faults that the tracers cause on workers come off their ops, by length") {
  MadeTrace made;
  made.step(0, 1000);
  made.add("own", 0, 100);
  made.add("join", 100, 1000, Category::wait);
  made.add("short", 100, 400, Category::host_ops, MadeTrace::worker);
  made.add("long", 400, 1000, Category::host_ops, MadeTrace::worker);
  made.trace.counters.push_back({0, made.trace.names.intern(worker_faults_counter), 90'000});
  const replay::Graph graph = replay::graph_of(TraceIndex{made.trace});
  const replay::Schedule schedule = replay::replay(graph, replay::without_tracers(graph).edits);
  CHECK(schedule.step_ns() == Approx(910'000));
  CHECK(schedule.time_on(MadeTrace::worker, 400'000) == Approx(370'000));
}

TEST_CASE("a copy that blocks its call waits for the kernels before it, and not for that call") {
  MadeTrace made;
  made.step(0, 1000);
  made.kernel("gemm", 0, 10, 900);
  made.add("cudaMemcpy", 20, 1000, Category::transfer).correlation = 9;
  Event& copy = made.add("Memcpy DtoH", 900, 990, Category::transfer, MadeTrace::stream);
  copy.kind = EventKind::copy;
  copy.correlation = 9;
  CHECK(path_us(made)["gemm"] == 890);
  CHECK(replayed_us(made, {{"gemm", 400}}) == Approx(600));
}
