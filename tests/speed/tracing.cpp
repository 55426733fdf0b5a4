// Prints mnist_mlp's step time with tracing over that without, from alternating blocks of one
// model.
#include <fmt/format.h>

#include <stepbench/harness/compare/local_arms.hpp>
#include <stepbench/stats/series.hpp>
#include <stepbench/workloads/mnist/mnist.hpp>

int main() {
  using namespace stepbench;
  const WorkloadSpec spec = mnist::mlp_spec();
  const auto workload = spec.make({spec.parameters, {}});
  LocalArms arms{{workload.get()}, {}, 0};
  std::vector<double> ratios;
  for (int pair = 0; pair < 200; ++pair) {
    std::array<double, 2> medians{};
    for (const bool traced : {pair % 2 == 0, pair % 2 != 0}) {
      medians[traced ? 1 : 0] =
          stats::median(arms.run(0, {.lead_in = 1, .samples = 6, .traced = traced}));
    }
    ratios.push_back(medians[1] / medians[0]);
  }
  fmt::print("{}\n", stats::median(ratios));
}
