#include "stepbench/harness/journal/rescue.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <cstdlib>

#include "stepbench/harness/processes/channel.hpp"
#include "stepbench/support/argv.hpp"
#include "stepbench/support/install_paths.hpp"

namespace stepbench::journal {
namespace {

// A handler cannot run on a stack that has overflowed. This is for the calling thread, which runs
// the steps.
class SpareStack {
 public:
  SpareStack() {
    stack_t now{};
    if (sigaltstack(nullptr, &now) != 0 || (now.ss_flags & SS_DISABLE) == 0) return;
    memory_.resize(std::size_t{96} << 10);
    const stack_t spare{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&spare, nullptr);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (!memory_.empty()) sigaltstack(&none, nullptr);
  }

 private:
  std::vector<std::byte> memory_;
};

}  // namespace

Rescue::Rescue(MappedLog& log, std::vector<std::string> flags, int print_to)
    : log_{log}, words_{std::move(flags)} {
  thread_local const SpareStack spare_stack;
  [[maybe_unused]] static const int at_exit = std::atexit(say_last_words);
  words_.insert(words_.begin(), {(library_folder() / "stepbench-rescue").string(), "rescue"});
  argv_ = argv_of(words_);
  posix_spawn_file_actions_init(&actions_);
  posix_spawn_file_actions_adddup2(&actions_, log.descriptor(), journal_descriptor);
  if (print_to >= 0) posix_spawn_file_actions_adddup2(&actions_, print_to, STDOUT_FILENO);
  set_last_words(this);
}

Rescue::~Rescue() {
  set_last_words(nullptr);
  posix_spawn_file_actions_destroy(&actions_);
}

void Rescue::note(int signal) noexcept {
  if (Header* header = log_.header()) header->signal = signal;
}

void Rescue::say() noexcept {
  const SignalsHeld held;  // in the new process too, so that a second request cannot end it
  pid_t helper = 0;
  // glibc's posix_spawn neither allocates nor takes a lock.
  if (posix_spawn(&helper, argv_[0], &actions_, nullptr, argv_.data(), environ) != 0) return;
  // It saves before it prints, which may block for good.
  constexpr int patience_ms = 20'000;
  for (int waited_ms = 0; waited_ms < patience_ms && waitpid(helper, nullptr, WNOHANG) == 0;
       waited_ms += 2)
    poll(nullptr, 0, 2);
}

}  // namespace stepbench::journal
