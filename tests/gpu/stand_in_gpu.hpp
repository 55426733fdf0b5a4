#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <cmath>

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
    for (const auto& references : stand_in::driver().references) CHECK(references.load() == 0);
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
  return {
      .warmup = 1, .iters = 4, .trace_cap_bytes = small_cap_bytes, .gpu = {.pacing = Pacing::step}};
}

/// Puts the stand-in on its simulated clock, on which every time is exact. CUPTI cannot trace
/// there.
inline RunOptions on_simulated_clock(RunOptions options = {.warmup = 6, .iters = 40}) {
  stand_in::simulate_clock();
  options.clock = stand_in::clock;
  options.gpu.cupti_pass = false;
  options.trace_cap_bytes = small_cap_bytes;
  return options;
}

/// A step with planted costs: first on the host, then in one kernel.
inline auto planted_step(Ns host_ns, Ns kernel_ns,
                         std::uint32_t stream = stand_in::default_stream) {
  return [=] {
    stand_in::use_device(0);
    stand_in::spend(host_ns);
    stand_in::launch_lasting("kernel", kernel_ns, stream);
  };
}

inline constexpr Ns us = 1000;
inline constexpr Ns ms = 1'000'000;

/// Events give their times as floats.
inline bool exactly(double ns, Ns expected_ns) {
  return std::abs(ns / static_cast<double>(expected_ns) - 1) < 1e-5;
}

}  // namespace stepbench::testing
