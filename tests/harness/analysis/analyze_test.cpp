#include "stepbench/harness/analysis/analyze.hpp"

#include "stepbench/support/errors.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/kineto_text.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using testing::KinetoText;

namespace {

Result analyzed(const KinetoText& kineto, const AnalyzeOptions& options = {}) {
  return analyze(parse_trace(kineto.text()), "trace.json", options);
}

std::vector<std::string> codes(const Result& result) {
  std::vector<std::string> found;
  for (const Finding& finding : result.findings) {
    if (finding.code != "unattributed") found.push_back(finding.code);
  }
  return found;
}

// Twenty ops of 100 µs, each of which launches one kernel, then a wait for the last.
KinetoText launches(long kernel_us) {
  KinetoText kineto;
  long device_free = 0;
  for (long start = 0; start < 2000; start += 100) {
    const long begins = std::max(device_free, start + 50);
    kineto.op("aten::add", start, 100).call("cudaLaunchKernel", start + 40, 10);
    kineto.device("add_kernel", begins, kernel_us);
    device_free = begins + kernel_us;
  }
  const long end = std::max(device_free, 2000L) + 5;
  return kineto.call("cudaDeviceSynchronize", 2000, end - 2000).step(1, 0, end);
}

}  // namespace

TEST_CASE("a device that keeps ahead of the host is launch-bound, and one that is busy is not") {
  const Result result = analyzed(launches(5));
  CHECK(codes(result) == std::vector<std::string>{"launch_bound"});
  const DeviceDiagnosis& diagnosis = *result.device_diagnosis;
  CHECK(diagnosis.idle_ns[Category::launch] == 200'000);
  CHECK(total_ns(diagnosis.idle_ns) == result.steps[0].wall_ns - 100'000);
  CHECK(diagnosis.idle_causes.at(0).name == "aten::add");
  CHECK(diagnosis.idle_causes.at(0).idle_ns == 1'700'000);
  REQUIRE(diagnosis.launches.size() == 1);
  CHECK(diagnosis.launches[0].call == "cudaLaunchKernel");
  CHECK(diagnosis.launches[0].op == "aten::add");
  CHECK(diagnosis.launches[0].count == 20);
  CHECK(codes(analyzed(launches(500))).empty());
}

TEST_CASE("a wait with more to launch after it is needless, and costs the idle time that follows") {
  KinetoText kineto;
  kineto.step(1, 0, 2300).call("cudaLaunchKernel", 0, 10).device("a", 10, 1000);
  kineto.op("aten::item", 20, 1000).call("cudaStreamSynchronize", 25, 990);
  kineto.op("aten::mm", 1020, 200).call("cudaLaunchKernel", 1200, 10).device("b", 1210, 1000);
  kineto.call("cudaDeviceSynchronize", 1230, 990);
  const Result result = analyzed(kineto);
  CHECK(codes(result) == std::vector<std::string>{"needless_sync"});
  CHECK(result.device_diagnosis->syncs.count == 1);
  CHECK(result.device_diagnosis->syncs.idle_ns == 200'000);
  CHECK(result.device_diagnosis->syncs.op == "aten::item");
}

TEST_CASE("a copy that blocks behind a kernel is a wait too") {
  KinetoText kineto;
  kineto.step(1, 0, 2300).call("cudaLaunchKernel", 0, 10).device("a", 10, 1000);
  kineto.call("cudaMemcpy", 20, 1000).device("Memcpy DtoH", 1010, 5, "gpu_memcpy");
  kineto.call("cudaLaunchKernel", 1200, 10).device("b", 1210, 1000);
  CHECK(analyzed(kineto).device_diagnosis->syncs.idle_ns == 195'000);
}

TEST_CASE("copies and collectives are findings only where no kernel hides them") {
  const auto [name, cat, code] = GENERATE(table<std::string, std::string, std::string>(
      {{"Memcpy HtoD", "gpu_memcpy", "copy_heavy"},
       {"ncclDevKernel_AllReduce", "kernel", "exposed_communication"}}));
  for (const long start : {100, 600}) {
    KinetoText kineto;
    kineto.step(1, 0, 1000).call("cudaGraphLaunch", 0, 1).device("gemm", 1, 599);
    kineto.device(name, start, 400, cat);
    CHECK(codes(analyzed(kineto)) ==
          std::vector<std::string>{start == 100 ? "device_starved" : code});
  }
}

TEST_CASE("compiling is a finding after the first step only") {
  for (const long step : {0, 2}) {
    KinetoText kineto;
    for (int i = 0; i < 4; ++i) kineto.step(i, 1000L * i, 1000);
    kineto.event("user_annotation", "compile_inner (dynamo_timed)", 1000 * step, 800);
    kineto.event("python_function", "guards.py(1): build", 1000 * step + 1, 700);
    const Result result = analyzed(kineto);
    CHECK(result.steps[step].ledger_ns[Category::compile] == 800'000);
    CHECK((find_finding(result, "recompilation") != nullptr) == (step == 2));
  }
}

TEST_CASE("the largest gaps come with their neighbours") {
  KinetoText kineto;
  kineto.step(3, 0, 100).event("user_annotation", "forward", 5, 80);
  kineto.op("outer", 10, 10).op("inner", 15, 5).op("next", 70, 25);
  const std::vector<Gap> gaps = analyzed(kineto).gaps;
  REQUIRE(gaps.size() == 3);
  CHECK(std::tie(gaps[0].step, gaps[0].offset_ns, gaps[0].duration_ns) ==
        std::tuple{3, 20'000, 50'000});
  CHECK(gaps[0].before + " " + gaps[0].after + " " + gaps[0].within == "outer next forward");
  CHECK(gaps[1].before.empty());
  CHECK(gaps[2].after.empty());
}

TEST_CASE("a step with very many events is accounted exactly across its slices") {
  constexpr long ops = 15'000;
  KinetoText kineto;
  kineto.op("enumerate(DataLoader)#next", 0, 100'000);
  for (long i = 0; i < ops; ++i) {
    const long start = 20 * i + (i < ops / 2 ? 0 : 70'000);
    kineto.op("aten::add", start, 12).call("cudaLaunchKernel", start + 2, 3);
    kineto.device("add_kernel", start + 10, 5);
  }
  const Result result = analyzed(kineto);
  CHECK(result.steps[0].device_busy_ns == ops * 5000);
  CHECK(result.ledger_ns[Category::input] == 75'000'000);
  CHECK(result.ledger_ns[Category::launch] == 30'000'000);
  CHECK(result.gaps.at(0).duration_ns == 70'005'000);
  const auto& causes = result.device_diagnosis->idle_causes;
  REQUIRE(causes.size() == 3);
  CHECK(causes[0].idle_ns == 75'000'000);
  CHECK(causes[1].idle_ns == 70'000'000);
}

TEST_CASE("the user's own timing shows as a gap of its own") {
  const KinetoText kineto = KinetoText{}.op("a", 0, 30).op("b", 40, 10);
  const Result result = analyzed(kineto, {.wall = 170ms});
  CHECK(result.samples_ns == std::vector<double>{170e6});
  CHECK(total_ns(result.steps[0].ledger_ns) == 170'000'000);
  CHECK(result.gaps.at(0).kind == "outside_timeline");
  CHECK(result.gaps.at(0).duration_ns == 169'950'000);
  CHECK(result.gaps.at(1).duration_ns == 10'000);
  CHECK(result.findings.at(0).code == "outside_timeline");
  CHECK_THROWS_AS(analyzed(kineto, {.wall = 10us}), InputError);
}

TEST_CASE("a last step is left out of the statistics only if it is both short and empty") {
  KinetoText kineto;
  kineto.step(1, 0, 1000).op("a", 0, 900).step(2, 1000, 20);
  const Result result = analyzed(kineto);
  CHECK(result.steps.size() == 2);
  CHECK(result.stats.n == 1);
  CHECK(result.source->left_out.at(0).name == "ProfilerStep#2");
  CHECK(analyzed(kineto.op("a", 1000, 10)).stats.n == 2);
}

TEST_CASE("each step's straggler is named, with its cause and the others' waiting", "[threads]") {
  const testing::TempFolder folder;
  for (int rank = 0; rank < 4; ++rank) {
    KinetoText kineto;
    for (int step = 0; step < 2; ++step) {
      const long start = 1000L * step;
      const long input = step == 0 && rank == 2 ? 400 : 100;
      const long compute = step == 1 && rank == 1 ? 700 : 500;
      kineto.step(step, start, 1000).op("enumerate(DataLoader)#next", start, input);
      kineto.device("gemm", start + input, compute);
      kineto.device("ncclKernel", start + input + compute, 1000 - input - compute);
    }
    folder.write(fmt::format("{}.json", 9 - rank),
                 kineto.text(fmt::format(R"("distributedInfo": {{"rank": {}}},)", rank)));
  }
  folder.write("rank4.json", "");
  const Result job = analyze({folder.path()}, {.jobs = 3});
  REQUIRE(job.ranks.size() == 4);
  CHECK(job.ranks[0].name == "9.json");
  CHECK(job.source->rank == 2);
  CHECK(job.quality.at("unreadable_files") == 1);
  REQUIRE(job.stragglers.size() == 2);
  CHECK(job.stragglers[0].rank == 2);
  CHECK(job.stragglers[0].cause == Category::input);
  CHECK(job.stragglers[0].excess_ns == 300'000);
  CHECK(job.stragglers[0].ranks[0].waiting_ns == 300'000);
  CHECK(job.stragglers[0].ranks[2].waiting_ns == 0);
  CHECK(job.stragglers[1].rank == 1);
  CHECK(job.stragglers[1].cause == Category::device_ops);
  CHECK(find_finding(job, "straggler") != nullptr);
}

TEST_CASE("traces that are not of one job get no straggler", "[threads]") {
  const testing::TempFolder folder;
  folder.write("a.json", KinetoText{}.step(1, 0, 10).text());
  folder.write("b.json", KinetoText{}.step(1, 0, 99).text());
  const Result result = analyze({folder.path()}, {.jobs = 2});
  CHECK(result.ranks.size() == 2);
  CHECK(result.stragglers.empty());
}

TEST_CASE("loading between the marks of a trace is reported, and makes the loop input-bound") {
  KinetoText kineto;
  for (int step = 0; step < 5; ++step) {
    const long start = 8000L * step;
    kineto.event("user_annotation", "enumerate(DataLoader)#__next__", start, 6000);
    kineto.step(step, start + 6000, 2000).op("aten::mm", start + 6000, 2000);
  }
  const Result result = GENERATE(false, true)
                            ? analyzed(kineto, {.read = {.step_name = "aten::mm"}})
                            : analyzed(kineto);
  CHECK(result.stats.median_ns == 2e6);
  CHECK(result.between_steps->share == Approx(0.75));
  CHECK(result.between_steps->per_step_ns() == 6e6);
  CHECK(codes(result) == std::vector<std::string>{"time_between_steps", "input_bound"});
  CHECK_THAT(result.findings[0].message, MENTIONS("125 steps/s") && MENTIONS("DataLoader"));
}

TEST_CASE("steps that the profiler skipped are not time between steps") {
  KinetoText kineto;
  for (const int step : {3, 4, 13, 14})
    kineto.step(step, 1000L * step, 1000).op("aten::mm", 1000L * step, 1000);
  CHECK(analyzed(kineto).between_steps->total_ns == 0);
}

TEST_CASE("a trace's small transient is reported if it exceeds the precision") {
  KinetoText kineto;
  for (long step = 0, time = 0; step < 60; time += step++ < 35 ? 1050 : 1000)
    kineto.step(static_cast<int>(step), time, step < 35 ? 1050 : 1000);
  CHECK(codes(analyzed(kineto)) == std::vector<std::string>{"warmup_too_short"});
  CHECK(codes(analyzed(kineto, {.precision = 0.1})).empty());
}
