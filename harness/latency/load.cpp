#include "stepbench/harness/latency/load.hpp"

#include <algorithm>
#include <cmath>
#include <latch>
#include <mutex>
#include <random>
#include <thread>

#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {
namespace {

// The arrivals, handed out in order, and the record of those that were served.
class Schedule {
 public:
  Schedule(const Load& load, const LatencyOptions& options, ServedLoad& record)
      : load_{load}, options_{options}, record_{record}, random_{load.seed} {
    if (Journal* journal = options.run.journal)
      journal->add(Entry::load, {static_cast<double>(options.concurrency), load.rate.value_or(0)});
    if (!load.rate) return;
    arrivals_ = arrivals_in(load.duration_ns, *load.rate);
    planned_ns_ = static_cast<double>(load.duration_ns);
    // Those that arrive just before the end get a moment to be served.
    last_start_ns_ = planned_ns_ + std::min(planned_ns_ / 10, 250e6);
    if (load.least_queries > arrivals_ || load.duration_ns == 0) {
      arrivals_ = load.least_queries;
      planned_ns_ = static_cast<double>(arrivals_) / *load.rate * 1e9;
      last_start_ns_ = 1.25 * planned_ns_ + 1e9;
    }
    // Growing the list would hold up the queries that are waiting.
    record.queries.reserve(std::min(arrivals_, load.most_queries));
    if (load.stop_at_miss) {
      allowed_late_ =
          std::llround(static_cast<double>(arrivals_) * (1 - options.slo->percent / 100)) + 1;
    }
  }

  /// Notes the query that the worker has `done`, with its items, and returns its next one.
  std::optional<Query> next(const std::optional<Query>& done, const ItemCount& items) {
    const std::scoped_lock lock{mutex_};
    const Ns now = done ? done->end_ns : options_.run.clock();
    if (done) note(*done, items);
    if (!start_ns_) start_ns_ = now;
    const Ns elapsed = now - *start_ns_;
    record_.elapsed_ns = std::max(record_.elapsed_ns, elapsed);
    ended_ = ended_ || issued_ == load_.most_queries || record_.gave_up_on_slo || interrupted();
    if (ended_) return std::nullopt;

    if (!load_.rate) {
      ended_ = elapsed >= load_.duration_ns && issued_ >= std::max<Ns>(load_.least_queries, 1);
    } else if (issued_ == arrivals_ || static_cast<double>(elapsed) > last_start_ns_) {
      ended_ = true;
      record_.unserved = arrivals_ - issued_;
    }
    if (ended_) return std::nullopt;
    const Ns arrival = load_.rate ? *start_ns_ + next_offset_ns() : now;
    return Query{.arrival_ns = arrival, .ready_ns = std::max(arrival, now), .index = issued_++};
  }

  /// Once all workers have ended. The quiet time after the last arrival is part of the duration.
  void run_out() {
    if (!start_ns_ || issued_ != arrivals_ || load_.duration_ns == 0 || !outcome_.complete) return;
    options_.wait_until(*start_ns_ + static_cast<Ns>(planned_ns_));
    if (!interrupted())
      record_.elapsed_ns = std::max(record_.elapsed_ns, static_cast<Ns>(planned_ns_));
  }

  /// A worker has failed, in a query that began at `since_ns`.
  void fail(const std::exception_ptr& error, Ns since_ns) {
    const std::scoped_lock lock{mutex_};
    ended_ = true;
    mark_incomplete(outcome_, error);
    sound_until_ns_ = std::min(sound_until_ns_, since_ns);
  }

  /// Once all workers have ended.
  void close(Outcome& outcome) {
    std::ranges::sort(record_.queries, {}, &Query::index);
    if (interrupted()) mark_incomplete(outcome_, nullptr);
    inherit_incompleteness(outcome_, outcome);
    if (!outcome_.exception) return;
    std::erase_if(record_.queries,
                  [&](const Query& query) { return query.end_ns > sound_until_ns_; });
    if (record_.trace) {
      std::erase_if(record_.trace->steps,
                    [&](const Step& step) { return step.end_ns > sound_until_ns_; });
    }
    if (start_ns_) record_.elapsed_ns = std::max<Ns>(sound_until_ns_ - *start_ns_, 0);
  }

