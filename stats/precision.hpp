#pragma once

namespace stepbench::stats {

/// How exact a step time should be, as a share of it, unless the user says otherwise.
inline constexpr double default_precision = 0.01;

}  // namespace stepbench::stats
