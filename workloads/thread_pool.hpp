#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "stepbench/tracers/host/span.hpp"

namespace stepbench {

/// Runs the parts of one job side by side. Idle threads sleep.
class ThreadPool {
 public:
  /// `threads` counts the caller of `run`, so 1 starts none.
  ThreadPool(std::size_t threads, const std::string& name, ThreadRole role);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return workers_.size() + 1; }

  /// Calls `work(part)` once for each part below `size()`, part 0 on this thread, and returns when
  /// all are done. `work` must not throw.
  void run(const std::function<void(std::size_t)>& work);

 private:
  void serve(std::size_t part);
  void stop();

  const std::function<void(std::size_t)>* work_ = nullptr;  // null tells the workers to end
  std::atomic<unsigned> round_{0};
  std::atomic<unsigned> busy_{0};
  std::vector<std::thread> workers_;
};

}  // namespace stepbench
