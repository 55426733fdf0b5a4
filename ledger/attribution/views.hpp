#pragma once

#include "stepbench/ledger/attribution/line_finder.hpp"
#include "stepbench/result/measurement.hpp"

// Each of these adds one view of the same shares to the result.
namespace stepbench::attribution {

struct Split {
  const Places& places;
  const OpCounts& counts;
  const std::vector<Share>& shares;
  const LineFinder& finder;
  double calls;  ///< of the step function, in the steps that were split
};

void add_phases(const Split& split, Result& result);
void add_groups(const Split& split, Result& result);
void add_lines(const Split& split, Result& result);
void add_compute(const Split& split, const Measurement& measurement, Result& result);
/// After `add_compute`, whose peaks it uses.
void add_layers(const Split& split, Result& result);
void add_stages(const Split& split, Result& result);
/// After `add_layers` and `add_stages`.
void add_costs(const Split& split, Result& result);
void add_kernels(const Split& split, Result& result);
void add_memory(const Split& split, Result& result);
void add_update(const Split& split, Result& result);

/// The least time for these FLOPs at the peaks; empty if a peak is unknown.
std::optional<double> time_at_peak_ns(const std::map<NumberType, double>& flops,
                                      const Compute& compute);

/// "compute" or "memory", whichever would take longer at its peak; empty if a peak is unknown.
std::string bound_of(const std::map<NumberType, double>& flops, double bytes,
                     const Compute& compute);

/// The last value of a counter.
std::optional<double> counter_named(const Trace& trace, std::string_view name);

/// Sorts the largest first, and keeps the first `most`.
template <class T, class Size>
void keep_largest(std::vector<T>& list, Size size, std::size_t most) {
  std::ranges::stable_sort(list, std::greater{}, size);
  list.resize(std::min(list.size(), most));
}

}  // namespace stepbench::attribution
