#include "stepbench/tracers/record/child.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "stepbench/support/argv.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench::record {

Child::Child(std::vector<std::string> command, const std::map<std::string, std::string>& variables)
    : program_{command.front()} {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot start " + program_ + ": " + errno_message());
  }
  channel_ = Descriptor{ends[0]};
  const Descriptor childs_end{ends[1]};
  sigemptyset(&taken_);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}) {
    sigaddset(&taken_, number);
  }
  pthread_sigmask(SIG_BLOCK, &taken_, &mask_before_);
  const struct sigaction by_default{};  // where it is ignored, a child leaves no status
  sigaction(SIGCHLD, &by_default, &on_child_before_);

  id_ = fork();
  if (id_ != 0) return;
  channel_ = {};
  sigaction(SIGCHLD, &on_child_before_, nullptr);
  pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  std::signal(SIGPIPE, SIG_DFL);  // Python, which may be running us, ignores it
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  const std::vector<char*> words = argv_of(command);
  char go = 0;
  if (read(childs_end.get(), &go, 1) == 1) execvp(words.front(), words.data());
  const int error = errno;
  send(childs_end.get(), &error, sizeof error, MSG_NOSIGNAL);
  _exit(127);
}

Child::~Child() {
  channel_ = {};
  if (id_ > 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  // A Ctrl-C that ended the program must not end us before the recording is saved.
  for (const timespec at_once{}; sigtimedwait(&taken_, nullptr, &at_once) > 0;) {
  }
  sigaction(SIGCHLD, &on_child_before_, nullptr);
  pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
}

void Child::start() {
  if (id_ < 0) throw Error("cannot start a process for " + program_);
  int error = 0;
  send(channel_.get(), "!", 1, MSG_NOSIGNAL);
  if (read(channel_.get(), &error, sizeof error) <= 0) return;  // exec has closed the other end
  errno = error;
  throw InputError("cannot run " + program_ + ": " + errno_message());
}

std::optional<int> Child::wait(Ns most_ns) {
  const timespec patience{0, most_ns};
  siginfo_t signal{};
  const int number = sigtimedwait(&taken_, &signal, &patience);
  // What the terminal sends reaches the whole process group, and so the program, without us.
  if (number > 0 && number != SIGCHLD && signal.si_code != SI_KERNEL && signal.si_pid != id_) {
    kill(id_, number);
  }
  int status = 0;
  if (waitpid(id_, &status, WNOHANG) != id_) return std::nullopt;
  id_ = 0;
  return status;
}

}  // namespace stepbench::record
