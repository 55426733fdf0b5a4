// libcupti.so.13. It complains about calls in an order that NVIDIA's headers forbid. Faults:
//   taken          another profiler has subscribed
//   foreign        another client has enabled a kind without subscribing
//   stolen_at=N    another client takes the buffers over at the Nth record of device work
//   fail_call=N    the Nth call of the set-up fails, with `fail_with` or 999
//   drop_every=N   every Nth record of device work is dropped, and counted
//   zero_every=N   every Nth has no times
//   blind, silent  no device work is recorded; nothing at all is
//   own_clock      the registered clock is ignored
//   late           another thread returns the buffers, in reverse, after the flush has ended
//   hoard          the last buffer comes back only with the next subscription
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <thread>
#include <utility>

#include "tests/programs/stand_in/records.hpp"

using namespace stepbench;
using namespace stepbench::stand_in;

namespace {

struct Buffer {
  std::uint8_t* data = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
};

struct Cupti {
  std::recursive_mutex mutex;
  bool subscribed = false;
  std::int64_t set_up_calls = 0;
  std::uint32_t thread_id_type = 0;
  std::uint8_t zeroed = 0;
  abi::Clock clock = nullptr;
  abi::BufferRequest request = nullptr;
  abi::BufferReturn give_back = nullptr;
  std::set<abi::Kind> kinds;
  std::map<pid_t, Buffer> filling;  // one for each thread
  std::vector<Buffer> held;
  std::vector<Buffer> hoarded;
  std::jthread courier;
  std::size_t dropped = 0;
  std::int64_t device_records = 0;
  std::set<std::string> kernels;
  std::deque<std::string> functions{"", "cuLaunchKernel", "cuMemcpyAsync"};
  abi::Callback callback = nullptr;
  std::set<std::uint32_t> callbacks;  // of the driver's functions
  std::uint32_t enabled_after = 0;    // a correlation id
  bool has_recorded = false;
} cupti;

int refuse(const std::string& why) {
  complain(why);
  return abi::invalid_operation;
}

int set_up_call(const std::string& name, bool before_kinds) {
  if (!cupti.subscribed) return refuse(name + " without a subscription");
  if (before_kinds && !cupti.kinds.empty()) return refuse(name + " while kinds are enabled");
  if (++cupti.set_up_calls != fault("fail_call")) return abi::success;
  return fault("fail_with") != 0 ? static_cast<int>(fault("fail_with")) : 999;
}

void hand_over(const Buffer& buffer) {
  cupti.give_back(nullptr, 0, buffer.data, buffer.size, buffer.used);
}

std::uint64_t name_of(const Record& record) {
  if (record.kind == abi::Kind::concurrent_kernel) {
    return reinterpret_cast<std::uint64_t>(cupti.kernels.insert(record.name).first->c_str());
  }
  if (record.kind != abi::Kind::runtime && record.kind != abi::Kind::driver) return 0;
  const std::string versioned = record.name + "_v3020";
  if (std::ranges::count(cupti.functions, versioned) == 0) cupti.functions.push_back(versioned);
  return std::ranges::find(cupti.functions, versioned) - cupti.functions.begin();
}

void store(const std::string& bytes) {
  Buffer& buffer = cupti.filling[gettid()];
  if (buffer.used + bytes.size() > buffer.size) {
    if (buffer.data != nullptr)
      fault("late") != 0 ? cupti.held.push_back(buffer) : hand_over(buffer);
    buffer = {};
    std::size_t most_records = 0;
    cupti.request(&buffer.data, &buffer.size, &most_records);
    if (buffer.data == nullptr) return complain("a buffer was declined");
    if (reinterpret_cast<std::uintptr_t>(buffer.data) % 8 != 0) complain("a buffer is misaligned");
  }
  const std::span place{buffer.data + buffer.used, bytes.size()};
  if (cupti.zeroed != 0 && std::ranges::count(place, 0) != std::ssize(place))
    complain("a buffer is not zeroed");
  std::ranges::copy(bytes, place.begin());
  buffer.used += bytes.size();
}

void listen(const Record& original) {
  const std::lock_guard lock{cupti.mutex};
  if (!cupti.kinds.contains(original.kind) || fault("silent") != 0) return;
  if (original.correlation != 0 && original.correlation <= cupti.enabled_after) return;
  if (fault("stolen_at") != 0 && cupti.device_records >= fault("stolen_at")) return;
  Record record = original;
  if (record.thread == 0) {
    record.thread = cupti.thread_id_type == abi::system_thread_ids
                        ? gettid()
                        : static_cast<std::uint32_t>(pthread_self());
  }
  const Ns clock =
      cupti.clock != nullptr && fault("own_clock") == 0
          ? static_cast<Ns>(cupti.clock())
          : std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
  const Ns hours_ahead = (clock - now_ns()) / 3'600'000'000'000;
  record.start_ns += hours_ahead * 3'600'000'000'000;
  record.end_ns += hours_ahead * 3'600'000'000'000;
  using enum abi::Kind;
  if (record.kind == concurrent_kernel || record.kind == memcpy || record.kind == memset) {
    const auto hit = [number = ++cupti.device_records](const char* name) {
      return fault(name) != 0 && number % fault(name) == 0;
    };
    if (hit("drop_every")) ++cupti.dropped;
    if (hit("drop_every") || hit("blind")) return;
    if (hit("zero_every")) record.start_ns = record.end_ns = 0;
  }
  store(encode(record, name_of(record)));
}

// Each launch goes through the driver, whose arguments are laid out as in NVIDIA's headers.
void call_back(const Record& work) {
  const struct {
    void* function;
    unsigned sizes[7];
    void* stream;
  } of_kernel{.function = nullptr, .sizes = {}, .stream = handle_of(work.stream)};
  const struct {
    std::uint64_t to, from, bytes;
    void* stream;
  } of_copy{0, 0, work.bytes, of_kernel.stream};
  const bool kernel = work.kind == abi::Kind::concurrent_kernel;
  const std::uint32_t id = kernel ? 1 : 2;
  const abi::CallbackData data{
      .site = abi::on_entry,
      .arguments = kernel ? static_cast<const void*>(&of_kernel) : &of_copy,
      .context = &driver().active[device_of(work.stream)]};
  const std::lock_guard lock{cupti.mutex};
  if (cupti.callbacks.contains(id)) cupti.callback(nullptr, abi::driver_domain, id, &data);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

/// Whether CUPTI is as the next profiler would want to find it.
bool stand_in_cupti_is_free() {
  const bool default_clock =
      cupti.clock == nullptr || static_cast<Ns>(cupti.clock()) - now_ns() > 1'000'000'000'000'000;
  return !cupti.subscribed && cupti.kinds.empty() && cupti.filling.empty() &&
         cupti.thread_id_type == 0 && cupti.zeroed == 0 && default_clock;
}

int cuptiGetVersion(std::uint32_t* version) {
  if (!driver().initialised) complain("CUPTI was called before the driver was known to work");
  *version = 130001;
  return abi::success;
}

int cuptiGetResultString(int, const char** name) {
  *name = "CUPTI_ERROR_PLANTED";
  return abi::success;
}

int cuptiGetCallbackName(std::uint32_t, std::uint32_t function, const char** name) {
  const std::lock_guard lock{cupti.mutex};
  if (function >= cupti.functions.size()) return abi::invalid_operation;
  *name = cupti.functions[function].c_str();
  return abi::success;
}

int cuptiSubscribe(void** subscriber, abi::Callback callback, void*) {
  const std::lock_guard lock{cupti.mutex};
  if (cupti.subscribed || fault("taken") != 0) return abi::already_subscribed;
  cupti.courier = {};
  cupti.callback = callback;
  cupti.has_recorded = false;
  if (fault("foreign") != 0) cupti.kinds.insert(abi::Kind::concurrent_kernel);
  for (const Buffer& buffer : std::exchange(cupti.hoarded, {})) {
    std::fill_n(buffer.data, buffer.size, 0);  // ASan would see it if the memory had been freed
    hand_over(buffer);
  }
  cupti.subscribed = true;
  cupti.set_up_calls = cupti.device_records = 0;
  *subscriber = &cupti;
  set_listener(listen);
  return abi::success;
}

int cuptiUnsubscribe(void* subscriber) {
  if (subscriber != &cupti || !cupti.subscribed)
    return refuse("unsubscribing without a subscription");
  if (cupti.has_recorded && (!cupti.kinds.empty() || !cupti.filling.empty()))
    complain("unsubscribing before disabling and flushing");
  const std::lock_guard lock{cupti.mutex};
  cupti.subscribed = false;
  cupti.callbacks.clear();
  set_launch_listener(nullptr);
  return abi::success;
}

int cuptiEnableCallback(std::uint32_t, void* subscriber, std::uint32_t domain, std::uint32_t id) {
  if (subscriber != &cupti) return refuse("a callback without a subscription");
  const std::lock_guard lock{cupti.mutex};
  if (domain == abi::driver_domain) cupti.callbacks.insert(id);
  set_launch_listener(call_back);
  return abi::success;
}

int cuptiGetThreadIdType(std::uint32_t* type) {
  *type = cupti.thread_id_type;
  return set_up_call("cuptiGetThreadIdType", false);
}

int cuptiSetThreadIdType(std::uint32_t type) {
  const int status = set_up_call("cuptiSetThreadIdType", true);
  if (status == abi::success) cupti.thread_id_type = type;
  return status;
}

int cuptiActivityGetAttribute(std::uint32_t attribute, std::size_t* size, void* value) {
  if (attribute != abi::zeroed_buffers_attribute || *size != 1)
    return refuse("an unknown attribute");
  *static_cast<std::uint8_t*>(value) = cupti.zeroed;
  return abi::success;
}

int cuptiActivitySetAttribute(std::uint32_t attribute, std::size_t* size, void* value) {
  if (attribute != abi::zeroed_buffers_attribute || *size != 1)
    return refuse("an unknown attribute");
  cupti.zeroed = *static_cast<std::uint8_t*>(value);
  return abi::success;
}

int cuptiActivityRegisterTimestampCallback(abi::Clock clock) {
  const int status = set_up_call("registering the clock", true);
  if (status == abi::success) cupti.clock = clock;
  return status;
}

int cuptiActivityRegisterCallbacks(abi::BufferRequest request, abi::BufferReturn give_back) {
  const int status = set_up_call("registering the buffers' callbacks", true);
  if (status == abi::success)
    std::tie(cupti.request, cupti.give_back) = std::pair{request, give_back};
  return status;
}

int cuptiActivityEnable(abi::Kind kind) {
  if (record_size(kind) == 0) return refuse("a kind that changes or hides how kernels run");
  const int status = set_up_call("cuptiActivityEnable", false);
  if (status != abi::success) return status;
  if (cupti.request == nullptr) return refuse("a kind was enabled before there were buffers");
  const std::lock_guard lock{cupti.mutex};
  cupti.kinds.insert(kind);
  cupti.enabled_after = last_correlation();
  cupti.has_recorded = true;
  return abi::success;
}

int cuptiActivityDisable(abi::Kind kind) {
  const std::lock_guard lock{cupti.mutex};
  cupti.kinds.erase(kind);
  return abi::success;
}

int cuptiActivityFlushAll(std::uint32_t flags) {
  if (flags != abi::forced_flush) complain("the last flush must be forced");
  if (cupti.has_recorded && !idle() && device_error() == 0)
    complain("flushing while the device is busy");
  const std::lock_guard lock{cupti.mutex};
  std::vector<Buffer> buffers = std::exchange(cupti.held, {});
  for (const auto& [thread, buffer] : std::exchange(cupti.filling, {})) buffers.push_back(buffer);
  if (fault("hoard") != 0 && !buffers.empty()) {
    cupti.hoarded.push_back(buffers.back());
    buffers.pop_back();
  }
  if (fault("late") == 0) {
    std::ranges::for_each(buffers, hand_over);
    return abi::success;
  }
  cupti.courier = std::jthread{[buffers] {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
    std::for_each(buffers.rbegin(), buffers.rend(), hand_over);
  }};
  return abi::success;
}

int cuptiActivityGetNumDroppedRecords(void*, std::uint32_t, std::size_t* count) {
  const std::lock_guard lock{cupti.mutex};
  *count = std::exchange(cupti.dropped, 0);
  return abi::success;
}

int cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used, void** record) {
  const auto size_at = [](const void* place) {
    abi::Kind kind{};
    std::memcpy(&kind, place, sizeof kind);
    return record_size(kind);
  };
  std::uint8_t* next =
      *record == nullptr ? buffer : static_cast<std::uint8_t*>(*record) + size_at(*record);
  if (next >= buffer + used) return abi::no_more_records;
  if (size_at(next) == 0) return abi::invalid_kind;
  *record = next;
  return abi::success;
}
}
// NOLINTEND(readability-identifier-naming)
