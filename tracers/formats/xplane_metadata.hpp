#pragma once

// What an XPlane's events refer to by number: their types and their stats. It is all inline,
// because the reader calls it for every event. Field numbers are those of xplane.proto in OpenXLA's
// TSL.

#include <protozero/pbf_reader.hpp>
#include <unordered_map>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stepbench/tracers/formats/trace_builder.hpp"

namespace stepbench::formats::xplane {

using protozero::pbf_reader;

constexpr std::uint32_t varint(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::varint);
}

constexpr std::uint32_t delimited(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::length_delimited);
}

inline std::string_view text_of(pbf_reader& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

inline pbf_reader reader_of(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

struct EventType {
  NameId name = 0;
  std::vector<std::string> stats;  // shared by its events
  std::optional<NameId> eager_op;  // for "EagerLocalExecute: MatMul", the op "MatMul:MatMul"
  bool runs_kernel = false;
  std::string text;  // of its name
};

struct Line {
  LaneId lane = 0;
  Ns start_ns = 0;
};

enum class StatKey : std::uint8_t {
  unused,
  correlation,
  step_num,
  memcpy_details,
  memset_details,
  kernel_details,
  hlo_op,
  function_call,
  shapes,
  producer_type,
  producer_id,
  consumer_type,
  consumer_id,
  profile_start,
  dropped,
  hlo_proto,
  program,
  scope,
  flops,
  bytes_accessed,
};

inline StatKey stat_key_of(std::string_view name) {
  using enum StatKey;
  static const std::unordered_map<std::string_view, StatKey> keys{
      {"correlation_id", correlation},
      {"step_num", step_num},
      {"memcpy_details", memcpy_details},
      {"memset_details", memset_details},
      {"kernel_details", kernel_details},
      {"hlo_op", hlo_op},
      {"tf_function_call", function_call},
      {"shape", shapes},
      {"Hlo Proto", hlo_proto},
      {"program_id", program},
      {"annotation", scope},
      {"tf_op", scope},
      {"name", scope},
      {"flops", flops},
      {"bytes_accessed", bytes_accessed},
      {"dropped_traces", dropped},
      {"_pt", producer_type},
      {"_p", producer_id},
      {"_ct", consumer_type},
      {"_c", consumer_id},
      {"profile_start_time", profile_start}};
  const auto found = keys.find(name);
  return found == keys.end() ? unused : found->second;
}

// A plane's metadata by id. Ids are nearly always small, and every event looks up several.
template <class T>
class ById {
 public:
  void set(std::int64_t id, T value) {
    const T* stored = &(all_[id] = std::move(value));
    // The bound keeps this list in proportion to the file, whatever its ids.
    if (id < 0 || id > 8 * std::ssize(all_) + 256) return;
    if (id >= std::ssize(small_)) small_.resize(id + 1);
    small_[id] = stored;
  }

  const T* find(std::int64_t id) const {
    if (id >= 0 && id < std::ssize(small_) && small_[id] != nullptr) return small_[id];
    const auto found = all_.find(id);
    return found == all_.end() ? nullptr : &found->second;
  }

  // A copy's `small_` would point into the original.
  ById() = default;
  ById(ById&&) noexcept = default;
  ById& operator=(ById&&) noexcept = default;

 private:
  std::unordered_map<std::int64_t, T> all_;
  std::vector<const T*> small_;
};

// The name of a stat, or a text that stats refer to.
struct StatName {
  std::string text;
  StatKey key = StatKey::unused;
};

// Everything in a plane but its events, which come before the names that they refer to.
struct Plane {
  ById<EventType> types;
  ById<StatName> stat_names;
  std::vector<Line> lines;
  std::map<std::int64_t, std::int64_t> programs;  // program 7 is the type named "jit_step(7)"
};

struct Stat {
  StatKey key = StatKey::unused;
  std::string_view text;
  std::optional<std::int64_t> number;
};

inline Stat read_stat(const Plane& plane, std::string_view bytes) {
  const auto named = [&](std::int64_t id) { return plane.stat_names.find(id); };
  Stat stat;
  for (pbf_reader message = reader_of(bytes); message.next();) {
    switch (message.tag_and_type()) {
      case varint(1):
        if (const StatName* name = named(message.get_int64())) stat.key = name->key;
        if (stat.key == StatKey::unused) return stat;
        break;
      case varint(3):
      case varint(4):
        stat.number = message.get_int64();
        break;
      case delimited(5):
      case delimited(6):
        stat.text = text_of(message);
        break;
      case varint(7):
        if (const StatName* name = named(message.get_int64())) stat.text = name->text;
        break;
      default:
        message.skip();
    }
  }
  return stat;
}

// TensorFlow and XLA link two events by giving them the same type and id.
struct FlowStats {
  std::optional<std::int64_t> id;
  std::int64_t type = 0;
};

struct OrderStats {
  FlowStats produces, consumes;
  std::string_view shapes, scope, hlo_op;
  std::optional<std::int64_t> program;
  Work counted;  // by XLA, on a TPU
};

inline void take_stat(const Stat& stat, XlaStats& stats, OrderStats& order) {
  switch (stat.key) {
    case StatKey::correlation:
      stats.correlation = stat.number;
      break;
    case StatKey::step_num:
      stats.step_num = stat.number;
      break;
    case StatKey::memcpy_details:
    case StatKey::memset_details:
      stats.memory_details = stat.text;
      stats.memset = stat.key == StatKey::memset_details;
      break;
    case StatKey::kernel_details:
      stats.kernel = true;
      break;
    case StatKey::hlo_op:
      stats.hlo_op = true;
      order.hlo_op = stat.text;
      break;
    case StatKey::program:
      order.program = stat.number;
      break;
    case StatKey::scope:
      if (stat.text.find('/') != std::string_view::npos) order.scope = stat.text;
      break;
    case StatKey::flops:
      order.counted.flops = stat.number.value_or(0);
      break;
    case StatKey::bytes_accessed:
      order.counted.bytes = stat.number.value_or(0);
      break;
    case StatKey::function_call:
      stats.traced_function |= stat.text.starts_with("traced");
      break;
    case StatKey::shapes:
      order.shapes = stat.text;
      break;
    case StatKey::producer_type:
      order.produces.type = stat.number.value_or(0);
      break;
    case StatKey::producer_id:
      order.produces.id = stat.number;
      break;
    case StatKey::consumer_type:
      order.consumes.type = stat.number.value_or(0);
      break;
    case StatKey::consumer_id:
      order.consumes.id = stat.number;
      break;
    case StatKey::profile_start:
    case StatKey::dropped:
    case StatKey::hlo_proto:
    case StatKey::unused:
      break;
  }
}

}  // namespace stepbench::formats::xplane
