#include <algorithm>
#include <filesystem>
#include <fstream>

#include "stepbench/tracers/cupti/capture.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

std::filesystem::path h100_file(const char* name) {
  return std::filesystem::path{__FILE__}.parent_path() / "h100" / name;
}

Trace h100_trace(const char* name) {
  Trace trace;
  cuda::add_to_trace(cuda::load_capture(h100_file(name)), trace);
  std::ranges::sort(trace.events, {}, &Event::start_ns);
  return trace;
}

}  // namespace

TEST_CASE("a real GPU's records give the times that its events gave") {
  Trace trace = h100_trace("known_work.cupti");
  std::erase_if(trace.events, [](const Event& event) { return event.kind == EventKind::span; });
  REQUIRE(trace.events.size() == 50);
  std::ifstream by_events{h100_file("known_work_events_ns.txt")};
  // A kernel runs before each piece of timed work.
  for (std::size_t i = 1; i < trace.events.size(); i += 2) {
    double expected_ns = 0;
    REQUIRE(by_events >> expected_ns);
    const auto traced_ns = static_cast<double>(trace.events[i].end_ns - trace.events[i].start_ns);
    CHECK(std::abs(traced_ns / expected_ns - 1) < 0.02);
  }
  CHECK(trace.names[trace.events.back().name] == "Memcpy DtoH (Device -> Pinned)");
  CHECK(trace.events.back().bytes == 128 << 20);
}

TEST_CASE("in a real GPU's records every kernel has its launch, also in a graph") {
  const Trace trace =
      h100_trace(GENERATE("mnist_mlp_cuda_graph_true.cupti", "mnist_mlp_pinned_false.cupti"));
  // 11 steps of 17 kernels and 2 copies.
  CHECK(std::ranges::count(trace.events, EventKind::kernel, &Event::kind) == 187);
  CHECK(std::ranges::count(trace.events, EventKind::copy, &Event::kind) == 22);
  for (const auto& [loss, count] : trace.quality) {
    CAPTURE(loss);
    CHECK(count == 0);
  }
}
