#include "stepbench/support/child_process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "stepbench/support/argv.hpp"
#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

std::vector<std::string> environment_in(const Place& place) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!place.environment.contains(std::string{text.substr(0, text.find('='))}))
      entries.emplace_back(text);
  }
  for (const auto& [name, value] : place.environment) {
    if (!value.empty()) entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::string all_written_to(const Descriptor& file) {
  std::string text(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace

pid_t spawn(std::vector<std::string> words, const Place& place,
            const std::map<int, int>& descriptors, bool own_group) {
  std::vector<std::string> variables = environment_in(place);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [theirs, ours] : descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  if (!place.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, place.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, &attributes,
                                 argv_of(words).data(), argv_of(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0)
    throw InputError(fmt::format("cannot start {}: {}", words.front(), errno_message()));
  return child;
}

std::string describe_exit(int status) {
  return WIFSIGNALED(status) ? "was killed by " + signal_name(WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

ChildOutput run_child(std::vector<std::string> words, const ChildOptions& options) {
  using namespace std::chrono;
  const Descriptor nothing = output_file(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output = output_file(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors = output_file(memfd_create("errors", MFD_CLOEXEC));
  const pid_t child = spawn(std::move(words), options.place,
                            {{STDIN_FILENO, nothing.get()},
                             {STDOUT_FILENO, options.shown ? STDERR_FILENO : output.get()},
                             {STDERR_FILENO, options.shown ? STDERR_FILENO : errors.get()}},
                            true);
  const auto start = steady_clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const nanoseconds waited = steady_clock::now() - start;
    if (interrupted() || waited > options.patience.value_or(waited)) kill(-child, SIGKILL);
    std::this_thread::sleep_for(std::clamp<nanoseconds>(waited / 10, 100us, 50ms));
  }
  return {status == 0 ? "" : describe_exit(status), all_written_to(output), all_written_to(errors)};
}

}  // namespace stepbench
