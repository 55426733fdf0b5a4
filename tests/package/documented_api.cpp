// Uses every C++ name that the docs of release 0.1 show, through the headers that they name. It
// must keep compiling, unchanged, against each later release. documented_suite.cpp has the rest.

#include <algorithm>
#include <chrono>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <optional>
#include <random>
#include <sstream>
#include <stdexcept>
#include <stepbench/harness/analysis/analyze.hpp>
#include <stepbench/harness/run_options.hpp>
#include <stepbench/report/html/html.hpp>
#include <stepbench/report/tensorboard/profile.hpp>
#include <stepbench/stepbench.hpp>
#include <stepbench/tracers/formats/read_trace.hpp>
#include <stepbench/workloads/pipeline/pipeline.hpp>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error{"expected " + what};
}

bool has_op(const stepbench::Result& result, const std::string& name) {
  return std::ranges::any_of(result.ops, [&](const auto& op) { return op.name == name; });
}

class Sort : public stepbench::Workload {
 public:
  explicit Sort(const stepbench::Parameters& p) : size_{p.integer("size")} {}
  explicit Sort(std::int64_t size = 100) : size_{size} {}

  void set_up() override { values_.resize(size_); }
  void step() override {
    {
      const stepbench::Span span{"fill", stepbench::Category::input};
      std::ranges::generate(values_, std::ref(random_));
    }
    const stepbench::Span span{"sort"};
    std::ranges::sort(values_);
  }
  void wait() override {}
  void pause() override {}
  void resume() override {}
  bool may_use_gpu() const override { return false; }
  stepbench::Metrics metrics() override { return {{"loss", 0.5}}; }
  stepbench::Metrics running_metrics() override { return metrics(); }
  stepbench::WorkloadTraits traits() const override { return {.items_per_step = 100}; }
  std::vector<std::shared_ptr<stepbench::Tracer>> tracers() override { return {}; }
  void explain(stepbench::Result& result) override { result.notes.emplace_back("explained"); }

 private:
  std::int64_t size_;
  std::vector<unsigned> values_;
  std::mt19937 random_;
};

struct CountingTracer : stepbench::Tracer {
  void start() override { ++starts; }
  void stop(stepbench::Trace& /*trace*/) override {}
  bool traces_gpu() const override { return true; }
  int starts = 0;
};

void marked_step() {
  static const stepbench::SpanName name{std::string{"matmul"}};
  const stepbench::Span group{"forward", stepbench::Category::group};
  const stepbench::Span span{name};
  stepbench::declare_work({.flops = 2, .bytes = 12});
  stepbench::trace_counter("depth", 1);
  stepbench::end_flow(stepbench::begin_flow("batch"));
}

void measure_and_save() {
  const auto result = stepbench::run({.warmup = 5, .iters = 100}, marked_step);
  require(result.complete && has_op(result, "matmul"), "a span as an op");
  stepbench::save(result, "runs/api");
  stepbench::save(result, "runs/api", true);
  require(stepbench::load("runs/api").samples_ns == result.samples_ns, "the saved samples");

  std::ostringstream report, json, markdown, benchmark_json, html;
  report << result;
  stepbench::write_json(result, json);
  stepbench::write_markdown(result, markdown);
  stepbench::write_google_benchmark_json(result, benchmark_json);
  stepbench::write_html(result, html);
  for (const auto* out : {&report, &json, &benchmark_json, &html}) {
    require(out->str().find("median") != std::string::npos, "the median in each form");
  }
  require(markdown.str().find("Median") != std::string::npos, "the median in Markdown");
}

void read_traces() {
  stepbench::Trace trace = stepbench::read_trace("runs/api/trace.json");
  std::ostringstream alone, merged;
  stepbench::write_xplane(trace, alone);
  stepbench::merge_trace(trace, stepbench::read_trace("runs/api/trace.json"), 0);
  stepbench::write_xplane(trace, merged);
  require(merged.str().size() > alone.str().size(), "more events after merging");
  require(stepbench::analyze({"runs/api"}).stats.n == 100, "the run's steps in its trace");
  const stepbench::Result asked = stepbench::whatif({"runs/api"}, {.changes = {"speed=host:2"}});
  require(asked.what_if.size() + asked.refusals.size() == 1,
          "a prediction, or the reason for none");
}

