#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

#include <utility>
#include "stepbench/harness/processes/channel.hpp"
#include "stepbench/support/child_process.hpp"

namespace stepbench {

/// A fresh process that runs `bench worker`. The destructor ends it and waits for it.
class WorkerProcess {
 public:
  /// `program` is a bench program, or empty for this one. Throws InputError if it cannot be
  /// started. Given a journal's descriptor, it adds its samples to that.
  WorkerProcess(const std::string& program, const std::vector<std::string>& arguments,
                int journal_file = -1, const Place& place = {});
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  pid_t id() const { return id_; }
  /// Whether `receive` has thrown. It then throws at once.
  bool failed() const { return failed_; }

  /// Stops all its threads, until the next `send` or `receive`, or the destructor.
  void freeze();

  void send(const Message& message);

  /// The next message's body. Passes Ctrl-C on, throws what the worker threw, and throws Error if
  /// it died.
  /// `waiting` is called ten times a second meanwhile.
  std::string receive(const std::function<void()>& waiting = {});

 private:
  WorkerProcess(std::pair<Descriptor, Descriptor> sockets, const std::string& program,
                std::vector<std::string> arguments, int journal_file, const Place& place);
  std::string reap();
  void thaw();

  std::string name_;
  Channel channel_;
  pid_t id_ = 0;
  bool frozen_ = false;
  bool failed_ = false;
  bool answered_ = false;
  bool told_to_stop_ = false;
};

using WorkerProcesses = std::vector<std::unique_ptr<WorkerProcess>>;

}  // namespace stepbench
