#include "stepbench/tracers/cupti/session.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "stepbench/tracers/cupti/buffer_pool.hpp"
#include "stepbench/tracers/cupti/decoder.hpp"
#include "stepbench/tracers/cupti/obstacle.hpp"

namespace stepbench::cuda {
namespace {

// A forced flush should return every buffer before it returns itself.
constexpr std::chrono::milliseconds patience_for_buffers{500};

// Do not add plain KERNEL, which serialises kernels, or GRAPH_TRACE, which hides a graph's kernels.
constexpr abi::Kind recorded_kinds[] = {abi::Kind::concurrent_kernel,
                                        abi::Kind::memcpy,
                                        abi::Kind::peer_memcpy,
                                        abi::Kind::memset,
                                        abi::Kind::runtime,
                                        abi::Kind::driver,
                                        abi::Kind::synchronization,
                                        abi::Kind::overhead,
                                        abi::Kind::jit,
                                        abi::Kind::memory};

// These only read or set a value on the host. Frameworks call them many times for each launch, and
// a record costs more than the call.
constexpr std::string_view unrecorded_calls[] = {"cudaGetDevice",
                                                 "cudaSetDevice",
                                                 "cudaGetLastError",
                                                 "cudaPeekAtLastError",
                                                 "cudaGetErrorString",
                                                 "cudaDeviceGetAttribute",
                                                 "cudaStreamIsCapturing",
                                                 "cudaStreamGetCaptureInfo",
                                                 "cuCtxGetCurrent",
                                                 "cuCtxGetDevice",
                                                 "cuDevicePrimaryCtxGetState",
                                                 "cuKernelGetFunction",
                                                 "cuKernelGetAttribute",
                                                 "cuKernelGetName",
                                                 "cuFuncGetAttribute",
                                                 "cuPointerGetAttribute"};

// CUPTI's callbacks take no argument of ours and cannot be unregistered, and CUPTI may call them
// while the process exits. So what they use is global, and never destroyed.
struct Shared {
  BufferPool pool;
  std::atomic<bool> recording{false};
  std::atomic<decltype(CuptiApi::next_record)> next_record{nullptr};
};

Shared& shared() {
  static Shared& state = *new Shared;
  return state;
}

// Outside a session this is CUPTI's default clock, which the next profiler may count on.
std::uint64_t timestamp() {
  if (shared().recording.load(std::memory_order_relaxed)) return now_ns();
  return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  const std::span<std::uint8_t> memory = shared().pool.lend();
  *buffer = memory.data();
  *size = memory.size();
  *most_records = 0;
}

// Calls CUPTI only while the pool is unlocked: the other way round can deadlock.
void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  std::int64_t records = 0;
  if (used > 0 && !shared().pool.keeps(buffer)) {
    const auto next = shared().next_record.load();
    for (void* record = nullptr; next(buffer, used, &record) == abi::success;) ++records;
  }
  shared().pool.take_back(buffer, used, records);
}

void add_record(const CuptiApi& api, std::string_view record, Capture& capture) {
  capture.bytes += record;
  capture.sizes.push_back(static_cast<std::uint32_t>(record.size()));
  const auto kind = read_as<abi::Kind>(record);
  if (kind == abi::Kind::concurrent_kernel) {
    const auto kernel = read_as<abi::Kernel>(record);
    if (!kernel || kernel->name == 0) return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the record holds a pointer
    capture.kernel_names.try_emplace(kernel->name, reinterpret_cast<const char*>(kernel->name));
  } else if (kind == abi::Kind::runtime || kind == abi::Kind::driver) {
    const auto call = read_as<abi::Call>(record);
    if (!call || capture.function_names.contains(function_key(*call))) return;
    const char* name = nullptr;
    const std::uint32_t domain =
        kind == abi::Kind::runtime ? abi::runtime_domain : abi::driver_domain;
    if (api.function_name(domain, call->function, &name) == abi::success && name != nullptr) {
      capture.function_names[function_key(*call)] = name;
    }
  }
}

}  // namespace

void add_buffer(const CuptiApi& api, std::span<std::uint8_t> buffer, Capture& capture) {
  if (buffer.empty()) return;
  const char* const end = reinterpret_cast<const char*>(buffer.data()) + buffer.size();
  void* record = nullptr;
  int status = api.next_record(buffer.data(), buffer.size(), &record);
  while (status == abi::success) {
    const auto* start = static_cast<const char*>(record);
    status = api.next_record(buffer.data(), buffer.size(), &record);
    add_record(api, {start, status == abi::success ? static_cast<const char*>(record) : end},
               capture);
  }
  if (status != abi::no_more_records) ++capture.losses["damaged_gpu_buffers"];
}

void Session::Undo::run() {
  while (!actions_.empty()) {
    const std::function<void()> action = std::move(actions_.back());
    actions_.pop_back();
    action();
  }
}

