#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench::prediction {

/// The steps that a prediction may replay: those of one thread that count in the statistics. In
/// another profiler's trace, each lasts until the next begins, since a loop pays for that time too.
/// Throws Refused if there are none.
std::vector<Step> steady_steps(const Trace& trace, const Result& result);

/// The longest run of those steps in which none was stalled by other programs. That is all of them
/// where that run would be under a third of the steps, or under a period of any recurring work.
std::span<const Step> undisturbed_steps(const Result& result, std::span<const Step> steps);

/// A typical run of those steps that holds about `events` events, or up to eight times as many
/// where fewer miss the mean step, and whole periods of any recurring work. With `last`, it is the
/// last such run, so that the ranks of a job agree.
std::span<const Step> typical_steps(const Trace& trace, const Result& result,
                                    std::span<const Step> steps, std::size_t events, bool last);

/// The part of a trace that these steps need. It has the device work that they launched, wherever
/// that ran, and what was still queued when they began.
Trace window_of(const Trace& trace, std::span<const Step> steps);

}  // namespace stepbench::prediction
