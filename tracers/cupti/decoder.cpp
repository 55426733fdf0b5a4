#include "stepbench/tracers/cupti/decoder.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>

#include "stepbench/tracers/formats/rules/classify.hpp"

namespace stepbench::cuda {
namespace {

// Further than this from the capture, a time is on some other clock.
constexpr std::uint64_t slack_ns = 600'000'000'000;

struct Label {
  NameId name = 0;
  Category category = Category::launch;
  bool launches = false;
};

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;  // else a kernel named "f" would become "float"
  const std::unique_ptr<char, decltype(&std::free)> text{
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free};
  return text ? text.get() : name;
}

const char* pick(std::span<const char* const> names, std::size_t index) {
  return names[index < names.size() ? index : 0];
}

std::pair<const char*, Category> describe(abi::Overhead cause) {
  using enum abi::Overhead;
  switch (cause) {
    case driver_compiler:
      return {"Driver Compiler", Category::compile};
    case module_loading:
      return {"Runtime Triggered Module Loading", Category::compile};
    case lazy_function_loading:
      return {"Lazy Function Loading", Category::compile};
    case command_buffer_full:
      return {"Command Buffer Full", Category::wait};
    case buffer_flush:
      return {"CUPTI Buffer Flush", Category::other_code};
    case instrumentation:
      return {"CUPTI Instrumentation", Category::other_code};
    case resource:
      return {"CUPTI Resource", Category::other_code};
    case buffer_request:
      return {"CUPTI Buffer Request", Category::other_code};
  }
  return {"CUPTI Overhead", Category::other_code};
}

class Decoder {
 public:
  Decoder(const Capture& capture, Names& names, Quality& quality)
      : capture_{capture}, names_{names}, quality_{quality} {}

  void decode(std::string_view bytes) {
    using enum abi::Kind;
    switch (read_as<abi::Kind>(bytes).value_or(concurrent_kernel)) {
      case concurrent_kernel:
        return take<abi::Kernel>(bytes);
      case memcpy:
        return take<abi::Memcpy>(bytes);
      case peer_memcpy:
        return take<abi::PeerMemcpy>(bytes);
      case memset:
        return take<abi::Memset>(bytes);
      case driver:
      case runtime:
        return take<abi::Call>(bytes);
      case synchronization:
        return take<abi::Synchronization>(bytes);
      case overhead:
        return take<abi::OverheadRecord>(bytes);
      case jit:
        return take<abi::Jit>(bytes);
      case memory:
        return take_memory(bytes);
    }
  }

  Activities activities;

 private:
  template <class Record>
  void take(std::string_view bytes) {
    const std::optional<Record> record = read_as<Record>(bytes);
    const auto first = static_cast<std::uint64_t>(capture_.start_ns);
    const auto last = static_cast<std::uint64_t>(capture_.end_ns);
    if (!record) {
      ++quality_["malformed_gpu_records"];
    } else if (record->start == 0 || record->end < record->start) {
      ++quality_["untimed_gpu_records"];
    } else if (record->start + slack_ns < first || record->end > last + slack_ns) {
      ++quality_["off_clock_gpu_records"];
    } else {
      add(*record,
          {.start_ns = static_cast<Ns>(record->start), .end_ns = static_cast<Ns>(record->end)});
    }
  }

  void take_memory(std::string_view bytes) {
    const std::optional<abi::Memory> record = read_as<abi::Memory>(bytes);
    if (!record) {
      ++quality_["malformed_gpu_records"];
    } else if (record->memory == abi::device_memory &&
               std::cmp_greater_equal(record->time, capture_.start_ns) &&
               std::cmp_less_equal(record->time, capture_.end_ns)) {
      activities.memory.push_back(*record);
    }
  }

  Activity& add_device_work(const auto& record, Event event, EventKind kind, Label label) {
    event.name = label.name;
    event.category = label.category;
    event.kind = kind;
    event.correlation = record.correlation;
    if constexpr (requires { record.bytes; }) {
      event.set_bytes(static_cast<std::int64_t>(record.bytes));
    }
    return activities.device_work.emplace_back(Activity{.event = event,
                                                        .device = record.device,
                                                        .context = record.context,
                                                        .stream = record.stream});
  }

