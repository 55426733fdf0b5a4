#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "stepbench/trace/source.hpp"

namespace stepbench::formats {

/// Adds up the time of the events that no rule knows.
class UnknownTime {
 public:
  /// The texts must outlive this. They are as in UnknownEvents.
  void add(std::string_view category, std::string_view process, std::string_view thread,
           bool left_out, Ns start_ns, Ns end_ns);

  /// The largest few. `length_ns` is that of the whole trace.
  std::vector<UnknownEvents> list(Ns length_ns);

 private:
  struct Group {
    std::int64_t count = 0;
    std::vector<std::pair<Ns, Ns>> intervals{};
  };
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, bool>, Group> groups_;
};

}  // namespace stepbench::formats
