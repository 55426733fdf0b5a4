#pragma once

namespace stepbench {

/// Remembers the process in which it was made. A forked child gets a copy of every object, but must
/// not act on its parent's files, threads and children.
class HomeProcess {
 public:
  /// Whether this is a forked child of that process. It makes no system call.
  bool forked() const noexcept { return depth_ != fork_depth(); }

 private:
  static int fork_depth() noexcept;

  int depth_ = fork_depth();
};

}  // namespace stepbench
