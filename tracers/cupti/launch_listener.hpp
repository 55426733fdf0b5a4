#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "stepbench/tracers/cupti/contexts.hpp"

namespace stepbench::cuda {

struct CuptiApi;

/// Where some threads queued work.
struct Launches {
  StreamIds streams{};
  /// Some of it cannot be waited for by its stream, as when that has been destroyed.
  bool incomplete = false;
  std::vector<pid_t> threads{};
};

/// Learns from CUPTI's callbacks which streams each thread queues work on. It records no activity,
/// but holds CUPTI's one subscription, so no tracer can start while it exists.
class LaunchListener {
 public:
  /// The process's listener, which its users share. Null where CUPTI is missing or taken.
  static std::shared_ptr<LaunchListener> get(const std::filesystem::path& cupti);

  explicit LaunchListener(const CuptiApi& api);
  LaunchListener(const LaunchListener&) = delete;
  LaunchListener& operator=(const LaunchListener&) = delete;
  ~LaunchListener();

  /// What the threads that are `wanted` have queued since they were last asked about.
  static Launches take(const std::function<bool(pid_t)>& wanted);

 private:
  int (*unsubscribe_)(void*);
  void* subscriber_ = nullptr;
};

}  // namespace stepbench::cuda
