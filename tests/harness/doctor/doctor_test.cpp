#include "stepbench/harness/doctor/doctor.hpp"

#include <algorithm>

#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;

namespace {

const cuda::Driver no_driver{.obstacle =
                                 cuda::Obstacle{"there is no NVIDIA driver", "Install it."}};
const cuda::Driver driver_12{"/lib/libcuda.so.1", 12040, {{0, "A GPU"}}};

Check check(const testing::TempFolder& root, const cuda::Driver& driver, const std::string& name) {
  const std::vector<Check> checks = check_cuda_files({.root = root.path()}, driver);
  for (const Check& each : checks) CHECK((each.health < Health::limited || !each.fix.empty()));
  return *std::ranges::find(checks, name, &Check::name);
}

}  // namespace

TEST_CASE("a machine without a GPU is healthy, with or without the toolkit") {
  const testing::TempFolder root;
  CHECK(healthy(check_cuda_files({.root = root.path()}, no_driver)));
  root.write("usr/local/cuda/lib64/libcupti.so.13", "");
  CHECK(healthy(check_cuda_files({.root = root.path()}, no_driver)));
}

TEST_CASE(
    "a card without a driver is pointed out, and a kernel module without its library is a "
    "problem") {
  const testing::TempFolder root;
  root.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n");
  CHECK(check(root, no_driver, "driver").health == Health::limited);
  root.write("dev/nvidiactl", "");
  CHECK(check(root, no_driver, "driver").health == Health::problem);
}

TEST_CASE("a GPU without CUPTI is a problem that lists where it was looked for") {
  const testing::TempFolder root;
  const Check cupti = check(root, driver_12, "CUPTI");
  CHECK(cupti.health == Health::problem);
  CHECK_THAT(cupti.fix, MENTIONS("pip install nvidia-cuda-cupti-cu12"));
  CHECK_THAT(cupti.details.at(1), MENTIONS("extras/CUPTI/lib64"));
}

TEST_CASE("a runtime that is newer than the driver is a problem") {
  const testing::TempFolder root;
  root.write("opt/cuda/lib64/libcudart.so.12", "");
  CHECK(check(root, driver_12, "versions").health == Health::ok);
  root.write("usr/local/cuda/lib64/libcudart.so.13", "");
  CHECK(check(root, driver_12, "versions").health == Health::problem);
}

TEST_CASE("a slow clock source limits measuring") {
  const testing::TempFolder root;
  root.write("sys/devices/system/clocksource/clocksource0/current_clocksource", "hpet\n");
  CHECK(check_host(root.path()).front().health == Health::limited);
}
