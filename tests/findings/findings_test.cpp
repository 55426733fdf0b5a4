#include "stepbench/findings/findings.hpp"

#include "stepbench/result/step_shares.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

constexpr Ns ms = 1'000'000;

// Ten steps of 10 ms, of which `input_ms` goes to input and the rest to ops.
Result ten_steps(Ns input_ms = 0) {
  Result result;
  result.samples_ns.assign(10, 10 * ms);
  result.stats = stats::summarize(result.samples_ns);
  for (std::int64_t i = 0; i < 10; ++i) result.steps.push_back({i, 10 * ms});
  result.ledger_ns[Category::input] = 10 * input_ms * ms;
  result.ledger_ns[Category::host_ops] = 10 * (10 - input_ms) * ms;
  derive_breakdown(result);
  return result;
}

Result imported() {
  Result result = ten_steps();
  result.kind = "analyze";
  result.source = Imported{{.format = "kineto", .steps_from = "marks"}};
  return result;
}

std::vector<std::string> codes_drawn(Result& result) {
  draw_findings(result);
  std::vector<std::string> codes;
  codes.reserve(result.findings.size());
  for (const Finding& finding : result.findings) codes.push_back(finding.code);
  return codes;
}

using Codes = std::vector<std::string>;

}  // namespace

TEST_CASE("drawing again gives the same findings, and drops one whose evidence is gone") {
  Result result = ten_steps(3);
  result.findings.push_back({"own", "Only the workload knows.", "Act.", 5 * ms, "workload"});
  CHECK(codes_drawn(result) == Codes{"own", "input_bound"});
  CHECK(codes_drawn(result) == Codes{"own", "input_bound"});
  result.breakdown_ns = ten_steps().breakdown_ns;
  CHECK(codes_drawn(result) == Codes{"own"});
}

TEST_CASE("a workload's finding takes the place of the rule's with the same code") {
  Result result = ten_steps(3);
  result.findings.push_back({"input_bound", "The disk is slow.", "Copy the data.", 1, "workload"});
  CHECK(codes_drawn(result) == Codes{"input_bound"});
  CHECK(result.findings[0].message == "The disk is slow.");
}

TEST_CASE("a comparison shows a workload's finding once, with the arms that have it") {
  Result result;
  for (const char* name : {"a", "b", "c"}) result.arms.emplace_back(ten_steps(3)).name = name;
  for (const int arm : {0, 2})
    result.arms[arm].findings = {{"own", "Lost.", "Wait.", 1, "workload"}};
  for (Result& arm : result.arms) draw_findings(arm);
  draw_findings(result);
  CHECK(codes_drawn(result) == Codes{"own"});
  CHECK(result.findings[0].message == "In a and c: Lost.");
}

TEST_CASE("copies from pageable memory are found in an imported trace too") {
  Result result = imported();
  result.ops = {{"Memcpy HtoD (Pageable -> Device)", Category::transfer, 10, 5 * ms, 5 * ms}};
  CHECK(codes_drawn(result) == Codes{"pageable_input"});
  result.ops[0].total_ns = ms / 2;
  CHECK(codes_drawn(result).empty());
}

TEST_CASE(
    "one rule finds late compiling in a run and in a trace, and excuses only the first call") {
  Result result = GENERATE(ten_steps(), imported());
  result.compiles = {{"measured", 0, 8 * ms, "trace f"}};
  CHECK(codes_drawn(result).empty());
  result.compiles.push_back({"measured", 4, 8 * ms, "trace f"});
  CHECK(codes_drawn(result) == Codes{"recompilation"});
  CHECK_THAT(result.findings[0].message, MENTIONS("measured step 4"));
  result.compiles.pop_back();
  result.warmup.calls = 3;
  CHECK(codes_drawn(result) == Codes{"recompilation"});
}

TEST_CASE("the remedy for a short warm-up fits the way in") {
  const auto remedy = [](Result result) {
    result.warmup = {.calls = 9, .steady = false, .steady_from = 20, .swing = 0.2};
    draw_findings(result);
    return result.findings.at(0).remedy;
  };
  Result loop = ten_steps();
  loop.settings["window"] = "20,29";
  CHECK_THAT(remedy(ten_steps()), MENTIONS("--warmup 26"));
  CHECK_THAT(remedy(loop), MENTIONS("window at step 37"));
  CHECK_THAT(remedy(imported()), MENTIONS("profiler 26 steps later"));
}

TEST_CASE("a first process that is far from all the fresh ones is pointed out") {
  Result result = ten_steps();
  result.settings["processes"] = std::int64_t{3};
  result.processes = {{10, 12 * ms}, {10, 10 * ms}, {10, 9 * ms}};
  CHECK(codes_drawn(result).empty());
  result.processes[0].median_ns = GENERATE(20.0 * ms, 4.0 * ms);
  CHECK(codes_drawn(result) == Codes{"processes_disagree"});
}
