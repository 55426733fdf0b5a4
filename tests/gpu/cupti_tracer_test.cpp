#include "stepbench/tracers/cupti/cupti_tracer.hpp"

#include <unistd.h>

#include <thread>

#include "stepbench/tracers/cupti/capture.hpp"
#include "stepbench/tracers/cupti/cupti_api.hpp"
#include "tests/gpu/stand_in_gpu.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/links.hpp"

using namespace stepbench;
using testing::StandInGpu;

namespace {

std::int64_t kernels_in(const Trace& trace) {
  return std::ranges::count(trace.events, EventKind::kernel, &Event::kind);
}

void launch(int kernels) {
  stand_in::use_device(0);
  for (int i = 0; i < kernels; ++i) stand_in::launch_lasting("k", 100);
}

Trace trace_of(cuda::CuptiTracer& tracer, int kernels) {
  tracer.start();
  launch(kernels);
  Trace trace;
  tracer.stop(trace);
  return trace;
}

cuda::CuptiOptions capped(std::int64_t bytes = testing::small_cap_bytes) {
  return {.cap_bytes = bytes};
}

}  // namespace

TEST_CASE("the stand-in refuses calls in the wrong order") {
  const StandInGpu gpu;
  const cuda::CuptiApi api = cuda::load_cupti({});
  CHECK(api.enable(cuda::abi::Kind::memcpy) != cuda::abi::success);
  void* subscriber = nullptr;
  REQUIRE(api.subscribe(&subscriber, nullptr, nullptr) == cuda::abi::success);
  CHECK(api.enable(cuda::abi::Kind{3}) != cuda::abi::success);
  api.unsubscribe(subscriber);
  CHECK(stand_in::take_complaints().size() == 2);
}

TEST_CASE("the tracer waits for queued work, and records it on our clock and thread ids") {
  const StandInGpu gpu;
  cuda::CuptiTracer tracer{capped()};
  const Ns before = now_ns();
  const Trace trace = trace_of(tracer, 3);
  CHECK(kernels_in(trace) == 3);
  CHECK(testing::count_links(trace, LinkKind::launch) == 3);
  CHECK(trace.quality.at("dropped_gpu_records") == 0);
  for (const Event& event : trace.events) {
    CHECK((before <= event.start_ns && event.end_ns <= now_ns()));
    if (event.kind == EventKind::span) CHECK(trace.tracks[event.track].id == gettid());
  }
}

TEST_CASE("a CUPTI that is loaded already is used, whichever file is asked for") {
  const StandInGpu gpu;
  cuda::CuptiTracer tracer{{.cap_bytes = 1 << 16, .library = "/nowhere/libcupti.so.12"}};
  CHECK(kernels_in(trace_of(tracer, 1)) == 1);
  CHECK_THAT(tracer.library().string(), MENTIONS("stand_in/cupti"));
}

TEST_CASE("the tracer steps aside when another profiler holds CUPTI") {
  const StandInGpu gpu{"taken"};
  CHECK_THROWS_WITH(cuda::CuptiTracer{capped()}.start(), MENTIONS("another profiler holds CUPTI"));
}

TEST_CASE("a second tracer fails without harming the first") {
  const StandInGpu gpu;
  cuda::CuptiTracer first{capped()};
  first.start();
  launch(2);
  CHECK_THROWS_AS(cuda::CuptiTracer{capped()}.start(), cuda::Unavailable);
  CHECK(kernels_in(trace_of(first, 1)) == 3);
}

TEST_CASE("a failure at any call of the set-up undoes all the calls before it") {
  const int call = GENERATE(range(1, 13));
  const StandInGpu gpu{"fail_call=" + std::to_string(call)};
  CHECK_THROWS_WITH(cuda::CuptiTracer{capped()}.start(), MENTIONS("999"));
}

TEST_CASE("a CUPTI without JIT records still traces") {
  const StandInGpu gpu{"fail_call=13"};
  cuda::CuptiTracer tracer{capped()};
  CHECK(kernels_in(trace_of(tracer, 1)) == 1);
}