 private:
  // Given their number, Poisson arrivals are spread uniformly. This draws the earliest of the rest.
  // Fixing the number makes the offered rate exact, however short the run.
  Ns next_offset_ns() {
    const double uniform = (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53;
    const auto left = static_cast<double>(arrivals_ - issued_);
    offset_ns_ -= (planned_ns_ - offset_ns_) * std::expm1(std::log(uniform) / left);
    return static_cast<Ns>(offset_ns_);
  }

  void note(const Query& query, const ItemCount& items) {
    record_.queries.push_back(query);
    if (Journal* journal = options_.run.journal) {
      const auto since_start = [&](Ns time) { return static_cast<double>(time - *start_ns_); };
      journal->extend(Entry::queries, {since_start(query.arrival_ns), since_start(query.ready_ns),
                                       since_start(query.start_ns), since_start(query.end_ns)});
    }
    record_.counted_items.add(items, 1);
    if (!load_.stop_at_miss ||
        static_cast<double>(query.end_ns - query.arrival_ns) <= options_.slo->limit_ns)
      return;
    record_.gave_up_on_slo = --allowed_late_ < 0;
  }

  const Load& load_;
  const LatencyOptions& options_;
  ServedLoad& record_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::optional<Ns> start_ns_;
  std::int64_t arrivals_ = 0;
  double planned_ns_ = 0;     // they all arrive within this time
  double last_start_ns_ = 0;  // and none is started after this
  double offset_ns_ = 0;
  std::int64_t issued_ = 0;
  std::int64_t allowed_late_ = 0;
  bool ended_ = false;
  Outcome outcome_;
  Ns sound_until_ns_ = std::numeric_limits<Ns>::max();
};

void serve(Workload& workload, StepTimer& timer, Schedule& schedule, bool shows_progress,
           const LatencyOptions& options) {
  constexpr Ns counters_ns = 25'000;  // reading them this early keeps it out of the latency
  const bool on_gpu = workload.may_use_gpu();
  std::optional<Query> query;
  try {
    while ((query = schedule.next(query, timer.last_items()))) {
      if (shows_progress) timer.progress({"queries", query->index, options.run.iters});
      timer.reset(workload);
      if (timer.prepare(true)) {
        options.wait_until(query->arrival_ns - counters_ns);
        timer.read_counters();
      }
      options.wait_until(query->arrival_ns);
      if (interrupted()) return;
      timer.supervise(1, [&] {
        timer.start();
        timer.call(workload, on_gpu);
        const Step step = timer.stop(on_gpu, Phase::measured, query->index);
        query->start_ns = step.start_ns;
        query->end_ns = step.end_ns;
        query->tokens = timer.last_tokens();
      });
    }
  } catch (...) {
    schedule.fail(std::current_exception(), query ? query->ready_ns : timer.now());
  }
}

}  // namespace

std::int64_t arrivals_in(Ns duration_ns, double rate) {
  return std::llround(std::clamp(rate * static_cast<double>(duration_ns) / 1e9, 1.0, 1e18));
}

ServedLoad apply_load(const Load& load, std::span<const std::unique_ptr<Workload>> workloads,
                      const LatencyOptions& options, Facts& facts) {
  ServedLoad record{.rate = load.rate};
  Schedule schedule{load, options, record};
  RunOptions timing = options.run;
  timing.cold_cache = false;  // evicting caches would count as queueing
  const std::size_t count = workloads.size();
  Workers workers{std::vector<pid_t>(count)};
  std::vector<std::optional<StepTimer>> timers(count);
  std::latch known{std::ssize(workloads)};
  std::latch ready{std::ssize(workloads)};
  // Each timer is made on its own thread, whose counters it reads.
  const auto work = [&](std::size_t worker) {
    workers.threads[worker] = gettid();
    known.arrive_and_wait();
    try {
      StepTimer& timer = timers[worker].emplace(timing, StepTimer::Threads{count, worker == 0});
      timer.record_spans(true);
      timer.gpu().follow(workloads[worker].get());
      if (facts.gpu)
        timer.gpu().streams().join(workers, workloads[worker]->queued_work(), *facts.gpu);
    } catch (...) {
      schedule.fail(std::current_exception(), options.run.clock());
    }
    ready.arrive_and_wait();
    if (timers[worker]) serve(*workloads[worker], *timers[worker], schedule, worker == 0, options);
  };
  vendor::set_collecting(true);
  {
    std::vector<std::jthread> threads;
    try {
      while (threads.size() + 1 < count) threads.emplace_back(work, threads.size() + 1);
    } catch (...) {
      schedule.fail(std::current_exception(), options.run.clock());
      for (std::latch* latch : {&known, &ready})
        latch->count_down(std::ssize(workloads) - 1 - std::ssize(threads));
    }
    work(0);
  }
  vendor::set_collecting(false);
  schedule.run_out();

  if (options.run.trace && timers[0]) {
    std::vector<StepTimer*> others;
    for (std::optional<StepTimer>& timer : std::span{timers}.subspan(1)) {
      if (timer) others.push_back(&*timer);
    }
    record.trace = timers[0]->take_trace({}, others);
  }
  for (const std::optional<StepTimer>& timer : timers) {
    if (timer) facts.calls = facts.calls.value_or(0) + timer->calls();
  }
  if (facts.gpu && timers[0]) timers[0]->gpu().streams().describe(*facts.gpu);
  schedule.close(facts);
  return record;
}

}  // namespace stepbench
