#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/descriptor.hpp"

namespace stepbench::record {

/// The recorded program. While this exists, signals that other processes send to us go on to it.
class Child {
 public:
  /// Forks, but holds the command back until `start`. It gets our environment and `variables`.
  Child(std::vector<std::string> command, const std::map<std::string, std::string>& variables);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t id() const { return id_; }

  /// Throws InputError if the command cannot be run.
  void start();

  /// Its status, as waitpid gives it, if it ends within that time.
  std::optional<int> wait(Ns most_ns);

 private:
  std::string program_;
  sigset_t taken_{};
  sigset_t mask_before_{};
  struct sigaction on_child_before_{};
  pid_t id_ = 0;
  Descriptor channel_;
};

}  // namespace stepbench::record