TEST_CASE("a refusal for want of privileges comes with its fix") {
  const StandInGpu gpu{"fail_call=5,fail_with=35"};
  CHECK_THROWS_WITH(cuda::CuptiTracer{capped()}.start(), MENTIONS("NVreg_RestrictProfiling"));
}

TEST_CASE("a CUPTI that is newer than the driver is never started") {
  const StandInGpu gpu{"driver=12040"};
  CHECK_THROWS_WITH(cuda::CuptiTracer{capped()}.start(),
                    MENTIONS("is for CUDA 13, and the driver for 12.4"));
}

TEST_CASE("a tracer that is destroyed while it runs leaves CUPTI free") {
  const StandInGpu gpu;
  cuda::CuptiTracer{capped()}.start();
}

TEST_CASE("records that CUPTI dropped or left without times are counted, once") {
  const StandInGpu gpu{"drop_every=5,zero_every=7"};
  cuda::CuptiTracer tracer{capped()};
  for (int session = 0; session < 2; ++session) {
    const Trace trace = trace_of(tracer, 20);
    CHECK(kernels_in(trace) == 14);
    CHECK(trace.quality.at("dropped_gpu_records") == 4);
    CHECK(trace.quality.at("untimed_gpu_records") == 2);
    CHECK(trace.quality.at("launches_without_kernel") == 6);
  }
}

TEST_CASE("past the cap no buffer is declined, and every record is either kept or counted") {
  const StandInGpu gpu;
  const testing::TempFolder folder;
  cuda::CuptiTracer tracer{{.cap_bytes = 32 << 10, .save_capture = folder.path() / "raw"}};
  constexpr int kernels = 3000;
  const Trace trace = trace_of(tracer, kernels);
  const cuda::Capture capture = cuda::load_capture(folder.path() / "raw");
  CHECK(capture.bytes.size() <= 32 << 10);
  CHECK(capture.holes_from_ns);
  // A launch and a kernel each, the loading of their code, and the last wait.
  CHECK(std::ssize(capture.sizes) + trace.quality.at("dropped_gpu_records") == 2 * kernels + 2);
}

TEST_CASE("buffers of several threads that come late, in reverse, from another thread are joined",
          "[threads]") {
  const StandInGpu gpu{"late"};
  cuda::CuptiTracer tracer{capped(256 << 10)};
  tracer.start();
  {
    const auto work = [](std::uint32_t stream) {
      for (int i = 0; i < 100; ++i) stand_in::launch_lasting("k", 100, stream);
    };
    const std::jthread first{work, 20};
    const std::jthread second{work, 21};
  }
  const Trace trace = trace_of(tracer, 100);
  CHECK(kernels_in(trace) == 300);
  CHECK(testing::count_links(trace, LinkKind::launch) == 300);
  CHECK(std::ranges::count(trace.tracks, TrackRole::device, &Track::role) == 3);
  CHECK(std::ranges::count(trace.tracks, TrackRole::worker, &Track::role) == 3);
}

TEST_CASE(
    "a buffer that CUPTI keeps is reported, stays allocated, and stays out of the next trace") {
  const StandInGpu gpu{"hoard"};
  cuda::CuptiTracer tracer{capped()};
  CHECK(trace_of(tracer, 5).quality.at("lost_gpu_buffers") == 1);
  CHECK(tracer.obstacle());
  stand_in::set_faults("");
  CHECK(kernels_in(trace_of(tracer, 2)) == 2);
}

TEST_CASE("a tracer that was blind marks no row as observed") {
  const auto [fault, cause] =
      GENERATE(table<std::string, std::string>({{"blind", "none run"},
                                                {"silent", "no records"},
                                                {"zero_every=1", "their times"},
                                                {"own_clock", "not on our clock"}}));
  const StandInGpu gpu{fault};
  cuda::CuptiTracer tracer{capped()};
  const Trace trace = trace_of(tracer, 3);
  REQUIRE(tracer.obstacle());
  CHECK_THAT(tracer.obstacle()->cause, MENTIONS(cause));
  CHECK(trace.events.empty());
  CHECK(trace.observed == PerRow<bool>{});
}
