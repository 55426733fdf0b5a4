#include "stepbench/tracers/sampler/sampler.hpp"

#include <atomic>
#include <cstring>
#include <ctime>
#include <numeric>

#include "stepbench/support/thinned.hpp"
#include "stepbench/tracers/sampler/code_map.hpp"
#include "stepbench/tracers/sampler/missed_ticks.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace stepbench::sampler;

TEST_CASE("a library is classed by its name or its package, never by a user's folder") {
  const std::string packages = "/opt/env/lib/python3.12/site-packages/";
  CHECK(kind_of_library(packages + "torch/lib/libshm.so") == LibraryKind::framework);
  CHECK(kind_of_library(packages + "jaxlib/xla_extension.so") == LibraryKind::framework);
  CHECK(kind_of_library("/opt/env/lib/libtorch_cpu.so") == LibraryKind::framework);
  CHECK(kind_of_library(packages + "torch/lib/libgomp-a34b.so.1") == LibraryKind::runtime);
  CHECK(kind_of_library(packages + "numpy/_core/_multiarray_umath.so") == LibraryKind::other);
  CHECK(kind_of_library("/home/torch/lib/python3.12/site-packages/numpy/x.so") ==
        LibraryKind::other);
  CHECK(kind_of_library("/home/me/tensorflow/mine.so") == LibraryKind::other);
  CHECK(kind_of_library("/usr/lib/python3.11/lib-dynload/_json.so") == LibraryKind::interpreter);
  CHECK(kind_of_library("/lib/libcrypto.so.3") == LibraryKind::other);
}

TEST_CASE("an address in no library is generated code, and no address is the kernel") {
  CodeMap map;
  CHECK(map.site_of({.code = 4096}, {}).library == "(generated code)");
  CHECK(map.site_of({}, {}).library == "(kernel)");
  CHECK_FALSE(map.has_interpreter());
}

TEST_CASE("ticks that the kernel dropped are placed by CPU time") {
  MissedTicks ticks{100};
  CHECK(ticks.sampled(1000).empty());
  CHECK(ticks.sampled(1130).empty());  // late, not missed
  CHECK(ticks.sampled(1430) == std::vector<Ns>{1230, 1330});
  CHECK(ticks.switched_out(1550) == std::vector<Ns>{1530});
  ticks.switched_in(9000);  // with 80 left to the next tick
  CHECK(ticks.sampled(9180) == std::vector<Ns>{9080});
  ticks.forget();
  CHECK(ticks.sampled(20'000).empty());
}

TEST_CASE("a thinned series stays evenly spaced and within its capacity") {
  const int length = GENERATE(7, 8, 9, 100, 1025);
  Thinned<int> thinned{8};
  for (int i = 0; i < length; ++i) thinned.add(i);
  const std::vector<int>& items = thinned.items();
  CHECK(items.size() <= 8);
  CHECK(std::ssize(items) == (length + thinned.stride() - 1) / thinned.stride());
  for (int i = 0; i < std::ssize(items); ++i) CHECK(items[i] == i * thinned.stride());
}

namespace {

class CountingStacks final : public StackSource {
 public:
  Reading read() override {
    ++reads;
    return {known.add_stack(std::vector{known.add_frame({"work", "work.py", 3})})};
  }
  const StackTable& table() const override { return known; }

  StackTable known;
  std::atomic<int> reads{0};
};

}  // namespace

TEST_CASE("the sampler reads stacks during a sleep without cutting it short", "[threads]") {
  const auto stacks = std::make_shared<CountingStacks>();
  const auto sampler = make_sampler({.stacks = stacks});
  const auto second = make_sampler();
  sampler->start();
  second->start();
  const timespec nap{0, 5'000'000};
  while (stacks->reads < 10) REQUIRE(nanosleep(&nap, nullptr) == 0);

  Trace trace;
  trace.stacks.add_stack(std::vector{trace.stacks.add_frame({"of another tracer"})});
  second->stop(trace);
  CHECK(trace.samples == nullptr);
  sampler->stop(trace);
  REQUIRE(trace.samples != nullptr);
  CHECK(std::ssize(trace.samples->stacks) == stacks->reads);
  CHECK(trace.stacks.frame(trace.stacks.frames_of(trace.samples->stacks[0].stack).at(0)).name ==
        "work");
}
