#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

namespace stepbench {

/// Whether the process with this id has more than one thread.
bool has_threads(pid_t process);

/// Keeps one arm's threads out of another's turn, where the arms share a process. A thread pool
/// spins for a while after its work is done, in the hope of more.
class OtherThreads {
 public:
  explicit OtherThreads(std::size_t arms) : used_by_(arms) {}

  /// Waits until the threads that the last arm left running rest. Those that `arm` uses too are
  /// left alone: they would be spinning if it ran by itself.
  void make_way_for(std::size_t arm);

 private:
  std::optional<std::size_t> last_arm_;
  std::vector<std::set<pid_t>> used_by_;
  std::set<pid_t> restless_;  // never rested, so they belong to no turn
};

}  // namespace stepbench