  Activity& add_copy(const auto& record, const Event& event) {
    const std::string name =
        fmt::format("Memcpy {} ({} -> {})", pick(abi::direction_names, record.direction),
                    pick(abi::memory_names, record.from), pick(abi::memory_names, record.to));
    return add_device_work(record, event, EventKind::copy,
                           {names_.intern(name), Category::transfer});
  }

  void add(const abi::Kernel& record, const Event& event) {
    const auto [entry, added] = kernels_.try_emplace(record.name);
    if (added) {
      const auto found = capture_.kernel_names.find(record.name);
      const std::string name =
          found == capture_.kernel_names.end() ? "unnamed kernel" : demangled(found->second);
      entry->second = {names_.intern(name),
                       formats::device_meaning(name, formats::Origin::kernel).category};
    }
    add_device_work(record, event, EventKind::kernel, entry->second);
  }

  void add(const abi::Memcpy& record, const Event& event) {
    add_copy(record, event).other_correlation = record.runtime_correlation;
  }

  void add(const abi::PeerMemcpy& record, const Event& event) { add_copy(record, event); }

  void add(const abi::Memset& record, const Event& event) {
    const std::string name = fmt::format("Memset ({})", pick(abi::memory_names, record.memory));
    add_device_work(record, event, EventKind::memset, {names_.intern(name), Category::device_ops});
  }

  void add(const abi::Call& record, Event event) {
    const auto [entry, added] = functions_.try_emplace(function_key(record));
    if (added) {
      const auto found = capture_.function_names.find(entry->first);
      const std::string name = found == capture_.function_names.end()
                                   ? fmt::format("CUDA call {}", record.function)
                                   : std::string{plain_function(found->second)};
      const formats::Meaning meaning = formats::host_meaning(name, formats::Origin::device_call);
      entry->second = {names_.intern(name), meaning.category,
                       meaning.launches_kernel && name.starts_with("cu")};
    }
    event.name = entry->second.name;
    event.category = entry->second.category;
    event.correlation = record.correlation;
    activities.calls.push_back({.event = event,
                                .thread = record.thread,
                                .launches = entry->second.launches && record.status == 0});
  }

  void add(const abi::Synchronization& record, const Event& /*event*/) {
    if (record.type != abi::stream_waits_for_event) activities.blocking.push_back(record);
  }

  void add(const abi::OverheadRecord& record, Event event) {
    const auto [name, category] = describe(record.cause);
    event.name = names_.intern(name);
    event.category = category;
    activities.overheads.push_back(
        {.event = event, .thread = record.object_kind == abi::thread_object ? record.thread : 0});
  }

  void add(const abi::Jit& record, Event event) {
    event.name = names_.intern(record.operation == abi::jit_cache_load    ? "JIT Cache Load"
                               : record.operation == abi::jit_cache_store ? "JIT Cache Store"
                                                                          : "JIT Compile");
    event.category = Category::compile;
    activities.overheads.push_back({.event = event, .other_correlation = record.correlation});
  }

  const Capture& capture_;
  Names& names_;
  Quality& quality_;
  std::unordered_map<std::uint64_t, Label> kernels_;
  std::unordered_map<std::uint64_t, Label> functions_;
};

}  // namespace

std::string_view plain_function(std::string_view name) {
  if (name.starts_with("__")) name.remove_prefix(2);
  return name.substr(0, name.find('_'));
}

Activities decode(const Capture& capture, Names& names, Quality& quality) {
  Decoder decoder{capture, names, quality};
  std::string_view rest = capture.bytes;
  for (const std::uint32_t size : capture.sizes) {
    const std::string_view record = rest.substr(0, size);
    decoder.decode(record);
    rest.remove_prefix(record.size());
  }
  return std::move(decoder.activities);
}

}  // namespace stepbench::cuda
