#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "stepbench/harness/workload.hpp"
#include "stepbench/tracers/cupti/launch_listener.hpp"

namespace stepbench {

/// The threads that serve queries side by side.
struct Workers {
  std::vector<pid_t> threads{};
  /// Some other thread launches work too, and nothing says for which query.
  std::atomic<bool> have_helpers{false};
};

/// Finds out which CUDA streams one workload's steps use, and waits for those. Where it cannot be
/// sure, it takes all streams of the devices in use.
class StepStreams {
 public:
  /// Both must outlive it.
  StepStreams(const cuda::Contexts& contexts, const RunOptions& options)
      : contexts_{contexts}, options_{options} {}

  /// The streams that were used since the last call. None stands for all.
  const cuda::StreamIds& take();
  const cuda::StreamIds& latest() const { return latest_; }
  /// Takes them, and blocks until they are idle.
  void wait();

  /// Whether `learn` is still to follow each call that was waited for.
  bool learning() const { return lessons_ < calls_to_learn_from; }
  /// Call it outside the step's time: it may watch the device for other threads' work.
  void learn(QueuedWork work, Ns step_ns);
  /// In place of `learn`, in a loop that must not be held up. It believes the names.
  void believe(QueuedWork work);
  /// In place of `learn`, for one of `workers`, which must outlive it. `alone` is what a run of one
  /// query after another has found.
  void join(Workers& workers, QueuedWork work, const GpuReport& alone);

  const QueuedWork& work() const { return work_; }
  /// Whether the steps' streams were told from the others.
  bool known() const { return !latest_.empty(); }
  /// The streams that were last named, whether or not those are all.
  const cuda::StreamIds& named() const { return named_; }
  /// What the steps have launched since the last call, while a LaunchListener exists.
  cuda::Launches take_launches() const;
  /// Frees CUPTI for a tracer.
  void stop_listening();

  void describe(GpuReport& report) const;

  static constexpr int calls_to_learn_from = 3;

 private:
  void take_names();
  void take_seen();
  bool waits_for_all() const { return short_steps_ && !shared_; }
  bool finds_device_busy() const;
  bool others_use_device() const;
  void look_for_other_threads();

  const cuda::Contexts& contexts_;
  const RunOptions& options_;
  QueuedWork work_;
  int lessons_ = 0;
  bool looked_ = false;
  bool shared_ = false;
  bool names_hold_ = false;
  bool short_steps_ = false;
  cuda::StreamIds named_;
  cuda::StreamIds latest_;
  std::shared_ptr<cuda::LaunchListener> listener_;
  std::vector<pid_t> other_threads_;
  Workers* workers_ = nullptr;
  cuda::StreamIds seen_;
  bool seen_varies_ = false;
};

}  // namespace stepbench
