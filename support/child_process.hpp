#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace stepbench {

/// Where another process runs.
struct Place {
  std::filesystem::path folder{};  ///< empty for the current one
  /// Changes to this process's environment. An empty value removes the variable.
  std::map<std::string, std::string> environment{};
};

/// Starts a program. `descriptors` maps a number in the child to one of ours, in the order of the
/// child's numbers. Throws InputError if it cannot be started.
pid_t spawn(std::vector<std::string> words, const Place& place,
            const std::map<int, int>& descriptors, bool own_group = false);

/// "exited with status 1", for a status from `waitpid`.
std::string describe_exit(int status);

struct ChildOptions {
  Place place{};
  bool shown = false;  ///< what it prints goes to our standard error, and is not kept
  std::optional<std::chrono::nanoseconds> patience{};  ///< after which it is killed
};

struct ChildOutput {
  std::string failure{};  ///< how it ended, unless that was with status 0
  std::string output{};
  std::string errors{};
};

/// Runs a program to its end, with no input. If an InterruptGuard notices a signal, the program and
/// its own children are killed. Throws InputError if it cannot be started.
ChildOutput run_child(std::vector<std::string> words, const ChildOptions& options = {});

}  // namespace stepbench
