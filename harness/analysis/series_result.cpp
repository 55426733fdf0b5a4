#include "stepbench/harness/analysis/series_result.hpp"

#include <utility>

#include "stepbench/harness/finish.hpp"

namespace stepbench {

Result result_of(Timings timings, double precision) {
  Measurement measurement = new_measurement("stats", std::move(timings.name));
  if (!timings.error.empty()) {
    static_cast<Outcome&>(measurement) = {false, "error", std::move(timings.error)};
  }
  measurement.precision = precision;
  if (!timings.file.empty()) measurement.inputs = {std::filesystem::absolute(timings.file)};
  if (!timings.times_ns.empty()) measurement.order = SampleOrder::from_first_call;
  measurement.samples_ns = std::move(timings.times_ns);
  measurement.notes = std::move(timings.notes);
  measurement.machine = std::move(timings.machine);
  measurement.quality["skipped_rows"] = timings.skipped;
  if (timings.failed > 0) measurement.quality["failed_runs"] = timings.failed;
  return finish(std::move(measurement));
}

}  // namespace stepbench
