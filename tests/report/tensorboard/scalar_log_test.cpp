#include "stepbench/report/tensorboard/scalar_log.hpp"

#include "stepbench/harness/run/run.hpp"
#include "stepbench/support/errors.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"
#include "tests/testing/files.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

// Its steps take 100 ms, and asking for its loss takes 7 ms.
struct SlowToAsk final : Workload {
  void step() override { testing::fake_now_ns += 100'000'000; }
  Metrics running_metrics() override {
    testing::fake_now_ns += 7'000'000;
    return {{"loss", ++asked}};
  }
  double asked = 0;
};

std::string only_file_in(const fs::path& folder) {
  const std::vector<fs::path> files{fs::directory_iterator{folder}, fs::directory_iterator{}};
  REQUIRE(files.size() == 1);
  return testing::read_bytes(files.front());
}

TEST_CASE("scalars are written during a run, outside the time of its steps") {
  const testing::TempFolder folder;
  ScalarLog log{folder.path()};
  SlowToAsk workload;
  RunOptions options = testing::on_fake_clock({.warmup = 0, .iters = 20});
  stream_scalars(options, workload, log);
  const Result result = run(options, workload);
  CHECK(workload.asked > 3);
  CHECK(result.samples_ns == std::vector<double>(20, 100e6));
  CHECK_THAT(only_file_in(folder.path()), MENTIONS("loss"));
}

TEST_CASE("a disk that refuses scalars costs none, and is reported only at the end") {
  const testing::TempFolder parent;
  const fs::path folder = parent.path() / "not yet";
  ScalarLog log{folder};
  Result result;
  result.samples_ns = {1, 2};
  log.add(result.samples_ns, {{"early", 1}});
  CHECK_THROWS_AS(log.finish(result, folder), Error);
  fs::create_directory(folder);
  log.finish(result, folder);
  CHECK_THAT(only_file_in(folder), MENTIONS("early"));
}

}  // namespace
}  // namespace stepbench
