#include "stepbench/harness/latency/load.hpp"

#include <algorithm>
#include <cmath>
#include <latch>
#include <mutex>
#include <random>
#include <thread>

#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/cupti/contexts.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {
namespace {

// The arrivals, handed out in order, and the record of those that were served.
class Schedule {
 public:
  Schedule(const Load& load, const LatencyOptions& options, LoadRecord& record)
      : load_{load}, options_{options}, record_{record}, random_{options.seed} {
    const double expected =
        std::max(load.rate.value_or(0) * static_cast<double>(load.duration_ns) / 1e9,
                 static_cast<double>(load.least_queries));
    planned_ns_ = load.rate ? expected / *load.rate * 1e9 : 0;
    // With a margin, since more queries than expected may arrive.
    if (load.stop_at_miss)
      allowed_late_ = std::llround(1.5 * expected * (1 - options.slo->percent / 100)) + 1;
    record.queries.reserve(load.most_queries);  // address space only, until it is written
  }

  /// Notes the query that the worker has `done`, and returns its next one.
  std::optional<Query> next(const std::optional<Query>& done) {
    const std::scoped_lock lock{mutex_};
    const Ns now = done ? done->end_ns : options_.run.clock();
    if (done) note(*done);
    if (!start_ns_) start_ns_ = now;
    const auto elapsed = static_cast<double>(now - *start_ns_);
    record_.elapsed_ns = std::max(record_.elapsed_ns, now - *start_ns_);
    if (ended_) return std::nullopt;

    const double uniform = (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53;
    offset_ns_ = load_.rate ? offset_ns_ - std::log(uniform) / *load_.rate * 1e9 : elapsed;
    const bool over =
        offset_ns_ >= static_cast<double>(load_.duration_ns) && issued_ >= load_.least_queries;
    const bool hopeless = load_.rate && elapsed > 1.25 * std::max(planned_ns_, offset_ns_) + 1e9;
    ended_ = over || hopeless || issued_ == load_.most_queries || record_.missed || interrupted();
    if (hopeless && !over)
      record_.unserved =
          std::llround(std::max((planned_ns_ - offset_ns_) * *load_.rate / 1e9, 1.0));
    if (ended_) return std::nullopt;
    const Ns arrival = *start_ns_ + static_cast<Ns>(offset_ns_);
    return Query{.arrival_ns = arrival, .ready_ns = std::max(arrival, now), .index = issued_++};
  }

  void fail(const std::exception_ptr& error) {
    const std::scoped_lock lock{mutex_};
    ended_ = true;
    if (!record_.error) record_.error = error;
  }

 private:
  void note(const Query& query) {
    record_.queries.push_back(query);
    if (!load_.stop_at_miss ||
        static_cast<double>(query.end_ns - query.arrival_ns) <= options_.slo->limit_ns)
      return;
    record_.missed = --allowed_late_ < 0;
  }

  const Load& load_;
  const LatencyOptions& options_;
  LoadRecord& record_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::optional<Ns> start_ns_;
  double planned_ns_;
  double offset_ns_ = 0;
  std::int64_t issued_ = 0;
  std::int64_t allowed_late_ = 0;
  bool ended_ = false;
};

// `spans` is given to one worker only, which does the recorder's upkeep and shows the progress.
void serve(Workload& workload, Schedule& schedule, StepLog* log, SpanRecorder* spans,
           const LatencyOptions& options) {
  constexpr Ns counters_ns = 25'000;  // reading them this early keeps it out of the latency
  const auto clock = options.run.clock;
  std::optional<cuda::Contexts> gpu;
  if (options.run.gpu.wait && workload.may_use_gpu()) gpu.emplace();
  Ns next_progress = clock() + 500'000'000;
  for (std::optional<Query> query; (query = schedule.next(query));) {
    const bool traced = log != nullptr && !log->full();
    if (spans != nullptr) spans->set_recording(traced);
    if (spans != nullptr && traced) spans->between_steps(query->ready_ns);
    if (query->index % options.concurrency == 0 && options.run.on_progress &&
        query->ready_ns >= next_progress && spans != nullptr) {
      next_progress = query->ready_ns + 250'000'000;
      options.run.on_progress({"queries", query->index, options.run.iters});
    }
    if (traced) {
      options.wait_until(query->arrival_ns - counters_ns);
      log->begin();
    }
    options.wait_until(query->arrival_ns);
    if (interrupted()) return;
    const vendor::StepRange range;
    query->start_ns = clock();
    workload.step();
    workload.wait();
    if (gpu) gpu->synchronize();
    query->end_ns = clock();
    if (traced)
      log->end({.start_ns = query->start_ns, .end_ns = query->end_ns, .index = query->index});
  }
}

}  // namespace

LoadRecord apply_load(const Load& load, std::span<const std::unique_ptr<Workload>> workloads,
                      const LatencyOptions& options) {
  LoadRecord record;
  Schedule schedule{load, options, record};
  const TraceBudget budget{options.run.trace_cap_bytes};
  std::optional<SpanRecorder> spans;
  if (options.run.trace) spans.emplace(budget.spans).set_recording(true);
  std::vector<std::optional<StepLog>> logs(workloads.size());
  std::latch ready{std::ssize(workloads)};
  const auto work = [&](std::size_t worker) {
    if (spans) logs[worker].emplace(budget.steps / workloads.size() + 1);
    ready.arrive_and_wait();
    try {
      serve(*workloads[worker], schedule, spans ? &*logs[worker] : nullptr,
            spans && worker == 0 ? &*spans : nullptr, options);
    } catch (...) {
      schedule.fail(std::current_exception());
    }
  };
  vendor::set_collecting(true);
  {
    std::vector<std::jthread> threads;
    try {
      while (threads.size() + 1 < workloads.size()) threads.emplace_back(work, threads.size() + 1);
    } catch (...) {
      schedule.fail(std::current_exception());
      ready.count_down(std::ssize(workloads) - 1 - std::ssize(threads));
    }
    work(0);
  }
  vendor::set_collecting(false);
  std::ranges::sort(record.queries, {}, &Query::index);
  if (!spans) return record;

  std::vector<StepLog*> written;
  for (std::optional<StepLog>& log : logs) {
    if (log) written.push_back(&*log);
  }
  // Spans stopped when the first worker's log was full, so later steps have none.
  const Ns last = logs[0]->full() ? logs[0]->steps().back().end_ns : std::numeric_limits<Ns>::max();
  record.trace = assemble_trace(*spans, written);
  std::erase_if(record.trace.steps, [&](const Step& step) { return step.end_ns > last; });
  return record;
}

}  // namespace stepbench
