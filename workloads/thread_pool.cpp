#include "stepbench/workloads/thread_pool.hpp"

namespace stepbench {

ThreadPool::ThreadPool(std::size_t threads, const std::string& name, ThreadRole role) {
  try {
    for (std::size_t part = 1; part < threads; ++part) {
      workers_.emplace_back([this, part, role, label = name + " " + std::to_string(part)] {
        name_thread(label, role);
        serve(part);
      });
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  work_ = nullptr;
  ++round_;
  round_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::serve(std::size_t part) {
  for (unsigned seen = 0;; ++seen) {
    round_.wait(seen);
    if (work_ == nullptr) return;
    (*work_)(part);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::run(const std::function<void(std::size_t)>& work) {
  if (workers_.empty()) return work(0);
  work_ = &work;
  busy_ = static_cast<unsigned>(workers_.size());
  ++round_;
  round_.notify_all();
  work(0);
  for (unsigned busy = busy_; busy != 0; busy = busy_) busy_.wait(busy);
}

}  // namespace stepbench
