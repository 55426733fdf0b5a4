#include "stepbench/findings/findings.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/pauses.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

constexpr Ns ms = 1'000'000;

// One traced step of 100 ms: an op for 40, blocked for 10, and a gap of 50.
Trace one_step() {
  Trace trace;
  trace.add_track({.role = TrackRole::step, .id = 7});
  trace.steps = {{.start_ns = 0, .end_ns = 100 * ms, .phase = Phase::traced}};
  trace.events = {
      {0, 40 * ms, trace.names.intern("op")},
      {40 * ms, 50 * ms, trace.names.intern("blocked"), 0, Category::wait, EventKind::off_cpu}};
  trace.observed[Category::preempted] = true;
  return trace;
}

Samples no_samples() {
  return {.thread_id = 7,
          .period_ns = ms,
          .interpreter = true,
          .sites = {{"python3", "", Category::python},
                    {"libblas.so", "", Category::other_code},
                    {"memcpy", "libtensorflow.so", Category::transfer}}};
}

void add_samples(Samples& samples, Ns from_ms, Ns to_ms, std::uint32_t site) {
  for (Ns at = from_ms; at < to_ms; ++at) samples.code.push_back({at * ms, site});
}

Result accounted(Samples samples, StackTable stacks = {}) {
  Trace trace = one_step();
  trace.stacks = std::move(stacks);
  trace.samples = std::make_shared<const Samples>(std::move(samples));
  Result result;
  account(TraceIndex{trace}, trace.steps, result);
  draw_findings(result);
  REQUIRE(total_ns(result.ledger_ns) == 100 * ms);
  return result;
}

}  // namespace

TEST_CASE("samples share out the gap, and those within ops count for nothing") {
  Samples samples = no_samples();
  add_samples(samples, 0, 40, 1);
  add_samples(samples, 50, 75, 0);
  add_samples(samples, 75, 100, 2);
  const Result result = accounted(samples);
  CHECK(result.ledger_ns[Category::host_ops] == 40 * ms);
  CHECK(result.ledger_ns[Category::python] == 25 * ms);
  CHECK(result.ledger_ns[Category::transfer] == 25 * ms);
  CHECK(result.ledger_ns[Category::other_code] == 0);
  CHECK(result.steps[0].ledger_ns[Category::unattributed] == 50 * ms);
  CHECK(result.sampling->samples == 50);
  CHECK(find_finding(result, "host_copies") != nullptr);

  // Wilson's interval for 25 of 50 is 0.3664 to 0.6336.
  const auto python = std::ranges::find(result.estimates, Category::python, &RowEstimate::row);
  CHECK(python->low_ns / 10'000 == 1832);
  CHECK(python->high_ns / 10'000 == 3167);
}

TEST_CASE("a few samples do not explain a long gap") {
  Samples samples = no_samples();
  add_samples(samples, 50, 54, 0);
  const Result result = accounted(samples);
  CHECK(result.ledger_ns[Category::python] == 10 * ms);
  CHECK(result.ledger_ns[Category::unattributed] == 40 * ms);
}

TEST_CASE("where the kernel refuses samples, the gap stays unattributed and a finding says why") {
  Samples samples = no_samples();
  samples.refused = "Operation not permitted";
  const Result result = accounted(samples);
  CHECK_FALSE(result.ledger_ns[Category::python]);
  CHECK(result.ledger_ns[Category::unattributed] == 50 * ms);
  CHECK(find_finding(result, "sampler_refused") != nullptr);
}

TEST_CASE("functions get the time outside ops, running and blocked apart") {
  Samples samples = no_samples();
  StackTable table;
  for (const char* name : {"main", "loop", "nap", "in_op"}) table.add_frame({name});
  const auto stack = [&](const std::vector<FrameId>& frames) { return table.add_stack(frames); };
  samples.stacks = {{10 * ms, stack({3, 0})},
                    {41 * ms, stack({2, 0})},
                    {42 * ms, stack({2, 0})},
                    {60 * ms, stack({1, 1, 0})}};
  const auto functions = accounted(samples, table).sampling->functions;
  REQUIRE(functions.size() == 3);
  CHECK(functions[0].name == "loop");
  CHECK(functions[0].self_ns == 50 * ms);
  CHECK(functions[0].total_ns == 50 * ms);
  CHECK(functions[1].name == "nap");
  CHECK(functions[1].wait_ns == 10 * ms);
  CHECK(functions[2].total_ns == 60 * ms);
}

TEST_CASE("compilation and garbage collection in measured steps are reported") {
  Trace trace;
  trace.add_track({.role = TrackRole::step});
  trace.steps = {{.start_ns = 0, .end_ns = 50 * ms, .phase = Phase::warmup},
                 {.start_ns = 50 * ms, .end_ns = 60 * ms, .index = 0},
                 {.start_ns = 60 * ms, .end_ns = 90 * ms, .index = 1}};
  const NameId gc = trace.names.intern("garbage collection (generation 2)");
  trace.events = {{0, 45 * ms, trace.names.intern("trace f"), 0, Category::compile},
                  {46 * ms, 47 * ms, gc, 0, Category::python},
                  {51 * ms, 55 * ms, gc, 0, Category::python},
                  {62 * ms, 70 * ms, trace.names.intern("inner"), 0, Category::compile},
                  {61 * ms, 81 * ms, trace.names.intern("trace f"), 0, Category::compile}};
  Result result;
  result.warmup.calls = 1;
  result.stats = {.n = 2, .mean_ns = 20 * ms};
  result.trace = std::make_shared<const Trace>(trace);
  find_pauses(*result.trace, result);
  draw_findings(result);
  REQUIRE(result.compiles.size() == 2);
  CHECK(result.compiles[1].compile_ns == 20 * ms);
  CHECK(result.compiles[1].name == "trace f");
  CHECK(result.garbage_collection->total_ns == 4 * ms);
  CHECK(find_finding(result, "recompilation")->message.find("measured step 1") !=
        std::string::npos);
  CHECK(find_finding(result, "garbage_collection") != nullptr);
}
