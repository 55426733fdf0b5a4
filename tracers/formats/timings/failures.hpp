#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stepbench/tracers/formats/timings/table.hpp"

namespace stepbench::timings {

/// Tells the rows of failed runs and requests, by columns such as `error`, `success` and `status`.
class Failures {
 public:
  explicit Failures(const Table& table);

  /// How the row failed, as "error 'timeout'"; empty if it did not.
  std::string of(const Row& row) const;

 private:
  struct Sign {
    std::size_t column;
    std::string heading;
    bool (*failed)(const std::string& cell);
  };
  std::vector<Sign> signs_;
};

}  // namespace stepbench::timings
