#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/tracers/cupti/obstacle.hpp"

namespace stepbench::cuda {

struct Device {
  int ordinal = 0;  ///< as CUDA numbers it, after CUDA_VISIBLE_DEVICES
  std::string name{};
  std::string bus_id{};
};

/// The NVIDIA driver, as this process finds it.
struct Driver {
  std::filesystem::path library{};  ///< empty where there is none
  int version = 0;                  ///< the newest CUDA that it runs: 12040 is 12.4
  std::vector<Device> devices{};
  std::optional<Obstacle> obstacle{};  ///< why there is no usable device
};

/// Loads and initialises the driver, but makes no context.
Driver probe_driver();

/// `Driver::version`, or 0. It does not initialise the driver, so code that the driver calls while
/// it starts may use this.
int loaded_driver_version();

/// "12.4" for 12040.
std::string format_cuda_version(int version);

/// Fills a few bytes on the first device and waits for that, to give a tracer something to see.
/// Throws Error.
void exercise_device();

}  // namespace stepbench::cuda
