#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/record/shared_log.hpp"

namespace stepbench::record {

struct Range {
  Ns start_ns = 0;
  std::optional<Ns> end_ns{};
  std::int32_t process = 0;
  std::int32_t thread = 0;
  std::string_view name{};
  std::string_view domain{};
  bool frame = false;
  bool across_threads = false;  ///< another thread ended it, so it is no one thread's work
};

/// What the recorded processes wrote. Its texts last as long as the log.
struct LogContents {
  std::vector<Range> ranges{};
  std::map<std::int32_t, std::string_view> thread_names{};
  /// The periods in which the log was neither paused nor full.
  std::vector<std::pair<Ns, Ns>> recording{};
  std::int64_t dropped = 0;
};

/// The recorder's side of the log.
class RangeLog {
 public:
  RangeLog(std::size_t capacity, bool paused);
  RangeLog(const RangeLog&) = delete;
  RangeLog& operator=(const RangeLog&) = delete;
  ~RangeLog();

  /// For `log_variable`.
  std::string path() const;
  std::optional<Ns> paused_from_ns() const;
  bool detached() const { return log_->detached; }

  /// For a program that ran from `start_ns` to `end_ns`.
  LogContents read(Ns start_ns, Ns end_ns) const;

 private:
  std::string_view text_of(NameSlot slot) const;

  std::size_t capacity_;
  bool started_paused_;
  Descriptor file_;
  SharedLog* log_;
};

}  // namespace stepbench::record
