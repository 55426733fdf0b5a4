#include "stepbench/tracers/collect/collectors.hpp"

#include <unistd.h>

#include <filesystem>
#include <mutex>

#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/collect/allocation_hooks.hpp"
#include "stepbench/tracers/collect/process_watch.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "stepbench/tracers/os/own_thread.hpp"

namespace stepbench {
namespace {

// One period of watching this process. It owns the thread that empties the buffers.
class OwnWatch {
 public:
  explicit OwnWatch(const Analyses& analyses) {
    // Start the thread before opening the events, or it would inherit them.
    const std::scoped_lock lock{mutex_};
    drainer_ = start_own_thread([this](const std::stop_token& stop) { keep_draining(stop); });
    collect::PerfPlan plan = collect::plan_for(analyses);
    plan.root = gettid();
    std::error_code ignored;
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task", ignored}) {
      const pid_t id = std::stoi(task.path().filename().string());
      if (id != plan.root && read_system_file(task.path() / "comm") != own_thread_name) {
        plan.others.push_back(id);
      }
    }
    watch_.emplace(process_, plan, analyses.contains(Analysis::memory_access));
  }

  bool forked() const { return getpid() != process_; }

  void finish(Trace& trace) {
    drainer_ = {};
    watch_->finish(trace);
  }

 private:
  void keep_draining(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
      const std::scoped_lock lock{mutex_};
      if (watch_) watch_->drain();
    }
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::optional<collect::ProcessWatch> watch_;
  std::jthread drainer_;
};

class ActivityTracer final : public Tracer {
 public:
  explicit ActivityTracer(Analyses analyses) : analyses_{std::move(analyses)} {}
  ~ActivityTracer() override { abandon_if_forked(); }

  void start() override { watch_ = std::make_unique<OwnWatch>(analyses_); }

  void stop(Trace& trace) override {
    abandon_if_forked();
    if (watch_) watch_->finish(trace);
    watch_.reset();
  }

  Ns wanted_ns() const override { return 2'000'000'000; }

 private:
  // A forked child has neither the thread to join nor the buffers to unmap.
  void abandon_if_forked() {
    if (watch_ && watch_->forked()) std::ignore = watch_.release();
  }

  Analyses analyses_;
  std::unique_ptr<OwnWatch> watch_;
};

// These hooks record into the span buffers, so their marks are in the trace before `stop`.
class MarkTracer final : public Tracer {
 public:
  MarkTracer(bool work, bool allocations) : work_{work}, allocations_{allocations} {}

  void start() override {
    host::work_wanted = work_;
    if (allocations_) hooks_.emplace();
  }

  void stop(Trace& /*trace*/) override {
    host::work_wanted = false;
    hooks_.reset();
  }

 private:
  bool work_;
  bool allocations_;
  std::optional<AllocationHooks> hooks_;
};

}  // namespace

std::vector<std::shared_ptr<Tracer>> make_collectors(const Analyses& analyses) {
  std::vector<std::shared_ptr<Tracer>> tracers;
  const bool work = analyses.contains(Analysis::hpc);
  const bool allocations = analyses.contains(Analysis::memory);
  if (analyses.size() > (allocations ? 1 : 0)) {
    tracers.push_back(std::make_shared<ActivityTracer>(analyses));
  }
  if (work || allocations) tracers.push_back(std::make_shared<MarkTracer>(work, allocations));
  return tracers;
}

void add_collectors(const Analyses& analyses, std::vector<std::shared_ptr<Tracer>>& tracers) {
  for (const auto& tracer : tracers) {
    if (analyses.contains(Analysis::hpc)) tracer->want_op_sizes();
  }
  for (auto& collector : make_collectors(analyses)) tracers.push_back(std::move(collector));
}

}  // namespace stepbench
