#include "stepbench/result/measurement.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <ctime>

#include <utility>

#include "stepbench/support/version.hpp"

namespace stepbench {

Measurement new_measurement(std::string kind, std::string name) {
  Measurement measurement;
  measurement.kind = std::move(kind);
  measurement.name = std::move(name);
  measurement.created = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  measurement.version = version();
  return measurement;
}

}  // namespace stepbench
