#include "stepbench/tracers/sampler/sampler.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <thread>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/trace/analyses.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/tracers/os/own_thread.hpp"
#include "stepbench/tracers/sampler/counter_samples.hpp"
#include "stepbench/tracers/sampler/sample_cost.hpp"

namespace stepbench {
namespace {

thread_local bool thread_is_sampled = false;

// One period of sampling. It owns the thread that empties the buffers and reads the stacks.
class Sampling {
 public:
  explicit Sampling(const SamplerOptions& options)
      : options_{options},
        cost_ns_{sampler::sample_cost_ns(options.kernel_samples)},
        period_ns_{std::max(options.period_ns,
                            static_cast<Ns>(static_cast<double>(cost_ns_) / options.most_cost))},
        counter_{period_ns_, options.kernel_samples} {
    watcher_ = start_own_thread([this](const std::stop_token& stop) { watch(stop); });
    thread_is_sampled = true;
  }
  ~Sampling() { thread_is_sampled = false; }

  bool forked() const { return getpid() != process_id_; }

  void finish(Trace& trace) {
    watcher_ = {};
    Samples samples{.thread_id = thread_id_, .stacks = std::move(stacks_.items())};
    if (options_.stacks) {
      const std::vector<StackId> ids = trace.stacks.add_table(options_.stacks->table());
      for (Samples::Stack& sample : samples.stacks)
        sample = {sample.time_ns, ids[sample.stack], ids[sample.line]};
    }
    const NameId resident = trace.names.intern(conventions::resident_bytes);
    for (const CounterSample& sample : resident_.items())
      trace.counters.push_back({sample.time_ns, resident, sample.value});
    counter_.finish(samples);
    samples.cost_ns = samples.refused.empty() ? cost_ns_ * (samples.period_ns / period_ns_) : 0;
    trace.quality["dropped_samples"] += counter_.lost();
    trace.samples = std::make_shared<const Samples>(std::move(samples));
  }

 private:
  void watch(const std::stop_token& stop) {
    // Wake rarely: on a shared CPU, each wake-up costs the step two context switches.
    const Ns mean_ns = options_.stacks ? 2 * period_ns_ : 10 * options_.period_ns;
    std::minstd_rand random;
    std::uniform_int_distribution<Ns> pause_ns{mean_ns / 2, mean_ns * 3 / 2};
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::nanoseconds{pause_ns(random)});
      if (options_.stacks) {
        const Ns time_ns = now_ns();
        const auto [stack, line] =
            stacks_.wants_next() ? options_.stacks->read() : StackSource::Reading{};
        stacks_.add({time_ns, stack, line});
      }
      note_resident_bytes();
      counter_.drain();
    }
  }

  void note_resident_bytes() {
    std::array<char, 128> text{};
    if (pread(memory_file_.get(), text.data(), text.size() - 1, 0) <= 0) return;
    char* resident = nullptr;
    std::ignore = std::strtoll(text.data(), &resident, 10);
    const auto bytes = static_cast<double>(std::strtoll(resident, nullptr, 10) * getpagesize());
    if (std::exchange(resident_bytes_, bytes) != bytes) resident_.add({now_ns(), 0, bytes});
  }

  const SamplerOptions& options_;
  Ns cost_ns_;
  Ns period_ns_;
  pid_t process_id_ = getpid();
  pid_t thread_id_ = gettid();
  sampler::CounterSamples counter_;
  Thinned<Samples::Stack> stacks_{sampler::most_samples};
  Descriptor memory_file_{open("/proc/self/statm", O_RDONLY | O_CLOEXEC)};
  Thinned<CounterSample> resident_{sampler::most_samples};
  double resident_bytes_ = 0;
  std::jthread watcher_;
};

class Sampler final : public Tracer {
 public:
  explicit Sampler(SamplerOptions options) : options_{std::move(options)} {}
  ~Sampler() override { abandon_if_forked(); }

  std::string name() const override { return "the sampler"; }

  void start() override {
    if (!thread_is_sampled) sampling_ = std::make_unique<Sampling>(options_);
  }

  void stop(Trace& trace) override {
    abandon_if_forked();
    if (sampling_) sampling_->finish(trace);
    sampling_.reset();
  }

  Ns wanted_ns() const override { return options_.wanted_ns; }

 private:
  // A forked child has neither the thread to join nor the buffers to unmap.
  void abandon_if_forked() {
    if (sampling_ && sampling_->forked()) std::ignore = sampling_.release();
  }

  SamplerOptions options_;
  std::unique_ptr<Sampling> sampling_;
};

}  // namespace

std::shared_ptr<Tracer> make_sampler(SamplerOptions options) {
  return std::make_shared<Sampler>(std::move(options));
}

void add_sampler(const Analyses& /*analyses*/, std::vector<std::shared_ptr<Tracer>>& tracers) {
  tracers.push_back(make_sampler());
}

}  // namespace stepbench
