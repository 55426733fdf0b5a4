#include "stepbench/harness/compare/layout_bias.hpp"

#include <algorithm>
#include <cmath>

namespace stepbench {
namespace {

constexpr double largest_layout_bias = 0.25;

// `others` is sorted by address.
double bytes_not_in(const std::vector<Buffer>& buffers, const std::vector<Buffer>& others) {
  double bytes = 0;
  for (const Buffer& buffer : buffers) {
    if (!std::ranges::binary_search(others, buffer.address, {}, &Buffer::address))
      bytes += static_cast<double>(buffer.bytes);
  }
  return bytes;
}

}  // namespace

double bias_from_buffers(std::vector<Buffer> first, double first_step_ns,
                         std::vector<Buffer> second, double second_step_ns) {
  constexpr double streaming_bytes_per_ns = 20;
  std::ranges::sort(first, {}, &Buffer::address);
  std::ranges::sort(second, {}, &Buffer::address);
  const double rate = std::max(bytes_not_in(first, second) / std::max(first_step_ns, 1.0),
                               bytes_not_in(second, first) / std::max(second_step_ns, 1.0));
  if (rate == 0) return 0;
  return std::lerp(usual_layout_bias, largest_layout_bias,
                   std::min(rate / streaming_bytes_per_ns, 1.0));
}

double bias_from_cold_calls(const std::function<double()>& time_call,
                            const std::function<void()>& evict_caches) {
  // Fetching its code and the clock's costs any step this much, even one that has no data.
  constexpr double cost_of_code_ns = 3000;
  std::vector<double> losses;
  for (int trial = 0; trial < 3; ++trial) {
    evict_caches();
    const double cold_ns = time_call();
    const double warm_ns = std::max(std::min(time_call(), time_call()), 1.0);
    losses.push_back((cold_ns - cost_of_code_ns) / warm_ns - 1);
  }
  const double loss = stats::median(losses);
  return loss < 0.01 ? 0 : std::min(loss, largest_layout_bias);
}

}  // namespace stepbench