void wait_and_fail() {
  int waits = 0;
  stepbench::run({.warmup = 1, .iters = 2}, [] {}, [&] { ++waits; });
  require(waits == 3, "a wait for each step");
  const auto failed = stepbench::run({}, [] {
    return std::async([] {
      stepbench::name_thread("loader", stepbench::ThreadRole::background);
      throw std::runtime_error{"no data"};
    });
  });
  require(!failed.complete && failed.exception && failed.error == "no data", "the step's error");
  try {
    stepbench::run({.iters = -1}, [] {});
    require(false, "a bad option to be refused");
  } catch (const stepbench::InputError& error) {
    std::cout << error.what() << '\n';
  }
}

void trace_heavily() {
  const auto tracer = std::make_shared<CountingTracer>();
  stepbench::RunOptions options{
      .warmup = 1, .iters = 5, .traced_iters = 5, .collect = {stepbench::Analysis::hotspots}};
  options.tracers = {tracer, stepbench::make_sampler()};
  options.gpu = {.wait = false, .trace = false, .cupti = "", .save_cupti = ""};
  Sort workload;
  stepbench::RunFolder folder{"runs/streamed"};
  stepbench::stream_scalars(options, workload, folder.scalars());
  folder.save(stepbench::run(options, workload));
  require(tracer->starts == 1, "a traced pass");
  require(stepbench::load("runs/streamed").notes.back() == "explained", "the workload's note");
}

void compare_and_load() {
  const auto compared =
      stepbench::compare({.budget = 200ms, .names = {"old", "new"}}, marked_step, marked_step);
  require(compared.arms.size() == 2 && compared.comparisons.size() == 1, "two arms");
  const auto make = [] { return std::make_unique<Sort>(); };
  const stepbench::LatencyOptions options{.duration = 50ms, .run = {.warmup = 1}};
  require(has_op(stepbench::measure_latency(options, make), "sort"), "the queries' ops");
  require(
      stepbench::sweep_latency(options, {{"a", {}, make}, {"b", {}, make}}).latency->sweep.size() ==
          2,
      "two settings");
}

void profile_a_loop() {
  stepbench::LoopProfiler profiler{{.window = {10, 19}}};
  profiler.resume();
  while (!profiler.window_closed()) {
    marked_step();
    profiler.step();
  }
  require(profiler.finish().steps.size() == 10, "the window's steps");
}

void read_a_pipeline() {
  const auto batches = stepbench::data::from_vector(std::vector{1, 2, 3})
                           .map(
                               "decode", [](int value) { return 2 * value; }, 4)
                           .cache(2'000'000'000)
                           .repeat()
                           .shuffle(1024, 1)
                           .batch(128, false)
                           .prefetch();
  const auto fill = batches.fill_cache();
  auto reader = batches.read();
  auto result = stepbench::run({.warmup = 1, .iters = 20}, [&] { return *reader.next(); });
  reader.pause();
  batches.diagnose(result, fill);
  require(result.input && !result.predicted_step_ns.empty(), "the stages and predictions");

  require(stepbench::data::range(3).read().next() == 0, "a range to start at 0");
  const auto failing = stepbench::data::from_generator(
      "files", [] { return []() -> std::optional<int> { throw std::runtime_error{"bad PNG"}; }; });
  try {
    failing.read().next();
    require(false, "a stage's error");
  } catch (const stepbench::data::PipelineError& error) {
    std::cout << error.what() << '\n';
  }
}

}  // namespace

// With no arguments it runs the functions above. "cold-start" needs a GPU. Any others go to bench.
int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto use : {measure_and_save, read_traces, wait_and_fail, trace_heavily,
                           compare_and_load, profile_a_loop, read_a_pipeline}) {
      use();
    }
    return 0;
  }
  if (std::string{argv[1]} == "cold-start") {
    Sort workload;
    std::cout << stepbench::trace_cold_start({}, workload);
    return 0;
  }
  stepbench::register_workload({"sort",
                                "Sorts random numbers",
                                {{"size", 10000, "How many"}},
                                stepbench::make_workload<Sort>});
  stepbench::register_workload("marked", "Only spans", [] { marked_step(); });
  return stepbench::bench_main(argc, argv);
}
