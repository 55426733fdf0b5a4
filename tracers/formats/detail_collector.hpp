#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

namespace stepbench::formats {

/// An op's shapes, types, stack and scope as text from the file. Any part may be empty.
struct RawDetail {
  std::string_view shapes{};
  std::string_view types{};
  JsonText call_stack{};  ///< Kineto's: "train.py(12): step;train.py(40): main"

  std::string_view scope{};
  /// These only serve to count its work. `args` holds all of them, if the trace is JSON.
  std::string_view name{}, strides{}, values{}, outputs{}, args{};
  std::optional<CountedWork> work{};  ///< where the file has a count

  bool empty() const {
    return shapes.empty() && types.empty() && call_stack.raw.empty() && scope.empty() && !work;
  }
};

/// Adds each distinct detail to a trace's `details` once.
class DetailCollector {
 public:
  explicit DetailCollector(Trace& trace) : trace_{trace} {}

  /// Beyond `max_op_details` distinct ones, counts `dropped_op_details` and returns `no_detail`.
  DetailId add(const RawDetail& raw);

 private:
  NameId add_text(std::string_view text);
  StackId add_stack(const JsonText& call_stack);

  Trace& trace_;
  std::unordered_map<std::string, DetailId> ids_;  // by the raw text
  std::string key_;
};

}  // namespace stepbench::formats