Session::Session(CuptiApi api, std::size_t cap_bytes) : api_{std::move(api)} {
  claim();
  end_earlier_recording();
  configure();
  shared().next_record = api_.next_record;
  api_.check(api_.register_buffers(lend_buffer, take_buffer), "cuptiActivityRegisterCallbacks");
  undo_.add([this] { collect(); });
  shared().pool.open(cap_bytes);
  std::size_t earlier_drops = 0;  // reading the count resets it
  api_.dropped_records(nullptr, 0, &earlier_drops);
  capture_.start_ns = now_ns();
  enable_kinds();
}

// We want no callbacks. The subscription is how CUPTI's clients keep out of each other's way, so
// nothing is changed before we hold it.
void Session::claim() {
  api_.check(api_.version(&capture_.version), "cuptiGetVersion");
  void* subscriber = nullptr;
  const abi::Callback ignore = [](void*, std::uint32_t, std::uint32_t, const void*) {};
  api_.check(api_.subscribe(&subscriber, ignore, nullptr), "cuptiSubscribe");
  undo_.add([this, subscriber] { api_.unsubscribe(subscriber); });
}

// The clock must be registered while no kind is enabled, but a client can enable kinds without
// subscribing. Where CUPTI can tell us of that, we step aside. Elsewhere we disable them, and have
// the records so far handed to that client, on its own clock.
void Session::end_earlier_recording() {
  std::uint32_t enabled = 0;
  if (api_.enabled_kinds != nullptr &&
      api_.enabled_kinds(nullptr, nullptr, nullptr, &enabled) == abi::success) {
    if (enabled > 0) api_.check(abi::already_subscribed, "cuptiActivityGetEnabledKinds");
    return;
  }
  for (const abi::Kind kind : recorded_kinds) api_.disable(kind);
  api_.flush(abi::forced_flush);  // it fails, harmlessly, where nobody has recorded anything
}

void Session::configure() {
  shared().recording = true;
  undo_.add([] { shared().recording = false; });
  api_.check(api_.register_clock(timestamp), "cuptiActivityRegisterTimestampCallback");

  std::uint32_t id_type = 0;
  api_.check(api_.get_thread_id_type(&id_type), "cuptiGetThreadIdType");
  api_.check(api_.set_thread_id_type(abi::system_thread_ids), "cuptiSetThreadIdType");
  undo_.add([this, id_type] { api_.set_thread_id_type(id_type); });

  // Spares the step's thread the zeroing of each buffer. Tracing works without it.
  const auto set_zeroed = [this](std::uint8_t value) {
    std::size_t size = sizeof value;
    api_.set_attribute(abi::zeroed_buffers_attribute, &size, &value);
  };
  std::uint8_t zeroed = 0;
  std::size_t size = sizeof zeroed;
  if (api_.get_attribute(abi::zeroed_buffers_attribute, &size, &zeroed) != abi::success) return;
  set_zeroed(1);
  undo_.add([=] { set_zeroed(zeroed); });
}

void Session::enable_kinds() {
  for (const abi::Kind kind : recorded_kinds) {
    const int status = api_.enable(kind);
    // Overhead records report compilation too, and the ledger does not need allocations.
    if ((kind == abi::Kind::jit || kind == abi::Kind::memory) && status != abi::success) continue;
    api_.check(status, "cuptiActivityEnable");
    undo_.add([this, kind] { api_.disable(kind); });
  }
  for (const auto& [domain, enable] : {std::pair{abi::runtime_domain, api_.enable_runtime_call},
                                       std::pair{abi::driver_domain, api_.enable_driver_call}}) {
    if (enable == nullptr) continue;
    for (const auto& [id, name] : api_.functions_of(domain)) {
      if (std::ranges::count(unrecorded_calls, plain_function(name)) > 0) enable(id, 0);
    }
  }
}

void Session::collect() {
  if (api_.flush(abi::forced_flush) != abi::success) ++capture_.losses["failed_gpu_flushes"];
  BufferPool::Harvest harvest = shared().pool.close(patience_for_buffers);
  capture_.end_ns = now_ns();
  capture_.holes_from_ns = harvest.exhausted_at;
  std::size_t dropped = 0;
  api_.dropped_records(nullptr, 0, &dropped);
  capture_.losses["dropped_gpu_records"] =
      harvest.discarded_records + static_cast<std::int64_t>(dropped);
  if (harvest.unreturned_buffers > 0)
    capture_.losses["lost_gpu_buffers"] = harvest.unreturned_buffers;
  for (; !harvest.filled.empty(); harvest.filled.pop_front()) {
    BufferPool::Buffer& buffer = harvest.filled.front();
    add_buffer(api_, {buffer.data(), buffer.used_bytes}, capture_);
  }
}

Capture Session::finish() {
  undo_.run();
  return std::move(capture_);
}

}  // namespace stepbench::cuda
