#include "stepbench/tracers/cupti/launch_cost.hpp"

#include "stepbench/support/clock.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/calibration.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"
#include "stepbench/tracers/cupti/stream_objects.hpp"

namespace stepbench::cuda {
namespace {

class EmptyKernels {
 public:
  EmptyKernels(const DriverApi& api, void* context)
      : api_{api}, current_{api, context}, stream_{new_stream(api, context)} {
    constexpr const char* ptx =
        ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }\n";
    void* module = nullptr;
    api.check(api.load_module(&module, ptx), "loading an empty kernel");
    module_ = {module, [&api](void* loaded) { api.unload_module(loaded); }};
    api.check(api.module_function(&kernel_, module, "empty"), "finding an empty kernel");
  }
  EmptyKernels(const EmptyKernels&) = delete;
  EmptyKernels& operator=(const EmptyKernels&) = delete;
  ~EmptyKernels() { api_.synchronize_stream(stream_.get()); }

  // The pauses let the device keep up, so that no launch waits for it.
  void launch() const {
    constexpr Ns pause_ns = 4000;
    for (int i = 0; i < 50; ++i) {
      api_.check(api_.launch(kernel_, 1, 1, 1, 1, 1, 1, 0, stream_.get(), nullptr, nullptr),
                 "launching an empty kernel");
      for (const Ns until = now_ns() + pause_ns; now_ns() < until;) {
      }
    }
  }

 private:
  const DriverApi& api_;
  InContext current_;
  Owned stream_;
  Owned module_;
  void* kernel_ = nullptr;
};

}  // namespace

EventCost measure_launch_cost(const Contexts& contexts, const std::filesystem::path& cupti) {
  if (contexts.api().load_module == nullptr) return {};
  try {
    const EmptyKernels kernels{contexts.api(), contexts.all().front()};
    const auto tracer = std::make_shared<CuptiTracer>(CuptiOptions{16 << 20, cupti});
    return calibrate_launches({tracer, {[&] { kernels.launch(); }}}, {});
  } catch (const Error&) {
    return {};  // the report then says that nothing was taken out for CUPTI
  }
}

}  // namespace stepbench::cuda
