#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace stepbench::testing {

/// Writes a synthetic Kineto trace. Times are in microseconds.
class KinetoText {
 public:
  KinetoText& event(std::string_view cat, std::string_view name, long start, long duration,
                    int thread = 1, int correlation = 0, int process = 1) {
    events_ += fmt::format(R"({}{{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, )"
                           R"("ts": {}, "dur": {}, "args": {{"correlation": {}}}}})",
                           events_.empty() ? "" : ",\n", cat, name, process, thread, start,
                           duration, correlation);
    return *this;
  }

  KinetoText& step(int index, long start, long duration) {
    return event("user_annotation", fmt::format("ProfilerStep#{}", index), start, duration);
  }

  KinetoText& op(std::string_view name, long start, long duration, int thread = 1) {
    return event("cpu_op", name, start, duration, thread);
  }

  KinetoText& call(std::string_view name, long start, long duration) {
    return event("cuda_runtime", name, start, duration, 1, ++correlation_);
  }

  /// Device work of the latest call.
  KinetoText& device(std::string_view name, long start, long duration,
                     std::string_view cat = "kernel") {
    return event(cat, name, start, duration, 7, correlation_, 0);
  }

  /// `members` go before the events, each with its comma.
  std::string text(std::string_view members = "") const {
    return fmt::format("{{{}\"traceEvents\": [\n{}\n]}}\n", members, events_);
  }

 private:
  std::string events_;
  int correlation_ = 0;
};

}  // namespace stepbench::testing
