#include "stepbench/harness/processes/channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <csignal>

#include <array>
#include <cerrno>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

void Channel::send(const Message& message) {
  const std::string bytes =
      fmt::format("{} {}\n{}", message.kind, message.body.size(), message.body);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

void Channel::stop_receiving() { ::shutdown(socket_.get(), SHUT_RD); }

bool Channel::read_more(const std::function<void()>& waiting) {
  for (pollfd ready{socket_.get(), POLLIN, 0}; waiting && ::poll(&ready, 1, 100) <= 0;) waiting();
  std::array<char, 1 << 16> block;
  const ssize_t size = ::read(socket_.get(), block.data(), block.size());
  if (size > 0) buffer_.append(block.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<Message> Channel::receive(const std::function<void()>& waiting) {
  while (buffer_.find('\n') == std::string::npos) {
    if (!read_more(waiting)) return std::nullopt;
  }
  const std::size_t body = buffer_.find('\n') + 1;
  const std::size_t space = buffer_.find(' ');
  const auto size =
      static_cast<std::size_t>(parse_integer(buffer_.substr(space + 1, body - space - 1)));
  while (buffer_.size() < body + size) {
    if (!read_more(waiting)) return std::nullopt;
  }
  Message message{buffer_.substr(0, space), buffer_.substr(body, size)};
  buffer_.erase(0, body + size);
  return message;
}

Channel channel_to_parent() {
  struct stat status{};
  if (fstat(worker_descriptor, &status) != 0 || !S_ISSOCK(status.st_mode))
    throw InputError("bench worker is started by bench itself");
  fcntl(worker_descriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return Channel{Descriptor{worker_descriptor}};
}

}  // namespace stepbench
