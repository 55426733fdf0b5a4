#include "stepbench/harness/run/sample_keeper.hpp"

#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {

bool SampleKeeper::keep(Pacer::Samples samples) {
  for (const Sample& sample : samples) {
    if (sample.phase == Phase::warmup) {
      measurement_.warmup.samples_ns.push_back(sample.ns);
      if (journal_ != nullptr && !measuring_) journal_->extend(Entry::warmup, {sample.ns});
      continue;
    }
    measurement_.samples_ns.push_back(sample.ns);
    measurement_.counted_items.add(sample.items, measurement_.calls_per_sample);
    if (journal_ != nullptr) journal_->extend(Entry::samples, {sample.ns});
  }
  return !samples.empty();
}

void SampleKeeper::time_first_call(Pacer& pacer, Phase phase, bool traced) {
  const std::int64_t memory_before = resident_bytes();
  const Pacer::Samples samples = pacer.time(phase, 0, traced);
  measurement_.first_call = {.wall_ns = samples.front().ns,
                             .os = pacer.timer().last_usage(),
                             .memory_growth_bytes = resident_bytes() - memory_before};
  keep(samples);
  if (phase == Phase::measured && journal_ != nullptr) journal_->add_pace(pacer.pace());
}

void SampleKeeper::begin_measuring(const std::optional<Pace>& pace) {
  measuring_ = true;
  if (journal_ == nullptr) return;
  journal_->add(Entry::counts, {static_cast<double>(measurement_.warmup.calls),
                                static_cast<double>(measurement_.warmup.stride),
                                static_cast<double>(measurement_.calls_per_sample)});
  journal_->add_pace(pace);
}

}  // namespace stepbench
