#pragma once

#include <memory>

#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// Tells which functions of an interpreter the steps' thread is in.
class StackSource {
 public:
  virtual ~StackSource() = default;

  struct Reading {
    StackId stack = empty_stack;
    StackId line = empty_stack;  ///< as in `Samples::Stack`
  };

  /// What is running now, as ids in `table()`. It is called on the sampler's thread
  /// while the steps keep running, so it must take none of the interpreter's locks.
  virtual Reading read() = 0;

  virtual const StackTable& table() const = 0;
};

struct SamplerOptions {
  /// Not a round number, so that samples do not fall in step with periodic work.
  Ns period_ns = 1'637'000;
  /// The period grows where the samples would take more than this share of the thread's time.
  double most_cost = 0.02;
  /// How long the traced pass should last. Three seconds bound a row to about 2% of the step.
  Ns wanted_ns = 3'000'000'000;
  /// If false, the sampler asks only for what a user without privileges may have.
  bool kernel_samples = true;
  std::shared_ptr<StackSource> stacks{};
};

/// A tracer that samples the program counter of the steps' thread, so that the ledger can share out
/// the time outside ops. The kernel writes the samples to a buffer: there are no signals, and so no
/// interrupted calls. A second sampler on one thread does nothing. See docs/sampler.md.
std::shared_ptr<Tracer> make_sampler(SamplerOptions options = {});

}  // namespace stepbench
