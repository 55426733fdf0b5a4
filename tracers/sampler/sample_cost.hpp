#pragma once

#include "stepbench/support/clock.hpp"

namespace stepbench::sampler {

/// How long one sample's interrupt holds up the calling thread. It is a few microseconds on bare
/// metal, and tens of them in a virtual machine. Measuring takes 10 ms; it is 0 where the kernel
/// gives no samples.
Ns sample_cost_ns(bool kernel_samples);

}  // namespace stepbench::sampler
