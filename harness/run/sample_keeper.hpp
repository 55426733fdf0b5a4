#pragma once

#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/timing/pacer.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Puts the samples of a run's warm-up and measured steps into its measurement and its journal.
class SampleKeeper {
 public:
  /// `journal` may be null.
  SampleKeeper(Measurement& measurement, Journal* journal)
      : measurement_{measurement}, journal_{journal} {}

  /// Returns whether there were any.
  bool keep(Pacer::Samples samples);

  /// Runs and keeps the workload's very first call, with what the operating system saw of it.
  void time_first_call(Pacer& pacer, Phase phase, bool traced);

  /// Before the measured steps.
  void begin_measuring(const std::optional<Pace>& pace);

 private:
  Measurement& measurement_;
  Journal* journal_;
  bool measuring_ = false;
};

}  // namespace stepbench
