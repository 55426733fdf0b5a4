#include "stepbench/cli/standard_streams.hpp"

#include <poll.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <iostream>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

Descriptor reserved_output;

}  // namespace

void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);  // it gets the lowest number
  }
}

void reserve_standard_output() {
  reserved_output = output_file(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  if (reserved_output) dup2(STDERR_FILENO, STDOUT_FILENO);
}

void release_standard_output() {
  if (!reserved_output) return;
  std::cout.flush().clear();
  std::fflush(stdout);
  dup2(reserved_output.get(), STDOUT_FILENO);
  reserved_output = {};
}

int result_descriptor() { return reserved_output ? reserved_output.get() : STDOUT_FILENO; }

void tell(std::string_view line) {
  const std::string text = printable(line) + '\n';
  pollfd room{STDERR_FILENO, POLLOUT, 0};
  for (std::size_t at = 0; at < text.size() && poll(&room, 1, 1000) > 0; at += PIPE_BUF)
    std::cerr << std::string_view{text}.substr(at, PIPE_BUF);
}

void print_result_text(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(result_descriptor(), text.data(), text.size());
    if (written < 0 && errno != EINTR) throw Error("cannot write to standard output");
    if (written > 0) text.remove_prefix(written);
  }
}

}  // namespace stepbench::cli
