#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "stepbench/tracers/cupti/obstacle.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench::cuda {

class Session;

struct CuptiOptions {
  std::int64_t cap_bytes = std::int64_t{64} << 20;  ///< for all buffers, allocated at the start
  std::filesystem::path library{};                  ///< empty: search for it
  std::filesystem::path save_capture{};             ///< where to save the raw records, if anywhere
  EventCost launch_cost{};                          ///< as `measure_launch_cost` gave it
};

/// Kernels, copies, memsets, API calls and compilation on NVIDIA GPUs, through CUPTI's activity
/// API, which is loaded at run time. `run` brings one by itself when a workload uses CUDA.
class CuptiTracer final : public Tracer {
 public:
  explicit CuptiTracer(CuptiOptions options = {});
  ~CuptiTracer() override;

  std::string name() const override { return "CUPTI"; }

  EventCost launch_cost(const TracerCosts& /*on_host*/) override { return options_.launch_cost; }

  /// Throws Unavailable, and leaves CUPTI as it was. Does nothing if it has started already.
  void start() override;

  /// Removes the steps that ran after the buffers filled up. If none of the records can be trusted,
  /// it only counts the losses, and `obstacle` says why.
  void stop(Trace& trace) override;

  bool traces_gpu() const override { return true; }

  const std::optional<Obstacle>& obstacle() const { return obstacle_; }
  /// The libcupti that it started with.
  const std::filesystem::path& library() const { return library_; }

 private:
  CuptiOptions options_;
  std::unique_ptr<Session> session_;
  std::filesystem::path library_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace stepbench::cuda
