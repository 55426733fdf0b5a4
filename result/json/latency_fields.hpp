#pragma once

#include "stepbench/result/json/field.hpp"
#include "stepbench/result/latency.hpp"

namespace stepbench::json {

void fields(Is<Slo> auto& x, auto&& field) {
  STEPBENCH_FIELD(percent);
  STEPBENCH_FIELD(limit_ns);
  STEPBENCH_FIELD(met);
  STEPBENCH_FIELD(measured_ns);
  STEPBENCH_FIELD(highest_rate);
}

void fields(Is<RateTrial> auto& x, auto&& field) {
  STEPBENCH_FIELD(rate);
  STEPBENCH_FIELD(latency_ns);
  STEPBENCH_FIELD(met);
}

void fields(Is<SweepPoint> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(throughput);
  STEPBENCH_FIELD(median_ns);
  STEPBENCH_FIELD(tail_ns);
  STEPBENCH_FIELD(meets_slo);
  STEPBENCH_FIELD(on_frontier);
  STEPBENCH_FIELD(best);
}

void fields(Is<TailCause> auto& x, auto&& field) {
  STEPBENCH_FIELD(kind);
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(typical);
  STEPBENCH_FIELD(slow);
}

void fields(Is<Tail> auto& x, auto&& field) {
  STEPBENCH_FIELD(queries);
  STEPBENCH_FIELD(typical_ns);
  STEPBENCH_FIELD(slow_ns);
  STEPBENCH_FIELD(causes);
}

void fields(Is<Latency> auto& x, auto&& field) {
  STEPBENCH_FIELD(scenario);
  STEPBENCH_FIELD(concurrency);
  STEPBENCH_FIELD(queries_per_second);
  STEPBENCH_FIELD(rate);
  STEPBENCH_FIELD(utilisation);
  STEPBENCH_FIELD(overloaded);
  STEPBENCH_FIELD(unserved);
  STEPBENCH_FIELD(queueing);
  STEPBENCH_FIELD(lateness);
  STEPBENCH_FIELD(service);
  STEPBENCH_FIELD(slo);
  STEPBENCH_FIELD(trials);
  STEPBENCH_FIELD(sweep);
  STEPBENCH_FIELD(tail);
  STEPBENCH_FIELD(traced_tail);
}

}  // namespace stepbench::json
