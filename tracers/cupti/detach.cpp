#include "stepbench/tracers/cupti/detach.hpp"

#include <atomic>

#include "stepbench/tracers/cupti/cupti_api.hpp"
#include "stepbench/tracers/cupti/decoder.hpp"

namespace stepbench::cuda {

// NVIDIA advises to finalise at the end of a CUDA call, from a callback.
void detach_cupti(const Contexts& contexts, const std::filesystem::path& cupti) {
  constexpr std::uint32_t version_12_6 = 24;
  if (contexts.devices().empty()) return;
  const CuptiApi api = load_cupti(cupti);
  std::uint32_t version = 0;
  if (api.finalize == nullptr || api.version(&version) != abi::success || version < version_12_6)
    return;

  static std::atomic<int (*)()> pending;
  const abi::Callback finalize = [](void*, std::uint32_t, std::uint32_t, const void* data) {
    if (static_cast<const abi::CallbackData*>(data)->site == abi::on_entry) return;
    if (const auto call = pending.exchange(nullptr)) call();
  };
  void* subscriber = nullptr;
  if (api.subscribe(&subscriber, finalize, nullptr) != abi::success) return;
  pending = api.finalize;
  for (const auto& [id, name] : api.functions_of(abi::driver_domain)) {
    if (plain_function(name) == "cuCtxSynchronize")
      api.enable_callback(1, subscriber, abi::driver_domain, id);
  }
  contexts.synchronize();
  if (pending.exchange(nullptr) != nullptr) api.unsubscribe(subscriber);
}

}  // namespace stepbench::cuda
