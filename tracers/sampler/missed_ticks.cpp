#include "stepbench/tracers/sampler/missed_ticks.hpp"

namespace stepbench::sampler {

std::vector<Ns> MissedTicks::due_before(Ns time) {
  std::vector<Ns> missed;
  for (; due_ns_ != 0 && due_ns_ < time; due_ns_ += period_ns_) missed.push_back(due_ns_);
  return missed;
}

std::vector<Ns> MissedTicks::sampled(Ns time) {
  std::vector<Ns> missed = due_before(time - period_ns_ / 2);  // this one may be late itself
  due_ns_ = time + period_ns_;
  return missed;
}

std::vector<Ns> MissedTicks::switched_out(Ns time) {
  out_ns_ = time;
  return due_before(time);
}

void MissedTicks::switched_in(Ns time) {
  if (due_ns_ != 0) due_ns_ += time - out_ns_;
}

}  // namespace stepbench::sampler
