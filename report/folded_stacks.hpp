#pragma once

#include <iosfwd>

#include "stepbench/result/collected.hpp"

namespace stepbench {

/// A line for each stack, "op;outer;inner SAMPLES", as flamegraph.pl and speedscope read them.
void write_folded_stacks(const Collected& collected, std::ostream& out);

}  // namespace stepbench
