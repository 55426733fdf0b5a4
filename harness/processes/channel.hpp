#pragma once

#include <functional>
#include <optional>
#include <string>

#include "stepbench/support/descriptor.hpp"

namespace stepbench {

/// Where a worker finds its end of the channel. Its standard output stays the workload's own.
inline constexpr int worker_descriptor = 3;
/// Where a worker, or `bench rescue`, finds the journal of its parent.
inline constexpr int journal_descriptor = 4;

struct Message {
  std::string kind;
  std::string body{};
};

/// Messages over a socket between `bench` and a worker that it started.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_{std::move(socket)} {}

  /// Does nothing if the other end has gone; `receive` then says so.
  void send(const Message& message);

  /// Nothing once the other end has gone. Calls `waiting` ten times a second while nothing arrives.
  std::optional<Message> receive(const std::function<void()>& waiting = {});

  /// Makes `receive` end with what has arrived so far.
  void stop_receiving();

 private:
  bool read_more(const std::function<void()>& waiting);

  Descriptor socket_;
  std::string buffer_;
};

/// In a worker: its end of the channel. The worker is then killed if its parent ends. Throws
/// InputError in any other process.
Channel channel_to_parent();

}  // namespace stepbench
