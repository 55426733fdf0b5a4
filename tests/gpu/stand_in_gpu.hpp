#pragma once

#include <dlfcn.h>

#include <algorithm>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/support/install_paths.hpp"
#include "tests/programs/stand_in/device.hpp"
#include "tests/testing/catch.hpp"

namespace stepbench::testing {

/// Loads the stand-ins, as a framework would load NVIDIA's libraries. At the end of the test it
/// checks that no rule was broken, and that CUPTI and the contexts were left as they were found.
class StandInGpu {
 public:
  explicit StandInGpu(const std::string& faults = "") {
    load("driver/libcuda.so.1");
    load("nvml/libnvidia-ml.so.1");
    is_free_ =
        reinterpret_cast<bool (*)()>(dlsym(load("cupti/libcupti.so.13"), "stand_in_cupti_is_free"));
    stand_in::reset();
    stand_in::set_faults(faults);
  }
  StandInGpu(const StandInGpu&) = delete;
  StandInGpu& operator=(const StandInGpu&) = delete;

  ~StandInGpu() {
    for (const std::string& complaint : stand_in::take_complaints()) FAIL_CHECK(complaint);
    CHECK(is_free_());
    CHECK(std::ranges::count(stand_in::driver().references, 0) == stand_in::DriverState::devices);
  }

 private:
  static void* load(const std::string& file) {
    void* library = dlopen((library_folder() / "stand_in" / file).c_str(), RTLD_NOW);
    REQUIRE(library != nullptr);
    return library;
  }

  bool (*is_free_)() = nullptr;
};

inline constexpr std::int64_t small_cap_bytes = 1 << 20;

inline RunOptions few_steps() {
  return {.warmup = 1, .iters = 4, .trace_cap_bytes = small_cap_bytes};
}

}  // namespace stepbench::testing
