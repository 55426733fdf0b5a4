#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stepbench::cuda {

/// A GPU's state at one instant. What the driver will not tell is empty.
struct ClockReading {
  std::optional<std::int64_t> sm_mhz{};
  std::optional<std::int64_t> max_sm_mhz{};
  std::optional<std::int64_t> memory_mhz{};
  std::optional<std::int64_t> temperature_c{};
  /// What holds the clocks down: "power cap", "heat", "hardware slowdown" or "power brake".
  std::optional<std::vector<std::string>> throttled_by{};
};

/// NVIDIA's management library, loaded at run time. Without it, every reading is empty.
class Nvml {
 public:
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  /// Why nothing can be read; empty if it can.
  const std::string& error() const { return error_; }

  /// By PCI address, since NVML and CUDA number devices differently.
  ClockReading read(const std::string& bus_id) const;

 private:
  struct Api;
  std::unique_ptr<Api> api_;
  std::string error_;
};

}  // namespace stepbench::cuda
