#include "stepbench/harness/processes/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "stepbench/harness/processes/own_command.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot start a process: " + errno_message());
  }
  return {output_file(ends[0]), output_file(ends[1])};
}

bool has_ended(pid_t process) {
  siginfo_t state{};
  return ::waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::string& program, const std::vector<std::string>& arguments,
                             int journal_file, const Place& place)
    : WorkerProcess{socket_pair(), program, arguments, journal_file, place} {}

WorkerProcess::WorkerProcess(std::pair<Descriptor, Descriptor> sockets, const std::string& program,
                             std::vector<std::string> arguments, int journal_file,
                             const Place& place)
    : name_{program}, channel_{std::move(sockets.first)} {
  std::vector<std::string> words = own_command();
  std::error_code ignored;
  if (!program.empty()) {
    words = {std::filesystem::exists(program, ignored) ? std::filesystem::absolute(program).string()
                                                       : program};
  }
  words.emplace_back("worker");
  if (journal_file >= 0) arguments.emplace_back("--journal");
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::map<int, int> descriptors{{STDOUT_FILENO, STDERR_FILENO},
                                 {worker_descriptor, sockets.second.get()}};
  if (journal_file >= 0) descriptors[journal_descriptor] = journal_file;
  id_ = spawn(std::move(words), place, descriptors);
}

WorkerProcess::~WorkerProcess() {
  if (id_ == 0) return;
  channel_ = Channel{Descriptor{}};  // a worker that waits for a message ends now, and cleans up
  if (std::uncaught_exceptions() > 0) ::kill(id_, SIGKILL);
  thaw();
  reap();
}

void WorkerProcess::freeze() {
  if (id_ == 0 || ::kill(id_, SIGSTOP) != 0) return;
  frozen_ = true;
  siginfo_t ignored{};
  while (::waitid(P_PID, id_, &ignored, WSTOPPED | WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
}

void WorkerProcess::thaw() {
  if (std::exchange(frozen_, false)) ::kill(id_, SIGCONT);
}

void WorkerProcess::send(const Message& message) {
  if (failed_) return;
  thaw();
  channel_.send(message);
}

std::string WorkerProcess::reap() {
  int status = 0;
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return describe_exit(status);
}

std::string WorkerProcess::receive(const std::function<void()>& waiting) {
  if (std::exchange(failed_, true)) throw Error("the worker process has failed");
  thaw();
  std::optional<Message> message = channel_.receive([&] {
    if (interrupted() && !std::exchange(told_to_stop_, true)) ::kill(id_, interrupt_signal());
    if (waiting) waiting();
    if (has_ended(id_)) channel_.stop_receiving();  // its children may hold the socket open
  });
  if (!message && !answered_ && !name_.empty()) {
    throw InputError(fmt::format(
        "{} {} without an answer; its main() must call stepbench::bench_main", name_, reap()));
  }
  if (!message) throw Error("a worker process " + reap());
  answered_ = true;
  const std::string prefix = name_.empty() ? "" : name_ + ": ";
  if (message->kind == "bad_input") throw InputError(prefix + message->body);
  if (message->kind == "timeout") throw Timeout(prefix + message->body);
  if (message->kind == "failed") throw Error(prefix + message->body);
  failed_ = false;
  return std::move(message->body);
}

}  // namespace stepbench
