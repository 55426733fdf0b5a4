// gpu_paces FOLDER: times steps with planted costs, by stepbench and by bare loops, and prints both
// as JSON. The raw records of its traced passes go into FOLDER.
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "stepbench/harness/run/run.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/json_writer.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "stepbench/workloads/mnist/cuda/module/handles.hpp"
#include "tests/programs/gpu_check/churn.hpp"

namespace {

using namespace stepbench;
using StepFunction = std::function<void()>;

constexpr int repeats = 5;

void plant_on_host(double ns) {
  for (const Ns until = now_ns() + static_cast<Ns>(ns); now_ns() < until;) {
  }
}

class Gpu {
 public:
  Gpu() {
    constexpr int rounds = 1'000'000;
    for (int i = 0; i < 20; ++i)  // until the clock is up
      rounds_per_ns_ = rounds / held_ns([this] { churn(rounds); });
  }

  StepFunction kernel(double ns) const {
    return [this, rounds = static_cast<int>(ns * rounds_per_ns_)] { churn(rounds); };
  }

  void finish() const { cuda::finish(stream_.get()); }

  // Between two events, behind a kernel that lasts until all is queued.
  double held_ns(const StepFunction& work) const {
    const cuda::StreamEvent start = cuda::make_event(cudaEventDefault);
    const cuda::StreamEvent end = cuda::make_event(cudaEventDefault);
    churn(2'000'000);
    cuda::check(cudaEventRecord(start.get(), stream_.get()), "recording an event");
    work();
    cuda::check(cudaEventRecord(end.get(), stream_.get()), "recording an event");
    finish();
    float ms = 0;
    cuda::check(cudaEventElapsedTime(&ms, start.get(), end.get()), "reading the events");
    return ms * 1e6;
  }

  // What users write themselves: a wait at each end of the loop, or after each step.
  double bare_ns(const StepFunction& step, Pacing pacing, std::int64_t steps) const {
    std::vector<double> times;
    finish();
    const Ns start = now_ns();
    for (std::int64_t i = 0; i < steps; ++i) {
      const Ns step_start = pacing == Pacing::step ? now_ns() : 0;
      step();
      if (pacing == Pacing::loop) continue;
      finish();
      times.push_back(static_cast<double>(now_ns() - step_start));
    }
    finish();
    return pacing == Pacing::step
               ? stats::median(times)
               : static_cast<double>(now_ns() - start) / static_cast<double>(steps);
  }

 private:
  void churn(int rounds) const {
    cuda::check(gpu_check::launch({value_.get(), rounds}, stream_.get()), "launching a kernel");
  }

  cuda::Stream stream_ = cuda::make_stream();
  cuda::DeviceArray<float> value_ = cuda::device_array<float>(1, stream_.get());
  double rounds_per_ns_ = 0;
};

Result measure(const RunOptions& options, const StepFunction& step) {
  Result result = run(options, step);
  if (!result.complete) throw Error(result.error);
  if (!result.gpu) throw Error("the harness did not notice the GPU");
  return result;
}

std::string name_of(Pacing pacing) { return pacing == Pacing::loop ? "loop" : "step"; }

void write_pair(JsonWriter& json, const std::string& what, double ours, double expected) {
  json.begin_object().key("what").string(what).key("ours").number(ours);
  json.key("expected").number(expected).end();
}

void write_paces(JsonWriter& json, const Gpu& gpu) {
  struct Case {
    std::string what;
    double host_ns;
    double kernel_ns;
    std::int64_t steps;
  };
  json.key("paces").begin_array();
  for (const Case& each : {Case{"device-bound", 200e3, 700e3, 200},
                           Case{"host-bound", 700e3, 200e3, 200}, Case{"short", 0, 30e3, 2000}}) {
    const StepFunction step = [&, kernel = gpu.kernel(each.kernel_ns)] {
      plant_on_host(each.host_ns);
      kernel();
    };
    for (int i = 0; i < repeats; ++i) {
      for (const Pacing pacing : {Pacing::loop, Pacing::step}) {
        const RunOptions options{
            .warmup = 10, .iters = each.steps, .trace = false, .gpu = {.pacing = pacing}};
        write_pair(json, each.what + " at " + name_of(pacing) + " pace",
                   measure(options, step).stats.median_ns, gpu.bare_ns(step, pacing, each.steps));
      }
    }
  }
  json.end();
}

void write_device_times(JsonWriter& json, const Gpu& gpu) {
  json.key("device_times").begin_array();
  for (const int us : {100, 1000}) {
    const StepFunction kernel = gpu.kernel(us * 1e3);
    for (int i = 0; i < repeats; ++i) {
      const Result result = measure({.warmup = 5, .iters = 20}, kernel);
      if (result.device_time->source != "events") throw Error(result.device_time->no_events);
      write_pair(json, "a kernel of " + std::to_string(us) + " us",
                 result.device_time->stats.median_ns, gpu.held_ns(kernel));
    }
  }
  json.end();
}

// At loop pace the kernel runs during the next step's input, and takes that time from its row. It
// starts before its launch returns, so the input that it leaves is the rest of the bare period.
void write_breakdowns(JsonWriter& json, const Gpu& gpu, const std::filesystem::path& folder) {
  constexpr double input_ns = 3e6;
  constexpr double op_ns = 1e6;
  const StepFunction kernel = gpu.kernel(2e6);
  const StepFunction step = [&] {
    {
      const Span span{"planted input", Category::input};
      plant_on_host(input_ns);
    }
    {
      const Span span{"planted op"};
      plant_on_host(op_ns);
    }
    kernel();
  };
  json.key("shares").begin_array();
  for (const Pacing pacing : {Pacing::loop, Pacing::step}) {
    const RunOptions options{
        .warmup = 10,
        .iters = 50,
        .gpu = {.save_cupti = folder / ("planted_" + name_of(pacing) + ".cupti"),
                .pacing = pacing}};
    const Result result = measure(options, step);
    const double step_ns = gpu.bare_ns(step, pacing, 100);
    const double kernel_ns = gpu.held_ns(kernel);
    for (const auto& [row, planted_ns] :
         {std::pair{Category::input,
                    pacing == Pacing::loop ? step_ns - op_ns - kernel_ns : input_ns},
          {Category::host_ops, op_ns},
          {Category::device_ops, kernel_ns}}) {
      write_pair(json, std::string{stepbench::name_of(row)} + " at " + name_of(pacing) + " pace",
                 row_share(result, row), planted_ns / step_ns);
    }
  }
  json.end();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw InputError("usage: gpu_paces FOLDER");
    const Gpu gpu;
    JsonWriter json{std::cout};
    write_paces(json.begin_object(), gpu);  // first, since CUPTI leaves its mark on a process
    write_device_times(json, gpu);
    write_breakdowns(json, gpu, argv[1]);
    json.end();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
