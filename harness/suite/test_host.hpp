#pragma once

#include <string>
#include <vector>

#include "stepbench/harness/processes/channel.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Messages between a test host and its parent are lists of texts.
std::string packed(const std::vector<std::string>& fields);
std::vector<std::string> unpacked(const std::string& body);

/// A test runner's end of `compare_tests`. One process serves all the benchmarks of a pass, so that
/// a framework is imported, and a fixture is made, once for all of them. It talks in this order:
///
///   host:   "tests", NAME…            or, before that, any number of "broken", NAME, FAILURE
///   parent: NAME…                     the tests to run, in that order
///   host:   "case", NAME              for each benchmark in a test
///   parent: "serve" or "alone"        then as an arm's worker, or as a run's
///   host:   "end", FAILURE            after each test; the failure is empty if there was none
class TestHost {
 public:
  TestHost();

  void tell(const std::vector<std::string>& fields);

  /// Whether it has found that the parent has gone.
  bool ended() const { return ended_; }

  /// Throws Error if the parent has gone.
  std::vector<std::string> listen();

  /// Offers a benchmark, and measures it as the parent asks. Throws what its step throws.
  Result offer(const std::string& name, Workload& workload, RunOptions options);

 private:
  Channel channel_;
  bool ended_ = false;
};

}  // namespace stepbench
