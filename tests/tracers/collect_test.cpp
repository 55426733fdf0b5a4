#include <random>

#include "stepbench/tracers/collect/address_spaces.hpp"
#include "stepbench/tracers/collect/counter_events.hpp"
#include "stepbench/tracers/collect/function_names.hpp"
#include "stepbench/tracers/collect/numa.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace stepbench::collect;

namespace {

// The operations and the bytes of a trace's one op.
std::pair<std::int64_t, std::int64_t> work_in(const std::string& name, const std::string& args) {
  const std::string text = R"([{"ph":"X","cat":"cpu_op","pid":1,"tid":1,"ts":1,"dur":1,"name":")" +
                           name + R"(","args":{)" + args + "}}]";
  const auto marks = parse_trace(text, {.infer_work = true}).trace.marks;
  if (marks.empty()) return {-1, -1};
  return {marks.at(0).amount, marks.at(1).amount};
}

const std::string convolution =
    R"("Input type":["float","float","","ScalarList","ScalarList","ScalarList","Scalar"],)"
    R"("Concrete Inputs":["","","","[1, 1]","[2, 2]","[1, 1]","1"],)"
    R"("Input Dims":[[2,3,8,8],[4,3,3,3],[],[],[],[],[]])";

}  // namespace

TEST_CASE("a symbol becomes a name that can be read") {
  CHECK(readable_name("_ZN7planted3hotEv.isra.0") == "planted::hot");
  CHECK(readable_name("memcpy@@GLIBC_2.14") == "memcpy");
  CHECK(readable_name("_Z3maxIiET_S0_S0_") == "max<int>");
  CHECK(readable_name("_ZNK12_GLOBAL__N_11AclEi") == "A::operator()");
  CHECK(readable_name("_ZN1AlsEi") == "A::operator<<");
  CHECK(readable_name("_Znwm") == "operator new");
  CHECK(readable_name("_Zbroken") == "_Zbroken");
}

TEST_CASE("a pool's runtime spins, and the work that it calls does not") {
  const Frame pool{"[libgomp.so.1]", "libgomp.so.1"};
  const Frame work{"sgemm", "libblas.so"};
  const Frame copy{"memcpy", "libc.so.6"};
  const Frame yield{"sched_yield", "libc.so.6"};
  CHECK(is_spinning(std::array{pool}));
  CHECK(is_spinning(std::array{yield, work}));
  CHECK_FALSE(is_spinning(std::array{work, pool}));
  CHECK_FALSE(is_spinning(std::array{copy, work, pool}));
}

TEST_CASE("a counter that took turns is scaled to its threads' whole time") {
  CHECK(tick_weight(1000, 10, 500, 500) == 100);
  CHECK(tick_weight(1000, 10, 125, 500) == 400);
  CHECK(tick_weight(1000, 5, 499, 500) == 200);
}

TEST_CASE("a CPU's own events are used only on a model that is known") {
  const auto vector_event = [](const char* cpuinfo) {
    const auto events = counter_events({Analysis::uarch}, cpuinfo);
    return std::ranges::find(events, Counter::vector_arithmetic, &CounterEvent::counter)->config;
  };
  CHECK(vector_event("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 143\n") == 0xfcc7);
  CHECK_FALSE(vector_event("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 151\n"));
  CHECK_FALSE(vector_event("vendor_id\t: AuthenticAMD\ncpu family\t: 6\nmodel\t\t: 143\n"));
}

TEST_CASE("a child has its parent's code until it calls exec") {
  AddressSpaces spaces;
  spaces.map_all(1, "1000-2000 r-xp 00000040 08:01 7   /lib/with space.so\n2000-3000 rw-p 0 0:0 0");
  spaces.fork(1, 2, 10);
  spaces.map(1, {15, 0x1000, 0x2000, 0, "/later.so"});
  spaces.exec(2, 30);
  CHECK(spaces.find(2, 0x1800, 20)->path == "/lib/with space.so");
  CHECK(spaces.find(1, 0x1800, 20)->path == "/later.so");
  CHECK(spaces.find(2, 0x1800, 40) == nullptr);
  CHECK(spaces.find(1, 0x2800, 20) == nullptr);
}

TEST_CASE("memory is summed by NUMA node, in pages of any size") {
  CHECK(bytes_by_node("7f default anon=3 N0=1 N1=2 kernelpagesize_kB=4\n"
                      "8f bind:1 huge N1=1 kernelpagesize_kB=2048\n9f default\n") ==
        std::map<std::int32_t, std::int64_t>{{0, 4096}, {1, 8192 + (2 << 20)}});
}

TEST_CASE("an op's work follows from its shapes") {
  using Amounts = std::pair<std::int64_t, std::int64_t>;
  CHECK(work_in("aten::mm", R"("Input type":["double","double"],"Input Dims":[[2,3],[3,5]])") ==
        Amounts{60, 8 * (6 + 15 + 10)});
  CHECK(work_in("aten::mkldnn_convolution", convolution) ==
        Amounts{2 * 128 * 27, 4 * (384 + 108 + 128)});
  CHECK(work_in("fc",
                R"("op_name":"MatMul","input_type_shape":[{"float":[2,3]}],)"
                R"("output_type_shape":[{"float":[2,5]}])") == Amounts{60, 4 * (6 + 15 + 10)});
  CHECK(work_in("aten::linear", R"("Input type":["float"],"Input Dims":[[2,3]])").first == -1);
}

TEST_CASE("garbled shapes give no work or a sound one") {
  std::mt19937 random{10};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string args = convolution;
    for (int change = 0; change < 3; ++change) {
      char& letter = args[random() % args.size()];
      if (std::isdigit(letter) != 0) letter = "0179"[random() % 4];
    }
    const auto [flops, bytes] = work_in("aten::mkldnn_convolution", args);
    REQUIRE(((flops == -1 && bytes == -1) || (flops >= 0 && bytes > 0)));
  }
}

TEST_CASE("broadcasts, expanded views and out= move each byte once") {
  const std::string types = R"("Input type":["float","float","Scalar","float"],)";
  CHECK(work_in("aten::add", types + R"("Input Dims":[[8,1],[1,4],[],[8,4]])").second == 4 * 44L);
  CHECK(
      work_in("aten::copy_", types + R"("Input Dims":[[8,4],[8,4]],"Input Strides":[[4,1],[0,1]])")
          .second == 4 * 36L);
}

TEST_CASE("a profiler's op that seems to start just before its span is moved into it") {
  Trace live;
  live.add_track({"main", TrackRole::step, 1});
  live.events.push_back({10'000, 60'000, live.names.intern("span")});
  Trace imported = live;
  imported.events = {{9'900, 50'000}, {9'900, 70'000}, {2'000, 50'000}};
  merge_trace(live, imported, 0);
  CHECK(live.events.at(1).start_ns == 10'000);
  CHECK(live.events.at(2).start_ns == 9'900);
  CHECK(live.events.at(3).start_ns == 2'000);
}
