#include "stepbench/harness/loop/manual_timer.hpp"

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/result/step_shares.hpp"

namespace stepbench {

ManualTimer::ManualTimer(Workload& workload)
    : workload_{workload}, timer_{std::make_unique<StepTimer>(options_)} {
  workload_.resume();
}

ManualTimer::~ManualTimer() { workload_.pause(); }

double ManualTimer::step_ns() {
  if (steps_ > 0) between_ns_ += timer_->now() - last_end_ns_;
  const double wall_ns = timer_->time(workload_, Phase::measured, steps_++, true);
  last_end_ns_ = timer_->now();
  return wall_ns;
}

double ManualTimer::between_steps_ns() const {
  return steps_ < 2 ? 0 : static_cast<double>(between_ns_) / static_cast<double>(steps_ - 1);
}

std::map<std::string, double> ManualTimer::ledger_ns() {
  Measurement measurement;
  measurement.trace = timer_->take_trace();
  const Result result = finish(std::move(measurement));
  std::map<std::string, double> rows;
  for (const Category row : ledger_rows) {
    if (result.breakdown_ns[row]) rows[std::string{name_of(row)}] = row_per_step_ns(result, row);
  }
  return rows;
}

}  // namespace stepbench
