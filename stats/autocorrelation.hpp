#pragma once

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// How many successive observations carry the information of one independent one: the integrated
/// autocorrelation time, by the initial monotone sequence of Geyer (1992). At least 1.
double autocorrelation_time(Series series);

}  // namespace stepbench::stats
