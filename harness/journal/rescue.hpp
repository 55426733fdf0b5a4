#pragma once

#include <spawn.h>

#include <string>
#include <vector>

#include "stepbench/harness/journal/mapped_log.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench::journal {

/// While it exists, a crash, a fatal signal or `exit` first runs `bench rescue`, which saves the
/// journal as a run. That is a fresh process, because this one's memory can no longer be trusted.
/// Only one may exist at a time.
class Rescue final : LastWords {
 public:
  /// `flags` are those of `bench rescue`, and `print_to` becomes its standard output.
  Rescue(MappedLog& log, std::vector<std::string> flags, int print_to);
  Rescue(const Rescue&) = delete;
  Rescue& operator=(const Rescue&) = delete;
  ~Rescue();

 private:
  void note(int signal) noexcept override;
  void say() noexcept override;
  bool repair(const void* address) noexcept override { return log_.give_up_at(address); }

  MappedLog& log_;
  std::vector<std::string> words_;
  std::vector<char*> argv_;
  posix_spawn_file_actions_t actions_{};
};

}  // namespace stepbench::journal
