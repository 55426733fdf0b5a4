#include <fmt/format.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "stepbench/support/encoding.hpp"
#include "stepbench/tracers/formats/damage.hpp"
#include "stepbench/tracers/formats/proto_stream.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

// Field numbers are those of xplane.proto in OpenXLA's TSL.
namespace stepbench::formats {
namespace {

using protozero::pbf_reader;

constexpr std::uint32_t varint(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::varint);
}

constexpr std::uint32_t delimited(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::length_delimited);
}

std::string_view text_of(pbf_reader& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

pbf_reader reader_of(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

struct EventType {
  NameId name = 0;
  std::vector<std::string> stats;  // shared by its events
  std::optional<NameId> eager_op;  // for "EagerLocalExecute: MatMul", the op "MatMul:MatMul"
  bool runs_kernel = false;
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
};

StatKey stat_key_of(std::string_view name) {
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
};

struct Stat {
  StatKey key = StatKey::unused;
  std::string_view text;
  std::optional<std::int64_t> number;
};

Stat read_stat(const Plane& plane, std::string_view bytes) {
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
  std::string_view shapes;
};

void take_stat(const Stat& stat, XlaStats& stats, OrderStats& order) {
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
    case StatKey::unused:
      break;
  }
}

// Reads the file twice, names first, so that it never holds more than one event's bytes.
class XPlaneReader {
 public:
  explicit XPlaneReader(ByteStream& in) : in_{in} { file_.source.format = "xplane"; }

  TraceFile read(const ReadOptions& options) {
    in_.allow_rewind();
    const bool whole = read_planes();
    builder_.settle_lanes();
    in_.rewind();
    ProtoStream space{in_};
    std::int64_t events = 0;
    for (const Plane& plane : planes_) {
      while (space.next() && !space.is_message(1)) {
      }
      events += read_events(space.message(), plane);
    }
    if (!whole && events == 0) {
      throw BadTrace(
          "it starts like an XPlane, but is cut short or malformed before the names of "
          "its first events, which follow them in the file");
    }
    builder_.finish(0, options);
    file_.source.bytes = size_;
    return std::move(file_);
  }

 private:
  // Keeps the planes before the first that is not whole. Returns whether that is all of them.
  bool read_planes() {
    std::int64_t start = 0;
    std::optional<Damage> damage;
    try {
      for (ProtoStream space{in_}; space.next(); start = in_.offset()) {
        if (space.is_message(1)) planes_.push_back(read_plane(space.message()));
      }
      if (in_.cut_short()) damage = Damage::cut_short;
    } catch (const protozero::end_of_buffer_exception&) {
      damage = Damage::cut_short;
    } catch (const protozero::exception&) {
      damage = Damage::broken_plane;
    }
    if (damage) note_damage(file_, *damage, start);
    size_ = in_.bytes_read();
    return !damage;
  }

  std::string name_from(std::string_view bytes) {
    DamageSet damage;
    std::string name = sound_name(bytes, damage);
    for (const Damage kind : {Damage::invalid_utf8, Damage::long_name}) {
      if (damage.has(kind)) note_damage(file_, kind, in_.offset());
    }
    return name;
  }

  Plane read_plane(ProtoStream message) {
    const std::string id = fmt::format("plane {}", planes_.size());
    Plane plane;
    std::vector<std::string> stats;
    while (message.next()) {
      if (message.is_message(2)) builder_.name_process(id, name_from(message.bytes()));
      if (message.is_message(3)) plane.lines.push_back(read_line(message.message(), id));
      if (message.is_message(4)) read_metadata(message.bytes(), plane, true);
      if (message.is_message(5)) read_metadata(message.bytes(), plane, false);
      if (message.is_message(6)) stats.emplace_back(message.bytes());
    }
    for (const std::string& bytes : stats) {
      const Stat stat = read_stat(plane, bytes);
      if (stat.key == StatKey::profile_start && stat.number > 0 && stat.number < max_time_ns) {
        profile_start_ns_ = *stat.number;
      }
    }
    return plane;
  }

  Line read_line(ProtoStream message, const std::string& plane) {
    std::int64_t id = 0;
    std::string name;
    Line line;
    while (message.next()) {
      if (message.is_integer(1)) id = message.integer();
      if (message.is_integer(3)) line.start_ns = message.integer();
      if (message.is_message(2) || (message.is_message(11) && name.empty())) {
        name = name_from(message.bytes());
      }
    }
    const std::string thread = fmt::format("{} {}", id, name);  // ids alone may repeat
    builder_.name_thread(plane, thread, name);
    line.lane = builder_.lane(plane, thread);
    return line;
  }

  // An entry of either map: an id, and a message whose field 2 is a name.
  void read_metadata(std::string_view bytes, Plane& plane, bool of_events) {
    std::int64_t id = 0;
    std::string_view name;
    std::vector<std::string> stats;
    for (pbf_reader entry = reader_of(bytes); entry.next();) {
      if (entry.tag_and_type() == varint(1)) {
        id = entry.get_int64();
      } else if (entry.tag_and_type() != delimited(2)) {
        entry.skip();
      } else {
        for (pbf_reader value = entry.get_message(); value.next();) {
          const std::uint32_t field = value.tag_and_type();
          if (field == delimited(2) || (of_events && field == delimited(4) && name.empty())) {
            name = text_of(value);
          } else if (field == delimited(5)) {
            stats.emplace_back(text_of(value));
          } else {
            value.skip();
          }
        }
      }
    }
    if (of_events) {
      plane.types.set(id, event_type(name_from(name), std::move(stats)));
    } else {
      plane.stat_names.set(id, {std::string{name}, stat_key_of(name)});
    }
  }

  EventType event_type(std::string_view name, std::vector<std::string> stats) {
    constexpr std::string_view eager = "EagerLocalExecute: ";
    EventType type{builder_.intern(name), std::move(stats)};
    type.runs_kernel = name == "KernelAndDeviceFunc::Run";
    // A tf.function's name starts with "__", and its ops have events of their own.
    if (name.starts_with(eager) && !name.substr(eager.size()).starts_with("__")) {
      type.eager_op = builder_.intern(fmt::format("{0}:{0}", name.substr(eager.size())));
    }
    return type;
  }

  // TensorFlow writes no op event for an eager op. It names the op in an outer event and runs the
  // kernel in an inner one, so give the inner event the op's name.
  void name_eager_op(const EventType& type, RawEvent& event) {
    if (type.eager_op) {
      eager_call_ = event;
      eager_call_->name = *type.eager_op;
    } else if (type.runs_kernel && eager_call_ && eager_call_->lane == event.lane &&
               eager_call_->start_ns <= event.start_ns && event.end_ns <= eager_call_->end_ns) {
      event.name = eager_call_->name;
      eager_call_.reset();
    }
  }

  std::int64_t read_events(ProtoStream message, const Plane& plane) {
    std::int64_t count = 0;
    for (auto line = plane.lines.begin(); message.next() && line != plane.lines.end();) {
      if (!message.is_message(3)) continue;
      for (ProtoStream events = message.message(); events.next();) {
        if (!events.is_message(4)) continue;
        try {
          read_event(events.bytes(), plane, *line);
          ++count;
        } catch (const protozero::exception&) {
          note_damage(file_, Damage::broken_event, in_.offset());
        }
      }
      ++line;
    }
    return count;
  }

  void read_event(std::string_view bytes, const Plane& plane, const Line& line) {
    std::int64_t type_id = 0;
    std::int64_t offset_ps = 0;
    std::int64_t duration_ps = 0;
    bool aggregated = false;
    XlaStats stats;
    OrderStats order;
    for (pbf_reader message = reader_of(bytes); message.next();) {
      switch (message.tag_and_type()) {
        case varint(1):
          type_id = message.get_int64();
          break;
        case varint(2):
          offset_ps = message.get_int64();
          break;
        case varint(3):
          duration_ps = message.get_int64();
          break;
        case delimited(4):
          take_stat(read_stat(plane, text_of(message)), stats, order);
          break;
        default:
          aggregated |= message.tag() == 5;
          message.skip();
      }
    }
    const EventType* type = plane.types.find(type_id);
    if (type == nullptr) return note_damage(file_, Damage::broken_event, in_.offset());
    for (const std::string& stat : type->stats) take_stat(read_stat(plane, stat), stats, order);

    const auto in_range = [](std::int64_t time) {
      return time > -max_time_ns && time < max_time_ns;
    };
    if (aggregated || duration_ps < 0 || duration_ps / 1000 > max_duration_ns ||
        !in_range(offset_ps) || !in_range(line.start_ns)) {
      ++file_.trace.quality["untimed_events"];
      return;
    }
    // Older files have Unix time in each line; newer ones count from the start of the profile.
    const bool unix_time = line.start_ns > profile_start_ns_ / 2;
    const Ns origin = line.start_ns + (unix_time ? 0 : profile_start_ns_);
    RawEvent raw{origin + (offset_ps + 500) / 1000, origin + (offset_ps + duration_ps + 500) / 1000,
                 type->name, line.lane};
    name_eager_op(*type, raw);
    stats.apply(raw);
    builder_.set_detail(raw, {.shapes = order.shapes});
    builder_.add(raw);
    add_flow_end(raw, order.produces, true);
    add_flow_end(raw, order.consumes, false);
  }

  void add_flow_end(const RawEvent& event, const FlowStats& flow, bool starts) {
    if (!flow.id) return;
    builder_.links().add(FlowEnd{.id = static_cast<std::uint64_t>(*flow.id),
                                 .time_ns = event.start_ns,
                                 .scope = static_cast<std::uint32_t>(flow.type),
                                 .lane = event.lane,
                                 .name = event.name,
                                 .starts = starts});
  }

  ByteStream& in_;
  TraceFile file_;
  TraceBuilder builder_{file_};
  std::vector<Plane> planes_;
  std::optional<RawEvent> eager_call_;
  Ns profile_start_ns_ = 0;
  std::int64_t size_ = 0;
};

bool looks_like_xplane(std::string_view start) {
  // A plane's tag and length, perhaps its id, then its name.
  try {
    const char* at = start.data();
    const char* const end = at + start.size();
    const auto next = [&] { return protozero::decode_varint(&at, end); };
    if (next() != delimited(1)) return false;
    if (next() == 0) return false;
    std::uint64_t field = next();
    if (field == varint(1)) {
      next();
      field = next();
    }
    return field == delimited(2);
  } catch (const protozero::exception&) {
    return false;
  }
}

TraceFile read_xplane(ByteStream& in, const ReadOptions& options) {
  try {
    return XPlaneReader{in}.read(options);
  } catch (const protozero::exception&) {
    throw BadTrace("it changed while it was being read");
  }
}

}  // namespace

Reader xplane_reader() {
  return {.kind = FileKind::trace,
          .description = "an XPlane",
          .recognises = looks_like_xplane,
          .read_trace = read_xplane};
}

}  // namespace stepbench::formats
